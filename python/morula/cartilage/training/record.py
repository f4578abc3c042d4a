"""`training.json`: what a model's folder is being trained on, and how far that has come."""

import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, Field, ValidationError

from morula.atomic import DESKTOP_FILES, PARTIAL_PREFIX, write_text
from morula.cartilage.training.recipe import Recipe
from morula.cartilage.training.scores import Score
from morula.errors import MorulaError
from morula.networks.folder import CARD_FILE
from morula.results.lock import locked
from morula.tables import write_table
from morula.words import count

RECORD, SCORES, LOCK = "training.json", "scores.csv", ".lock"
POOR_DICE = 0.5


class Training(BaseModel):
    """A training's inputs and results."""

    folder: Path = Field(default=Path(), exclude=True)
    key: str
    """Changes with the scans, the masks, the settings and the model to start from."""
    recipe: Recipe
    started_from: str | None
    learnt_from: list[tuple[str, int]]
    """Each scan, with the number of its slices."""
    notes: list[str]
    scores: list[Score] = []
    """On slices that the scored network did not learn from."""
    steps: int = 0
    """0 until the model is saved."""
    minutes: float = 0.0
    own_dice: float = 0.0
    """On some slices that the model did learn from: low if the training failed."""

    def checkpoint(self, name: str) -> Path:
        """Where one of its networks is kept while it learns."""
        return self.folder / f"checkpoint-{self.key}-{name}.npz"

    def save(self) -> None:
        """With the table of scores first, so that a finished record implies it."""
        if self.scores:
            write_table(self.folder / SCORES, pd.DataFrame([score.model_dump() for score in self.scores]))
        else:
            (self.folder / SCORES).unlink(missing_ok=True)
        write_text(self.folder / RECORD, self.model_dump_json(indent=2) + "\n")

    def lines(self) -> list[str]:
        """What to tell the user."""
        slices, scans = sum(number for _, number in self.learnt_from), len({scan for scan, _ in self.learnt_from})
        lines = [
            f"Learnt from {count(slices, 'slice')} of {count(scans, 'scan')} at "
            f"{self.recipe.model_voxel_size:g} um, in {count(self.steps, 'step')} ({self.minutes:.1f} minutes)."
        ]
        for score in self.scores:
            distance = score.mean_surface_distance_um
            ending = "" if distance is None else f", mean surface distance {distance:.3g} um"
            lines.append(f"  {score.scan} ({score.test}): Dice {score.dice:.3f}{ending}")
        if self.recipe.folds:
            lines.append(f"The median Dice is {statistics.median(score.dice for score in self.scores):.3f}.")
        lines += [f"Note: {note}" for note in self.notes]
        if not self.scores:
            lines.append("Note: the model is not scored. --folds or --hold-out does that.")
        if self.own_dice < POOR_DICE:
            lines.append(
                f"Warning: Dice is only {self.own_dice:.2f} on slices that the model learnt from. Check that the masks "
                "lie on their scans, and train for more --steps."
            )
        return [*lines, f"The model is in {self.folder}."]


@contextmanager
def holding(new: Training) -> Iterator[Training]:
    """Lock a model's folder, and give its record if it is of the same training. A finished model is never replaced."""
    folder = new.folder
    names = {path.name for path in folder.glob("[!.]*")} - set(DESKTOP_FILES)
    if names and RECORD not in names:
        raise MorulaError(f"{folder} has other files in it. Give a new folder for the model.")
    with locked(folder, folder / LOCK):
        try:
            old = Training.model_validate_json((folder / RECORD).read_bytes()) if (folder / RECORD).exists() else new
        except ValidationError as error:
            raise MorulaError(f"{folder / RECORD} is damaged or another command's. Give a new folder.") from error
        if old.steps and not (folder / CARD_FILE).exists():
            old = new
        if old.key != new.key and old.steps:
            raise MorulaError(
                f"{folder} holds a model from other scans, masks or settings. Give a new folder; to go on from this "
                "model, name it with --model."
            )
        training = old.model_copy(update={"folder": folder}) if old.key == new.key else new
        training.save()
        yield training
        for leftover in (*folder.glob("checkpoint-*.npz"), *folder.glob(f"{PARTIAL_PREFIX}*")):
            leftover.unlink()
