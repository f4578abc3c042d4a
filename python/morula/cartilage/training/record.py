"""`training.json`: what a model's folder is being trained on, and how far that has come."""

import statistics
from pathlib import Path

import pandas as pd
from pydantic import Field

from morula.cartilage.training.recipe import CartilageRecipe
from morula.cartilage.training.scores import Score
from morula.cartilage.verdict import POOR_DICE
from morula.folders.training import TrainingRecord
from morula.mentions import option
from morula.networks.outcome import Training
from morula.tables import write_table
from morula.words import count

SCORES = "scores.csv"


class CartilageTrainingRecord(TrainingRecord):
    """A training's inputs, and its results so far."""

    folder: Path = Field(default=Path(), exclude=True)
    recipe: CartilageRecipe
    started_from: str | None
    learnt_from: list[tuple[str, int]]
    """The path of each scan, with the number of its slices."""
    notes: list[str]
    scores: list[Score] = []
    """The scores on slices that the scored network did not learn from."""
    steps: int = 0
    """The steps of the final model, which are 0 until it is saved."""
    minutes: float = 0.0
    own_dice: float = 0.0
    """Dice on some slices that the model did learn from, which is low if the training failed."""

    def save(self) -> None:
        """Write the table of scores and then the record, so that a finished record implies the table."""
        if self.scores:
            write_table(self.folder / SCORES, pd.DataFrame([score.model_dump() for score in self.scores]))
        self.write(self.folder)

    def outcome(self) -> Training[list[Score]]:
        """Describe the finished training."""
        slices, scans = sum(number for _, number in self.learnt_from), len({scan for scan, _ in self.learnt_from})
        unscored = f"The model is not scored. {option('folds')} or {option('hold_out')} does that."
        return Training(
            folder=self.folder,
            learnt_from=f"{count(slices, 'slice')} of {count(scans, 'scan')} at {self.recipe.model_voxel_size:g} um",
            steps=self.steps,
            minutes=self.minutes,
            scores=self.scores or None,
            findings=self._findings(),
            notes=self.notes if self.scores else [*self.notes, unscored],
        )

    def _findings(self) -> list[str]:
        lines = []
        for score in self.scores:
            distance = score.surface_mean_um
            ending = "" if distance is None else f", mean surface distance {distance:.3g} um"
            lines.append(f"  {score.scan} ({score.test}): Dice {score.dice:.3f}{ending}")
        if self.recipe.folds:
            lines.append(f"The median Dice is {statistics.median(score.dice for score in self.scores):.3f}.")
        if self.own_dice < POOR_DICE:
            lines.append(
                f"Warning: Dice is only {self.own_dice:.2f} on slices that the model learnt from. Check that the "
                f"masks lie on their scans, and train for more {option('steps')}."
            )
        return lines
