"""What a user can say that a lineage is of."""

from typing import Literal, get_args

from morula.errors import MorulaError
from morula.mentions import option

Specimen = Literal["auto", "mouse", "whole-mouse", "other"]
"""`auto` judges it from the nuclei. `whole-mouse` also says that the edge of the images does not cut the embryo."""


def check_specimen(specimen: str | None) -> None:
    """Refuse any other word."""
    if specimen not in (None, *get_args(Specimen)):
        raise MorulaError(
            f"'{specimen}' is no specimen. Give {option('specimen')} as one of {', '.join(get_args(Specimen))}."
        )
