"""The share of the labelled data that a training does not learn from, so that the model can be scored on it."""

from collections.abc import Sequence
from typing import TypeVar

from morula.errors import MorulaError
from morula.mentions import option

Image = TypeVar("Image")

DEFAULT_SHARE = 0.2
"""One specimen in five, as in one fold of the usual five-fold cross-validation."""


def check_share(share: float) -> None:
    """Refuse a share that would leave nothing to learn from."""
    if not 0 <= share < 1:
        raise MorulaError(f"{option('hold_out', share)} is not possible. Give a share from 0 to below 1, such as 0.2.")


def hold_out_last(specimens: Sequence[Sequence[Image]], share: float) -> tuple[list[Image], list[Image]]:
    """Return the images to learn from, and those held out: the last specimens or, of one specimen, its last images.

    Images of one specimen are so alike that a score on some of them flatters a model that learnt from the others.
    """
    check_share(share)
    groups = specimens if len(specimens) > 1 else [[image] for image in specimens[0]]
    kept = max(1, len(groups) - max(1, round(share * len(groups)))) if share else len(groups)
    return [image for group in groups[:kept] for image in group], [image for group in groups[kept:] for image in group]
