"""`morula compare`: this tracker, the paper's and TrackMate, on the same nuclei."""

import itertools
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.evaluate.lineage_files import SUSPECT_RECALL
from morula.evaluate.lineages import LineageScore, score_lineage
from morula.evaluate.matching import choose_match
from morula.evaluate.offset import find_offset, offset_note, shifted
from morula.fiji.installation import find_fiji
from morula.fiji.trackmate import TrackMate, start_trackmate
from morula.folders.lock import holding
from morula.folders.outputs import OutputRecord, check_outputs, renewing
from morula.lineage import KEY, PARENT, POSITION, Lineage
from morula.lineage.formats import read_lineage
from morula.pipeline.detections import detections
from morula.pipeline.embryo_choice import stored_anchor
from morula.progress import Progress, counted, silent
from morula.register.transforms import registered_positions
from morula.results import Results, open_results
from morula.tables import write_table
from morula.track import Tracking, track

PAPER_PIXEL_UM = 0.832
"""The pixel size of the reduced images that the paper registers and tracks."""
DISTANCES_PX = {"registered": (15, 30, 45, 60), "unregistered": (30, 45, 60, 75, 90)}
"""The ranges in which the paper searches for TrackMate's greatest linking and splitting distances."""
WARM_UP_FRAMES = 3
"""So many frames are tracked before the clock starts, so that loading compiled code is not counted."""
Row = dict[str, Any]

SCORES, GRID, PLOT = "trackers.csv", "trackmate_grid.csv", "trackers"
OUTPUTS = (SCORES, GRID, f"{PLOT}.svg", f"{PLOT}.png")


class TrackersRecord(OutputRecord):
    """Which nuclei were tracked, and against which truth."""

    FILE = "trackers.json"

    results: str | Path
    truth: str | Path | None


@dataclass(frozen=True)
class TrackerComparison:
    """What `compare_trackers` found and wrote."""

    scores: pd.DataFrame
    """A row for each tracker: `method, link_f1, division_f1, seconds`, the counts, and TrackMate's best distances."""
    plot: Path
    notes: tuple[str, ...]

    def as_text(self) -> pd.DataFrame:
        """Return the main columns, rounded for reading."""
        shown = {"link_f1": "Link F1", "division_f1": "Division F1", "seconds": "Seconds"}
        figures = self.scores[list(shown)].map(lambda value: "-" if np.isnan(value) else f"{value:.3f}")
        return pd.concat([self.scores["method"].rename("Tracker"), figures.rename(columns=shown)], axis="columns")


def compare_trackers(
    results: str | Path,
    truth: str | Path | None = None,
    output: str | Path | None = None,
    *,
    fiji: str | Path | None = None,
    paper: bool = True,
    partial_truth: bool = False,
    truth_offset: int | None = None,
    progress: Progress = silent,
) -> TrackerComparison:
    """Track the nuclei of a results folder afresh with each tracker, blind to any corrected link, and score them.

    Args:
        results: A results folder. It is not changed, but for the new `output`.
        truth: A lineage in any format that Morula reads; by default the corrected one of `results`.
        output: The folder for the tables and the plot; by default `comparison` in `results`.
        fiji: A Fiji's folder, as for `start`. Without any Fiji, TrackMate is left out, and the notes say so.
        paper: Whether to run the paper's method, which takes half a minute a frame at 100 nuclei.
        partial_truth: The truth follows only some cells, so the others count for nothing.
        truth_offset: What to add to the truth's frame numbers. By default it is found from the nuclei.
        progress: Called with a task's name, the steps done and the steps in all.
    """
    folder, installed = open_results(results), find_fiji(fiji)
    output = Path(output or folder.path / "comparison")
    check_outputs(output, TrackersRecord, OUTPUTS)
    own = truth is None or Path(truth).resolve() == folder.path.resolve()
    true = folder.lineage() if own or truth is None else read_lineage(truth, voxel_size=folder.manifest.voxel_size_um)
    nuclei = detections(folder, progress).sort_values(KEY, ignore_index=True)
    notes = []
    if truth_offset is None and not own:
        found = folder.lineage() if folder.step("track").key else Lineage(nuclei.assign(**dict.fromkeys(PARENT)))
        truth_offset = find_offset(found, true, choose_match(found, true))
        notes += offset_note(truth_offset, str(results))
    true = shifted(true, truth_offset or 0)
    nuclei = nuclei[nuclei["t"].between(true.nuclei["t"].min(), true.nuclei["t"].max())].reset_index(drop=True)
    if nuclei["t"].nunique() < 2:
        raise MorulaError(
            f"{results} and {truth or 'its lineage'} share no two frames. Give this movie's true lineage."
        )

    progress("Tracking with Morula", 0, 1)
    ours, seconds = _timed(folder, nuclei, "global")
    score = score_lineage(ours.lineage, true, partial_truth=partial_truth)
    rows = [_row("Morula", score, seconds)]
    if own:
        notes.append("The truth is Morula's own lineage with your corrections: errors left in it count in its favour.")
    if score.nuclei.recall < SUSPECT_RECALL:
        notes.append(f"Only {score.nuclei.recall:.0%} of the true nuclei are in {results}. Is it the same embryo?")
    if paper:
        progress("Tracking with the paper's method", 0, 1)
        theirs, seconds = _timed(folder, nuclei, "paper")
        rows.append(
            _row("The paper's method", score_lineage(theirs.lineage, true, partial_truth=partial_truth), seconds)
        )
    places = {
        "registered": registered_positions(nuclei, ours.transforms),
        "unregistered": nuclei[POSITION].to_numpy(float),
    }
    grid: list[Row] = []
    try:
        version = start_trackmate(installed)
        searches = [_search(nuclei, at, kind, true, partial_truth, progress) for kind, at in places.items()]
    except MorulaError as error:
        notes.append(f"TrackMate was not run. {error}")
    else:
        grid = list(itertools.chain(*searches))
        rows += [max(search, key=_merit) for search in searches]
        notes.append(
            f"TrackMate {version} is shown at the distances that fit the truth best. It was given Morula's "
            "registration; its time is that of one run, without the registration."
        )
    scores = pd.DataFrame(rows)
    with holding(output), renewing(output, TrackersRecord(results=results, truth=truth), OUTPUTS):
        return TrackerComparison(scores, _save(output, scores, grid), tuple(notes))


def _timed(results: Results, nuclei: pd.DataFrame, method: str) -> tuple[Tracking, float]:
    options: Row = results.step("track").settings | {"method": method, "anchor": stored_anchor(results)}
    if method == "global":
        track(nuclei[nuclei["t"].isin(nuclei["t"].unique()[:WARM_UP_FRAMES])])
    start = time.perf_counter()
    return track(nuclei, **options), time.perf_counter() - start


def _search(
    nuclei: pd.DataFrame, at: NDArray[np.float64], kind: str, truth: Lineage, partial_truth: bool, progress: Progress
) -> list[Row]:
    """Run TrackMate with each pair of distances, and return a row of scores for each."""
    trackmate, name = TrackMate(nuclei[[*KEY, *POSITION]], at), f"TrackMate, {kind}"
    distances = [round(pixels * PAPER_PIXEL_UM, 2) for pixels in DISTANCES_PX[kind]]
    trackmate.track(distances[0], distances[0])
    rows = []
    for linking, splitting in counted(list(itertools.product(distances, distances)), name, progress):
        lineage, seconds = trackmate.track(linking, splitting)
        score = score_lineage(lineage, truth, partial_truth=partial_truth)
        rows.append(_row(name, score, seconds) | {"linking_um": linking, "splitting_um": splitting})
    return rows


def _row(method: str, score: LineageScore, seconds: float) -> Row:
    row = {"method": method, "link_f1": score.links.f1, "division_f1": score.divisions.f1, "seconds": seconds}
    return row | score.links.columns("links") | score.divisions.columns("divisions")


def _merit(row: Row) -> list[float]:
    """Rank a trial by its links first, as in the paper. A division F1 of NaN means that none was true or claimed."""
    return list(np.nan_to_num([row["link_f1"], row["division_f1"]], nan=1.0))


def _save(folder: Path, scores: pd.DataFrame, grid: list[Row]) -> Path:
    from morula.fiji.compare_plot import save_plot

    write_table(folder / SCORES, scores)
    if grid:
        write_table(folder / GRID, pd.DataFrame(grid))
    return save_plot(folder / PLOT, scores)
