"""`morula zygote evaluate`: a model's scores on labelled frames, and by cross-validation those of a training."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from morula.arguments import Paths, paths
from morula.errors import MorulaError
from morula.extras import require_extra
from morula.folders.digests import digest
from morula.folders.outputs import check_outputs, renewing
from morula.folders.training import TrainingRecord, training_in
from morula.mentions import option
from morula.networks.folder import is_model
from morula.networks.settings import check_training
from morula.progress import Progress, silent
from morula.tables import write_table
from morula.zygote.network import load_segmenter
from morula.zygote.training.labelled import MaskedFrame, key_of, read_labelled
from morula.zygote.training.scores import score_frames, summarise
from morula.zygote.training.sources import list_embryos

SCORES, SUMMARY = "scores.csv", "summary.csv"
AS_GIVEN, RETRAINED = "as given", "trained on the other folds"


@dataclass(frozen=True, eq=False)
class ZygoteScores:
    """The two tables of an evaluation."""

    folder: Path
    scores: pd.DataFrame
    summary: pd.DataFrame
    notes: list[str]

    def lines(self) -> list[str]:
        """What to tell the user."""
        lines = []
        for model, rows in self.summary[self.summary["fold"] == "all"].groupby("model", sort=False):
            lines.append(f"IoU of the model {model}:")
            for row in rows[rows["frames"] > 0].itertuples():
                lines.append(f"  {row.structure}: {row.iou_mean:.3f} (frames: {row.frames}, patients: {row.patients})")
            if false := self.scores.loc[self.scores["model"] == model, "false_pronuclei"].sum():
                lines.append(f"  Frames with pronuclei found but none labelled: {false}")
        return [*lines, *(f"Note: {note}" for note in self.notes), f"The tables are in {self.folder}."]


def evaluate(
    labels: Paths,
    output: str | Path,
    *,
    images: Sequence[str] = (),
    masks: Sequence[str] = (),
    pixel_size: float | None = None,
    model: str | Path | None = None,
    folds: int = 5,
    steps: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> ZygoteScores:
    """Score `model`, or the bundled one, and by cross-validation what `train` would make of it. The same call resumes.

    The labels are those that `train` takes. No patient is in two folds. With 0 `folds` nothing is trained.
    """
    check_training(steps, None, seed)
    if folds < 0 or folds == 1:
        raise MorulaError(
            f"{option('folds', folds)} leaves nothing to learn from. Give 2 or more, or 0 to only score the model."
        )
    output, start = Path(output), load_segmenter(Path(model) if model else None)
    embryos = list_embryos(paths(labels), images, masks)
    frames = read_labelled(embryos, pixel_size)
    parts = split_by_patient(frames, max(folds, 1))
    if parts[1:]:
        require_extra("train", f"Cross-validation, unlike {option('folds', 0)},")
    notes = []
    if len(parts) < folds:
        notes.append(f"{len(parts)} patients make {len(parts)} folds." if parts[1:] else "One patient makes no folds.")
    if parts[1:] and any(one.patient is None for one in embryos):
        notes.append("Each embryo counts as one patient's. If some are siblings, name the patients in a table.")
    if start.card.labelled_frames:
        notes.append(
            "The model has learnt from labelled frames. If they were these patients', its scores are too good."
        )

    key = digest("evaluate", key_of(frames), start.key, len(parts), steps, seed)
    tables = []
    with training_in(output, TrainingRecord(key=key)) as record:
        check_outputs(output, TrainingRecord, (SCORES, SUMMARY))
        for fold, held_out in enumerate(parts, start=1):
            tables.append(score_frames(start, held_out).assign(fold=fold, model=AS_GIVEN))
            if len(parts) > 1:
                if not is_model(folder := output / f"fold-{fold}"):
                    from morula.zygote.training.fitting import fit_model

                    others = [one for part in parts if part is not held_out for one in part]
                    fit_model(folder, start, others, steps, seed, _of_fold(progress, fold))
                tables.append(score_frames(load_segmenter(folder), held_out).assign(fold=fold, model=RETRAINED))
        scores = pd.concat(tables, ignore_index=True)
        with renewing(output, record, (SCORES, SUMMARY)):
            write_table(output / SCORES, scores)
            write_table(output / SUMMARY, summary := summarise(scores))
    return ZygoteScores(output, scores, summary, notes)


def split_by_patient(frames: Sequence[MaskedFrame], folds: int) -> list[list[MaskedFrame]]:
    """Folds of about equal numbers of frames; fewer if there are fewer patients."""
    parts: list[list[MaskedFrame]] = [[] for _ in range(min(folds, len(frames)))]
    for patient, _ in Counter(one.patient for one in frames).most_common():
        min(parts, key=len).extend(one for one in frames if one.patient == patient)
    return [part for part in parts if part]


def _of_fold(progress: Progress, fold: int) -> Progress:
    return lambda task, done, total: progress(f"Fold {fold}: {task.lower()}", done, total)
