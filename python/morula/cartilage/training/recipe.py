"""The settings of a training."""

from typing import Any, Self

from pydantic import BaseModel, Field, FiniteFloat

from morula.arguments import checked_options
from morula.cartilage.card import Architecture
from morula.errors import MorulaError
from morula.mentions import option
from morula.networks.settings import SEEDS

STEPS, FINE_TUNING_STEPS = 5000, 1000
"""The default lengths of a training, which take some minutes without a GPU."""
LEARNING_RATE, FINE_TUNING_RATE = 2e-3, 5e-4
"""The paper's 1e-4 suits days of training."""
CROSS_ENTROPY = 0.4
"""The cross-entropy's weight beside Dice. With Dice alone, a short training saturates the deep levels and learns only
brightness."""
BATCH = 4
"""The patches in a step, as many as the paper has slices."""
NEIGHBOURS = 3
"""The slices on each side that a new network sees."""
SMALL_PATCH_PX, LARGE_PATCH_PX = 128, 256
"""The small one is for slices that are no larger than the large one."""
MOST_BATCH_PX = 2**25
"""A larger batch is likelier a typing error than a wish: the paper's has a quarter of these pixels."""


class CartilageRecipe(BaseModel, frozen=True):
    """The fields are named as the command's options."""

    architecture: Architecture
    model_voxel_size: FiniteFloat = Field(gt=0)
    """The side of the model's pixels, in micrometres."""
    steps: int = Field(gt=0)
    minutes: FiniteFloat | None = Field(gt=0)
    learning_rate: FiniteFloat = Field(gt=0, lt=1)
    cross_entropy: FiniteFloat = Field(ge=0)
    patch: int = Field(gt=0)
    """The pixels along a side of a patch."""
    batch: int = Field(gt=0)
    augment: bool
    folds: int | None = Field(ge=2)
    seed: int = Field(ge=0, lt=SEEDS)

    @classmethod
    def checked(cls, **settings: Any) -> Self:
        """The recipe with the settings that a user gave, or an error that names the wrong one."""
        recipe = checked_options(cls, **settings)
        if recipe.batch * recipe.patch**2 > MOST_BATCH_PX:
            raise MorulaError(
                f"A batch may have {MOST_BATCH_PX:,} pixels. Give a smaller {option('patch')} or {option('batch')}."
            )
        return recipe

    @property
    def patch_shape(self) -> tuple[int, int]:
        """A patch's shape, rounded up to what the network can halve."""
        side = self.patch + -self.patch % 2**self.architecture.depth
        return side, side
