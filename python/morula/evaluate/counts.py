"""Right, predicted and true: the three counts behind precision, recall and F1."""

import math
import operator
from dataclasses import astuple, dataclass
from typing import Self


def ratio(part: float, whole: float) -> float:
    """The part over the whole; NaN where there is nothing to score."""
    return part / whole if whole else math.nan


@dataclass(frozen=True)
class Counts:
    """The numbers of right, predicted and true things. Adding two pools them."""

    right: int = 0
    predicted: int = 0
    true: int = 0

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(operator.add, astuple(self), astuple(other)))

    def columns(self, name: str) -> dict[str, int]:
        """The three counts as columns of a table."""
        return {f"{name}_right": self.right, f"{name}_predicted": self.predicted, f"{name}_true": self.true}

    @property
    def precision(self) -> float:
        """The share of the predictions that are right."""
        return ratio(self.right, self.predicted)

    @property
    def recall(self) -> float:
        """The share of the truth that was found."""
        return ratio(self.right, self.true)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return ratio(2 * self.right, self.predicted + self.true)
