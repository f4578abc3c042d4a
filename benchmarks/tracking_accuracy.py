"""How right the tracker is, and how well it knows where it is wrong."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import REAL_DATA
from morula.evaluate.lineages import LineageComparison, LineageScore
from morula.images.movie import ArrayVolume
from morula.lineage import KEY, PARENT, Lineage
from morula.lineage.formats import PARENT_KNOWN
from morula.measure.geometry import describe_nuclei
from morula.segment import find_model, segment_volume
from morula.simulate import Microscope, lineage_in_frame, render, simulate_embryo
from morula.track import track

LEAST_SURE = 0.05
SEEDS = (9001, 9002, 9003)
"""Used for no tuning, of the tracker or of the bundled model."""
LAST_CELLS = 100


def run(quick: bool) -> Iterator[dict[str, object]]:
    if REAL_DATA.is_dir():
        yield from _curated_families(quick)
        yield _division_waves()
    yield from _simulated_images(SEEDS[:1] if quick else SEEDS, last_cells=10 if quick else LAST_CELLS)


def score_family(folder: Path) -> tuple[LineageScore, np.ndarray, np.ndarray]:
    """The pooled score of a folder of curated embryos, each link's doubt, and whether each link is wrong.

    Links between successive frames count, unless the truth leaves the child's parent open.
    """
    score, doubts, wrongs = LineageScore(), [], []
    for case in sorted(folder.iterdir()):
        found = track(pd.read_csv(case / "detections.csv")).lineage.nuclei
        found.loc[(found.parent_t != found.t - 1).fillna(False), PARENT] = pd.NA
        truth = pd.read_csv(case / "truth.csv")
        truth[PARENT_KNOWN], truth["parent_t"] = truth.parent_label >= 0, truth.t - 1
        truth[PARENT] = truth[PARENT].where(truth.parent_label > 0, axis=0)
        comparison = LineageComparison(Lineage(found[[*KEY, *PARENT]]), Lineage(truth), match="label")
        score += comparison.score()
        doubts.append(1 - found.link_probability[comparison.our_links])
        wrongs.append(~comparison.right[comparison.our_links])
    return score, np.concatenate(doubts), np.concatenate(wrongs)


def _curated_families(quick: bool) -> Iterator[dict[str, object]]:
    baselines = pd.read_csv(REAL_DATA / "tracking/baselines.csv")
    trackmate = baselines[baselines.method.str.startswith("TrackMate, registered")].groupby("family")
    for family in ["worm3-dirty"] if quick else sorted(trackmate.groups):
        score, doubt, wrong = score_family(REAL_DATA / "tracking" / family)
        least_sure = np.argsort(-doubt, kind="stable")[: round(LEAST_SURE * len(doubt))]
        yield {
            "family (real)": family,
            "link F1": round(score.links.f1, 4),
            "division F1": round(score.divisions.f1, 3),
            "TrackMate at its best": "{:.4f} / {:.3f}".format(*trackmate[["edge_f1", "div_f1"]].max().loc[family]),
            "wrong links": int(wrong.sum()),
            "expected": round(doubt.sum()),
            "share in the least sure 5%": round(wrong[least_sure].sum() / wrong.sum(), 2) if wrong.any() else "",
        }


def _division_waves() -> dict[str, object]:
    folder, frames = REAL_DATA / "mouse_division_waves", []
    curated = pd.read_csv(folder / "curated_counts.csv").set_index("t").divisions_ending_here
    for name in "8_to_16.csv", "16_to_32.csv":
        tracks = track(pd.read_csv(folder / name)).lineage.tracks
        frames += tracks[tracks.parent_track > 0].groupby("parent_track").first_t.min().tolist()
    right = int(np.minimum(pd.Series(frames).value_counts().reindex(curated.index, fill_value=0), curated).sum())
    return {"division waves (real): curated": curated.sum(), "in the right frame": right, "extra": len(frames) - right}


def _simulated_images(seeds: tuple[int, ...], last_cells: int) -> Iterator[dict[str, object]]:
    """Rendered, segmented by the bundled model and tracked, with no correction."""
    model, microscope, total = find_model(), Microscope(), LineageScore()

    def row(name: str, score: LineageScore) -> dict[str, object]:
        return {
            f"images of 8 to {last_cells} cells (simulated)": name,
            "nuclei missed": score.nuclei.true - score.nuclei.right,
            "links": score.links.true,
            "link F1": round(score.links.f1, 4),
            "divisions": score.divisions.true,
            "division F1": round(score.divisions.f1, 3),
        }

    for seed in seeds:
        embryo = simulate_embryo(seed=seed, frames=220)
        truth = lineage_in_frame(embryo, microscope)
        cells = truth.nuclei[truth.is_cell].groupby("t").size()
        frames, tables = range(cells.index[cells < last_cells][-1] + 2), []
        for t in frames:
            image = render(embryo, t, microscope).image
            labels = segment_volume(ArrayVolume(image), microscope.voxel_size, model)
            tables.append(describe_nuclei(labels, microscope.voxel_size, image[labels.region]).assign(t=t))
        found = track(pd.concat(tables)).lineage
        score = LineageComparison(found, Lineage(truth.nuclei[truth.nuclei.t.isin(frames)])).score()
        total += score
        yield row(f"seed {seed}", score)
    yield row("all", total)
