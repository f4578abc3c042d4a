"""Segmenting one frame."""

import math
from dataclasses import replace

import numpy as np

from morula.errors import MorulaError
from morula.images import Labels, Volume, VoxelSize
from morula.mentions import option
from morula.segment import memory
from morula.segment.detection import Detection, detect
from morula.segment.evidence import Evidence, weigh_evidence
from morula.segment.models import Model
from morula.segment.polyhedra import Polyhedra, paint
from morula.segment.prediction import free_networks
from morula.segment.preparation import Prepared, prepare
from morula.segment.rays import rays_of
from morula.segment.search import detect_at_any_size
from morula.segment.size import zoom_for
from morula.segment.spares import WEAKEST, Spares, spares_among
from morula.segment.yolk import without_yolk
from morula.segment.zooming import Zoomer

NUCLEUS_SIZES_UM = (0.5, 100.0)
"""What a user may give."""


def segment_volume(
    volume: Volume, voxel_size: VoxelSize, model: Model, *, nucleus_size: float | None = None, skip: bool = True
) -> Labels:
    """The nuclei of one frame, on its own grid. Several threads may call this; they take turns at the network.

    Args:
        nucleus_size: The width of a typical nucleus in micrometres. Without it, it is found from the frame.
        skip: Leave out empty space. Without it the network runs on every voxel, which is only useful as a check.
    """
    found = find_nuclei(volume, voxel_size, model, nucleus_size, skip=skip)
    return _painted(found.nuclei, found.frame, volume, model)


def segment_with_evidence(
    volume: Volume, voxel_size: VoxelSize, model: Model, nucleus_size: float | None
) -> tuple[Labels, Evidence, Spares | None]:
    """The frame's labels, what the frame says about them, and the candidates that were left over."""
    found = find_nuclei(volume, voxel_size, model, nucleus_size)
    evidence = weigh_evidence(found, model)
    found.frame.release()
    return _painted(found.nuclei, found.frame, volume, model), evidence, _spares(found, volume, model)


def find_nuclei(
    volume: Volume, voxel_size: VoxelSize, model: Model, nucleus_size: float | None = None, *, skip: bool = True
) -> Detection:
    """The nuclei of one frame as polyhedra, which `segment_volume` then paints."""
    check_nucleus_size(nucleus_size, model)
    zoomer = Zoomer(volume, voxel_size, prepare(volume, voxel_size, model.input, skip=skip), skip)
    with memory.turn:
        if not model.input.nucleus_size_um:
            return detect(zoomer.unzoomed, model)
        if not nucleus_size:
            return without_yolk(detect_at_any_size(zoomer, model))
        zoom = zoomer.allowed(zoom_for(nucleus_size, model.input))
        return without_yolk(detect(zoomer.unzoomed if zoom == 1 else zoomer.occupied(zoom), model))


def check_nucleus_size(nucleus_size: float | None, model: Model) -> None:
    """Refuse a size that no nucleus has, or that the model cannot follow."""
    if nucleus_size is None:
        return
    least, most = NUCLEUS_SIZES_UM
    if not (math.isfinite(nucleus_size) and least <= nucleus_size <= most):
        raise MorulaError(
            f"{option('nucleus_size', nucleus_size)} is not possible. Give the width of a typical nucleus, from "
            f"{least:g} to {most:g} micrometres, or 0 to have it found."
        )
    if not model.input.nucleus_size_um:
        raise MorulaError(
            f"The model in {model.folder} does not say what size of nuclei it learnt, so it cannot follow "
            f"{option('nucleus_size')}. Give 0 for that, or {option('model', 'bundled')}, or add nucleus_size_um to "
            "the model's input.json."
        )


def _spares(found: Detection, volume: Volume, model: Model) -> Spares | None:
    spares = spares_among(found.peaks, found.nuclei, rays_of(model))
    labels = _painted(spares, found.frame, volume, model)
    centres = np.floor((spares.centres + 0.5) * found.frame.steps + found.frame.origin).astype(int) - labels.offset
    inside = ((centres >= 0) & (centres < labels.voxels.shape)).all(axis=1)
    probabilities = np.full(int(labels.voxels.max(initial=0)) + 1, WEAKEST)
    np.maximum.at(probabilities, labels.voxels[*centres[inside].T], spares.probabilities[inside])
    return Spares(labels, probabilities[1:].round(3).tolist()) if labels.voxels.size else None


def _painted(nuclei: Polyhedra, frame: Prepared, volume: Volume, model: Model) -> Labels:
    centres, steps = nuclei.centres, frame.steps
    with memory.turn:
        if len(centres) and np.prod(np.ptp(centres, axis=0) * steps) > memory.LARGE_BOX_VOXELS:
            free_networks()
        placed = replace(nuclei, centres=centres + np.divide(frame.origin, steps))
        return paint(placed, rays_of(model), steps, volume.shape).trimmed()
