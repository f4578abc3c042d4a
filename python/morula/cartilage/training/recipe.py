"""The settings of a training."""

from typing import Any, Self

from pydantic import BaseModel, Field, FiniteFloat

from morula.arguments import checked_options
from morula.cartilage.card import Architecture
from morula.errors import MorulaError
from morula.mentions import option
from morula.networks.settings import SEEDS

STEPS, FINE_TUNING_STEPS = 5000, 1000
LEARNING_RATE, FINE_TUNING_RATE = 2e-3, 5e-4
"""The paper's 1e-4 suits days of training."""
CROSS_ENTROPY = 0.4
"""Its weight beside Dice. With Dice alone, a short training saturates the deep levels and learns only brightness."""
BATCH = 4
NEIGHBOURS = 3
SMALL_PATCH_PX, LARGE_PATCH_PX = 128, 256
"""The small one is for slices that are no larger than the large one."""
MOST_BATCH_PX = 2**25


class CartilageRecipe(BaseModel, frozen=True):
    """The fields are named as the command's options."""

    architecture: Architecture
    model_voxel_size: FiniteFloat = Field(gt=0)
    """Micrometres."""
    steps: int = Field(gt=0)
    minutes: FiniteFloat | None = Field(gt=0)
    learning_rate: FiniteFloat = Field(gt=0, lt=1)
    cross_entropy: FiniteFloat = Field(ge=0)
    patch: int = Field(gt=0)
    """Pixels along a side."""
    batch: int = Field(gt=0)
    augment: bool
    folds: int | None = Field(ge=2)
    seed: int = Field(ge=0, lt=SEEDS)

    @classmethod
    def checked(cls, **settings: Any) -> Self:
        """From what a user gave."""
        recipe = checked_options(cls, **settings)
        if recipe.batch * recipe.patch**2 > MOST_BATCH_PX:
            raise MorulaError(
                f"A batch may have {MOST_BATCH_PX:,} pixels. Give a smaller {option('patch')} or {option('batch')}."
            )
        return recipe

    @property
    def patch_shape(self) -> tuple[int, int]:
        """Rounded up to what the network can halve."""
        side = self.patch + -self.patch % 2**self.architecture.depth
        return side, side
