"""Batches of a user's labelled frames."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from scipy import ndimage
from skimage.morphology import h_maxima

from morula.arrays import Bools
from morula.simulate.zygotes.rendering import CENTRE_RADIUS_UM
from morula.zygote.classes import bounds, is_pronucleus, is_zona, regions_of
from morula.zygote.network.preparation import PIXEL_UM, Pixels, prepare, rescaled
from morula.zygote.training.examples import OUTSIDE_UM, ExampleBatch, Sample, ZygoteExample, batch_of, in_cells
from morula.zygote.training.labelled import MaskedFrame
from morula.zygote.training.simulated_batches import CLOSE_UPS, EMBRYO_FIELD_PIXELS, EMBRYOS

VARIANTS = 6
"""Each frame is shown at so many sizes and places."""
ZOOM_JITTER, PLACE_JITTER_PIXELS = 0.05, 12.0
"""Standard deviations of the logarithm of a frame's size, and of its place."""
REMEMBERED = 1500
"""So many examples are kept in memory, which is under a gigabyte."""
WAIST_UM = 0.7
"""An outline of pronuclei is two of them if it narrows by this much between them."""

Enhance = Callable[[Pixels], Pixels]


def labelled_batches(
    frames: Sequence[MaskedFrame], enhance: Enhance, seed: int, *, close: bool
) -> Callable[[int], ExampleBatch]:
    """Batches of full frames or of close-ups. Each embryo is drawn equally often, however many frames it has."""
    _, embryos, counts = np.unique([one.embryo for one in frames], return_inverse=True, return_counts=True)
    probabilities = 1 / counts[embryos] / len(counts)

    @lru_cache(REMEMBERED)
    def example(index: int, variant: int) -> ZygoteExample | None:
        generator = np.random.default_rng((seed, index, variant))
        sample = labelled_sample(frames[index], enhance, generator)
        return sample.close_up(in_cells(sample.depths["cytoplasm"]) > 0, generator) if close else sample.full_frame()

    def batch(step: int) -> ExampleBatch:
        generator = np.random.default_rng((seed, step))
        chosen = generator.choice(len(frames), CLOSE_UPS if close else EMBRYOS, p=probabilities)
        examples = (example(int(index), int(generator.integers(VARIANTS))) for index in chosen)
        return batch_of(list(filter(None, examples)), generator, upright=close)

    return batch


def labelled_sample(frame: MaskedFrame, enhance: Enhance, generator: np.random.Generator) -> Sample:
    """A square around the embryo. A frame with no zona drawn teaches nothing about the zona."""
    pixel_um = frame.pixel_um * float(np.exp(generator.normal(0, ZOOM_JITTER)))
    regions = regions_of(frame.mask)
    areas = {"cytoplasm": regions.cytoplasm, "pronuclei": is_pronucleus(frame.mask)}
    if is_zona(frame.mask).any():
        areas |= {"embryo": regions.embryo, "inside": regions.inside}
    depths = {name: _depth(area, pixel_um) for name, area in areas.items()}
    depths["centres"] = np.full(frame.mask.shape, OUTSIDE_UM, np.float32)
    rows, columns = np.ogrid[: frame.mask.shape[0], : frame.mask.shape[1]]
    for y, x in (centre for area in regions.pronuclei for centre in _centres(area, pixel_um)):
        spot = CENTRE_RADIUS_UM - np.hypot(rows - y, columns - x) * pixel_um
        np.maximum(depths["centres"], spot, out=depths["centres"])

    middle = np.argwhere(regions.cytoplasm).mean(axis=0) * pixel_um / PIXEL_UM
    corner = (middle + generator.normal(0, PLACE_JITTER_PIXELS, 2)).astype(int) - EMBRYO_FIELD_PIXELS // 2
    spans = corner[:, None] + np.arange(EMBRYO_FIELD_PIXELS)

    def square(values: Pixels) -> Pixels:
        return np.asarray(values.take(spans[0], -2, mode="clip").take(spans[1], -1, mode="clip"))

    prepared = square(enhance(prepare(rescaled(frame.image, pixel_um))))
    return Sample(prepared, {name: square(rescaled(depth, pixel_um)) for name, depth in depths.items()})


def _depth(area: Bools, pixel_um: float) -> Pixels:
    """Micrometres inside the area's edge, which runs between pixels."""
    depth = np.full(area.shape, OUTSIDE_UM, np.float32)
    if area.any():
        box = bounds(area, round(-OUTSIDE_UM / 2 / pixel_um))
        inside, outside = (np.asarray(ndimage.distance_transform_edt(part)) for part in (area[box], ~area[box]))
        depth[box] = np.where(area[box], inside - 0.5, 0.5 - outside) * pixel_um
    return depth


def _centres(area: Bools, pixel_um: float) -> list[tuple[float, ...]]:
    """The centre of each pronucleus in an area, which may hold several that touch."""
    box = bounds(area)
    depth = ndimage.gaussian_filter(np.asarray(ndimage.distance_transform_edt(area[box])) * pixel_um, 1)
    peaks, count = ndimage.label(h_maxima(depth, WAIST_UM), np.ones((3, 3)))
    corner = np.array([box[0].start, box[1].start])
    return [tuple(corner + np.argwhere(peaks == peak + 1).mean(axis=0)) for peak in range(count)]
