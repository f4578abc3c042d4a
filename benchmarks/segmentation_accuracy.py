"""The bundled model's F1, on real stacks and on simulated ones that it was not trained on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import tifffile

from benchmarks.timing import REAL_DATA
from morula.evaluate.labels import LabelScore, score_labels
from morula.images import ArrayVolume, Labels, VoxelSize
from morula.segment import find_model, segment_volume
from morula.simulate import Microscope, render, simulate_embryo
from tests.simulate.given_shapes import render_labels

Frames = Iterator[tuple[np.ndarray, Labels]]
USUAL = (2.0, 0.832, 0.832)
FINE = (2.0, 0.208, 0.208)


@dataclass(frozen=True)
class Case:
    name: str
    data: str
    voxel_size: VoxelSize
    iou: float
    frames: Callable[[], Frames]


def real(name: str) -> Frames:
    images, labels = (sorted((REAL_DATA / name / kind).glob("*.tif")) for kind in ("images", "labels"))
    for image, truth in zip(images, labels, strict=True):
        yield tifffile.imread(image), Labels.from_array(tifffile.imread(truth))


def real_shapes() -> Frames:
    for seed, path in enumerate(sorted((REAL_DATA / "blastocyst_labels").glob("*.tif"))):
        labels = tifffile.imread(path)
        yield render_labels(labels, Microscope(voxel_size=FINE, brightness=30), seed), Labels.from_array(labels)


def simulated(cells: int, microscope: Microscope, embryos: int) -> Frames:
    for seed in range(embryos):
        rendering = render(simulate_embryo(seed=900 + seed, frames=1, start_cells=cells), 0, microscope)
        yield rendering.image, rendering.labels


def cases(quick: bool) -> Iterator[Case]:
    if REAL_DATA.is_dir():
        yield Case("mouse_dim", "real", USUAL, 0.3, partial(real, "mouse_dim"))
        yield Case("mouse_confocal", "real", (1.75, 0.8, 0.8), 0.5, partial(real, "mouse_confocal"))
        yield Case("organoid", "real", (2.0, 0.26, 0.26), 0.5, partial(real, "organoid"))
        yield Case("blastocyst_labels", "real shapes, simulated images", FINE, 0.5, real_shapes)
    for name, cells, microscope in [
        ("12 cells, mid-division", 12, Microscope()),
        ("48 cells, mid-division", 48, Microscope()),
        ("110 cells", 110, Microscope()),
        ("24 cells, as dim as mouse_dim", 24, Microscope(brightness=7)),
        ("110 cells, as dim as mouse_dim", 110, Microscope(brightness=7)),
        ("110 cells, 1 x 0.5 x 0.5 um", 110, Microscope((144, 320, 320), (1.0, 0.5, 0.5))),
        ("48 cells, 4 um between planes", 48, Microscope((36, 192, 192), (4.0, 0.832, 0.832))),
    ]:
        yield Case(
            name, "simulated", microscope.voxel_size, 0.5, partial(simulated, cells, microscope, 1 if quick else 4)
        )


def run(quick: bool) -> Iterator[dict[str, object]]:
    model = find_model("bundled")
    for case in cases(quick):
        score = LabelScore()
        for image, truth in case.frames():
            score += score_labels(segment_volume(ArrayVolume(image), case.voxel_size, model), truth, case.iou)
        yield {
            "set": case.name,
            "data": case.data,
            "IoU cut-off": case.iou,
            "nuclei": score.true,
            "missed": score.true - score.right,
            "false": score.predicted - score.right,
            "F1": round(score.f1, 3),
            "mean IoU": round(score.mean_iou, 2),
        }
