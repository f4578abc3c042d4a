"""`morula evaluate`: labels and lineages scored against the truth, as tables and a plot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from morula.errors import MorulaError
from morula.evaluate.label_files import evaluate_labels, has_labels
from morula.evaluate.labels import DEFAULT_IOU
from morula.evaluate.lineage_files import evaluate_lineages
from morula.evaluate.matching import MatchBy
from morula.folders.lock import holding
from morula.folders.outputs import OutputRecord, check_outputs, renewing
from morula.images import VoxelSize
from morula.images.naming import shared_folder
from morula.lineage.formats import is_lineage
from morula.mentions import option
from morula.progress import Progress, silent
from morula.results import is_results, open_results
from morula.tables import write_table

_Scored = str | Path

TABLES = ("lineage_scores", "lineage_errors", "label_scores", "label_frames", "label_errors")
OUTPUTS = (*(f"{name}.csv" for name in TABLES), "label_scores.png", "label_scores.svg")


class ScoresRecord(OutputRecord):
    """What was scored against which truth."""

    FILE = "evaluation.json"

    predicted: dict[str, _Scored]
    truth: _Scored


@dataclass(frozen=True)
class Evaluation:
    """Every table has the column `method`."""

    tables: dict[str, pd.DataFrame]
    """`lineage_scores` and `lineage_errors`; `label_scores`, `label_frames` and `label_errors`; or all five."""
    iou: float
    notes: tuple[str, ...]
    files: tuple[Path, ...]


def evaluate_results(
    predicted: _Scored | Sequence[_Scored] | Mapping[str, _Scored],
    truth: _Scored,
    output: _Scored | None = None,
    *,
    what: Literal["labels", "lineage"] | None = None,
    iou: float = DEFAULT_IOU,
    images: _Scored | None = None,
    channel: int | str | None = None,
    match: MatchBy | None = None,
    truth_labels: _Scored | None = None,
    truth_offset: int | None = None,
    partial_truth: bool = False,
    voxel_size: VoxelSize | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Score labels or lineages, of one method or several, against the truth; and write tables and a plot to `output`.

    Without `what`, whatever both sides have is scored. `images` give each frame's contrast. `truth_labels` give
    positions to a true lineage that has none. `truth_offset` is added to the truth's frame numbers; by default it is
    found from the nuclei.
    """
    if not 0 < iou <= 1:
        raise MorulaError(f"An IoU cut-off of {iou:g} is not possible. Give {option('iou')} above 0 and at most 1.")
    if output is not None:
        check_outputs(Path(output), ScoresRecord, OUTPUTS)
    methods = _named(predicted)
    sides = [truth, *methods.values()]
    tables: dict[str, pd.DataFrame] = {}
    notes: list[str] = []
    lineages = what == "lineage" or (what is None and all(map(_has_lineage, sides)))
    # The masks of the Cell Tracking Challenge's truth are only markers, so they are scored as labels only on request.
    outlines = all(map(has_labels, sides)) and (is_results(truth) or not lineages)
    if what is None and not lineages and not outlines:
        lacking = next(side for side in sides if not (_has_lineage if _has_lineage(truth) else has_labels)(side))
        if not Path(lacking).exists():
            raise MorulaError(f"{lacking} does not exist. Check the path, and that its drive is connected.")
        needed = "no lineage" if _has_lineage(truth) else "no label images"
        raise MorulaError(f"{lacking} has {needed} to compare with {truth}. Give two lineages, or two sets of labels.")
    if lineages:
        tables |= evaluate_lineages(methods, truth, notes, match, truth_labels, truth_offset, partial_truth, voxel_size)
    if what == "labels" or (what is None and outlines):
        tables |= evaluate_labels(methods, truth, notes, iou, images, channel, truth_offset, progress)
    files = []
    if output is not None:
        with (
            holding(folder := Path(output)),
            renewing(folder, ScoresRecord(predicted=methods, truth=truth), OUTPUTS),
        ):
            files = _save(folder, tables, iou)
    return Evaluation(tables, iou, tuple(dict.fromkeys(notes)), tuple(files))


def _has_lineage(source: _Scored) -> bool:
    return open_results(source).has_step("track") if is_results(source) else is_lineage(source)


def _named(predicted: _Scored | Sequence[_Scored] | Mapping[str, _Scored]) -> dict[str, _Scored]:
    """Methods without a name get the part of their path in which they differ."""
    if not predicted:
        raise MorulaError("There is nothing to evaluate. Name the predicted labels or lineage.")
    if isinstance(predicted, Mapping):
        return dict(predicted)
    sources = [predicted] if isinstance(predicted, str | Path) else predicted
    paths = [Path(source).resolve() for source in sources]
    if len({path.name for path in paths}) == len(paths):
        return {path.name: source for path, source in zip(paths, sources, strict=True)}
    shared = shared_folder(paths)
    return {path.relative_to(shared).as_posix(): source for path, source in zip(paths, sources, strict=True)}


def _save(folder: Path, tables: dict[str, pd.DataFrame], iou: float) -> list[Path]:
    files = [folder / f"{name}.csv" for name in tables]
    for file, table in zip(files, tables.values(), strict=True):
        write_table(file, table)
    if "label_scores" in tables:
        from morula.evaluate.plot import save_label_plot

        files += save_label_plot(folder / "label_scores", tables["label_scores"], iou)
    return files
