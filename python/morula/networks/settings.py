"""The options that every training takes. They are checked before TensorFlow is imported, which takes seconds."""

import math

from morula.errors import MorulaError
from morula.mentions import option

SEEDS = 2**31
"""Seeds stay below this, so that NumPy and every back end of Keras take them."""


def check_training(steps: int | None, minutes: float | None, seed: int) -> None:
    """Refuse what cannot be meant."""
    for name, value in (("steps", steps), ("minutes", minutes)):
        if value is not None and not 0 < value < math.inf:
            raise MorulaError(f"{option(name, value)} is not possible. Give a number above 0.")
    if not 0 <= seed < SEEDS:
        raise MorulaError(f"{option('seed', seed)} is not possible. Give a whole number from 0 to {SEEDS - 1}.")
