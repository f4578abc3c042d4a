"""What the training of any workflow gives back, and tells the user."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from morula.words import count

Scores = TypeVar("Scores")


@dataclass(frozen=True, kw_only=True)
class Training(Generic[Scores]):
    """A finished training."""

    folder: Path
    """The folder of the model."""
    learnt_from: str
    """The data in words, such as "7 embryos". It is empty if the weights were kept."""
    steps: int | None = None
    minutes: float | None = None
    """The steps and the minutes are None in the workflows that keep no record of them."""
    scores: Scores | None = None
    """The workflow's own scores on data that the model did not learn from, if there are such data."""
    findings: Sequence[str] = ()
    """The scores, and whatever else was measured, as lines of text."""
    notes: Sequence[str] = ()

    def lines(self) -> list[str]:
        """Return what to tell the user."""
        effort = f" in {count(self.steps, 'step')} ({self.minutes:.1f} minutes)" if self.steps else ""
        lines = [f"Learnt from {self.learnt_from}{effort}."] if self.learnt_from else []
        return [*lines, *self.findings, *(f"Note: {note}" for note in self.notes), f"The model is in {self.folder}."]
