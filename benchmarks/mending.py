"""What the lineage's mending gains: on the real worm movie, on dim simulated mice, and in the corrector's add."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import tifffile
from scipy import ndimage

import morula
from benchmarks.timing import MORULA, REAL_DATA, timed_command
from benchmarks.tree_errors import cells_of, covered, tree_errors, unmatched_tracks
from morula.evaluate.lineages import LineageComparison
from morula.images.tiff import write_tiff
from morula.lineage import Lineage
from morula.results import Results
from morula.simulate import Microscope, lineage_in_frame, render, simulate_embryo

WORM = REAL_DATA / "worm_movie"
WORM_VOXEL = np.array([1, 0.44, 0.44])
WORMS = {"as it is": (1, 1, 0), "coarser": (0.75, 0.7, 5), "coarser and noisier": (0.7, 0.8, 14)}
"""The share of the planes and of the pixels along a side that is kept, and the counts of noise that are added."""
MICE = [(8, 3.6), (20, 3.4), (45, 4.2), (80, 4.6)]
"""The cells at the start, and a brightness in counts at which the network misses some nuclei."""
MOUSE_FRAMES = 40
REAL_VOXELS = {"mouse_dim": (2, 0.832, 0.832), "organoid": (2, 0.26, 0.26)}
SURE = 0.99


def write_worm(folder: Path, planes: float, pixels: float, noise: float) -> None:
    rng = np.random.default_rng(0)
    for path in sorted((WORM / "images").iterdir()):
        image = tifffile.imread(path).astype(np.float32)
        step = 1 / np.array([planes, pixels, pixels])
        shape = np.floor(np.subtract(image.shape, 1) / step).astype(int) + 1
        coarse = ndimage.affine_transform(image, step, output_shape=tuple(shape), order=1)
        noisy = coarse + rng.normal(5 * noise, noise, coarse.shape)
        write_tiff(folder / path.name, noisy.clip(0).round().astype(np.uint16), tuple(WORM_VOXEL * step))


def write_mouse(folder: Path, cells: int, brightness: float, seed: int, frames: int = MOUSE_FRAMES) -> Lineage:
    embryo = simulate_embryo(seed=seed, frames=frames, start_cells=cells)
    microscope = Microscope(brightness=brightness)
    for t in range(frames):
        write_tiff(folder / f"t{t:03d}.tif", render(embryo, t, microscope).image, microscope.voxel_size)
    return cells_of(lineage_in_frame(embryo, microscope))


def without_and_with(folder: Path) -> Iterator[tuple[str, Results, float]]:
    """Whole runs on `folder/images`, with their processor seconds."""
    for option in "--no-mend", "--mend":
        before = sum(os.times()[2:4])
        timed_command(*MORULA, "run", folder / "images", "-o", folder / option[2:], option)
        yield option, morula.open_results(folder / option[2:]), sum(os.times()[2:4]) - before


def score_review(results: Results, truth: Lineage) -> dict[str, object]:
    found, review = cells_of(results.lineage()), pd.read_csv(results.path / "review.csv")
    errors, compared = tree_errors(found, truth), LineageComparison(found, truth)
    probability, wrong = found.nuclei["link_probability"].to_numpy(), compared.our_links & ~compared.right
    return {
        "links": compared.score().links.f1,
        "doubts": len(review),
        "tree errors": len(errors),
        "covered": sum(covered(errors, review, truth)),
        "wrong links": int(wrong.sum()),
        "expected": np.nansum(1 - probability),
        f"wrong over {SURE}": int((probability[wrong] > SURE).sum()),
        f"all over {SURE}": int((probability > SURE).sum()),
    }


def score_misses(results: Results, truth: Lineage) -> dict[str, object]:
    found = cells_of(results.lineage())
    nuclei = LineageComparison(found, truth).score().nuclei
    missed = len(truth.nuclei) - round(nuclei.recall * len(truth.nuclei))
    return {"nuclei": len(truth.nuclei), "missed": missed, "false tracks": len(unmatched_tracks(found, truth))}


def volumes_added_again(results: Path) -> np.ndarray:
    """Of each cell's nucleus that is deleted and added by a click on its middle, the new volume over the old."""
    ratios = []
    with morula.correcting(results) as session:
        for t, label in cells_of(session.lineage).index:
            own = session.labels(t).only(label)
            session.delete(t, label)
            new = session.add(t, tuple(own.centres()[1][0]))
            ratios.append(np.count_nonzero(session.labels(t).voxels == new) / np.count_nonzero(own.voxels))
            session.undo()
            session.undo()
    return np.array(ratios)


def run(quick: bool) -> Iterator[dict[str, object]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "movie"
        for cells, brightness in MICE[: 1 if quick else None]:
            truth = write_mouse(folder / "images", cells, brightness, 100 + cells, 6 if quick else MOUSE_FRAMES)
            for option, results, seconds in without_and_with(folder):
                yield {"simulated, from cells": cells, "run": option, **score_misses(results, truth), "cpu, s": seconds}
            shutil.rmtree(folder)
        if quick:
            return
        truth = Lineage(pd.read_csv(WORM / "truth.csv"))
        for kind, degradation in WORMS.items():
            write_worm(folder / "images", *degradation)
            for option, results, seconds in without_and_with(folder):
                yield {"real worm": kind, "run": option, **score_review(results, truth), "cpu, s": seconds}
            shutil.rmtree(folder)
        for kind, voxel_size in REAL_VOXELS.items():
            for whose, labels in ("Morula's", None), ("published", REAL_DATA / kind / "labels"):
                morula.run(REAL_DATA / kind / "images", folder, labels=labels, voxel_size=voxel_size)
                near = abs(volumes_added_again(folder) - 1) <= 0.25
                yield {"added again": kind, "labels": whose, "nuclei": len(near), "within a quarter": near.mean()}
                shutil.rmtree(folder)
