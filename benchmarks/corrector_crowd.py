"""The corrector's crowded movie: a ball of jostling nuclei, a third of which have a signal in a second channel."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tracking_speed import jostling
from morula.images import Labels
from morula.images.tiff import write_tiff
from morula.lineage import POSITION
from morula.measure.geometry import describe_nuclei
from morula.pipeline.detections import remember_geometry, update_detections
from morula.pipeline.inputs import attach_images
from morula.pipeline.measure import update_measurements
from morula.pipeline.paired_movies import attach_signals
from morula.pipeline.track import update_tracking
from morula.progress import silent
from morula.results import writing
from morula.results.labels import Origin

CELLS, SHAPE, VOXEL_SIZE = 400, (90, 448, 448), (2.0, 0.416, 0.416)


def build(folder: Path, frames: int) -> tuple[int, tuple[float, ...]]:
    """Returns the frame whose image is true, and the centre of a nucleus in it."""
    nuclei, late, random = jostling(frames, CELLS), frames - 10, np.random.default_rng(0)
    truth = balls(nuclei[nuclei["t"] == late])
    for name, lit in ("nuclei", truth > 0), ("signal", truth % 3 == 1):
        image = (118 + 20 * lit + 3.4 * random.standard_normal(SHAPE, np.float32)).astype(np.uint16)
        write_tiff(folder / name / "f0.tif", image, VOXEL_SIZE)
        for t in range(1, frames):
            os.link(folder / name / "f0.tif", folder / name / f"f{t}.tif")
    with writing(folder / "results", create=True) as results:
        attach_images(results, movie=folder / "nuclei", interval=15)
        for t in range(frames):
            labels = Labels.from_array(balls(nuclei[nuclei["t"] == t]))
            results.labels.write_computed(t, labels, VOXEL_SIZE, Origin(method="", fingerprint="", sample=""))
            remember_geometry(
                results, t, describe_nuclei(labels, VOXEL_SIZE, 118 + 20 * (labels.voxels > 0).view("u1"))
            )
        update_detections(results, list(range(frames)), {}, [], silent)
        attach_signals(results, {"Cdx2": folder / "signal"})
        update_tracking(results)
        update_measurements(results, camera_shift="off")
    return late, tuple(np.argwhere(truth == 1).mean(axis=0))


def balls(frame: pd.DataFrame) -> np.ndarray:
    """The label image of one frame's nuclei, about the image's middle."""
    voxels = np.zeros(SHAPE, np.uint16)
    centres = frame[POSITION].to_numpy() / VOXEL_SIZE + np.divide(SHAPE, 2)
    for label, centre, volume in zip(frame["label"], centres, frame["volume_um3"], strict=True):
        radii = np.cbrt(0.75 * volume / np.pi) / np.array(VOXEL_SIZE)
        box = tuple(map(slice, *np.clip([centre - radii, centre + radii + 1], 0, SHAPE).astype(int)))
        away = sum(((axis - at) / radius) ** 2 for axis, at, radius in zip(np.ogrid[box], centre, radii, strict=True))
        voxels[box][away <= 1] = label
    return voxels
