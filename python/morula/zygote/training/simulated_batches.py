"""An endless supply of simulated batches. The same step always gives the same batch."""

import itertools
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from morula.simulate.zygotes import Rendering, simulate_frame
from morula.simulate.zygotes.scenes import CLEAVED_SHARE
from morula.zygote.classes import ClassMask, Regions, paint
from morula.zygote.network.maps import CLOSE_UP_MAPS, NESTED
from morula.zygote.network.preparation import PIXEL_UM, prepare
from morula.zygote.training.examples import Batch, Sample, ZygoteExample, batch_of, in_cells

FIRST_SEED = 1_000_000
"""Lower seeds are never trained on."""
CELL_FIELD_PIXELS, EMBRYO_FIELD_PIXELS, WELL_FIELD_PIXELS = 224, 320, 512
CLOSE_UPS, EMBRYOS, WELLS = 16, 6, 3
"""In a batch."""
WELL_EVERY = 5
"""Steps. Most frames show little more than the embryo, where there is most to learn."""
USES = 5
"""Of each frame, on average: rendering one takes longer than learning from it."""
RECENT_FRAMES = 1500
"""A batch is drawn from so many of the latest."""
CLEAVED_CLOSE_UPS = 0.04
"""The share of cleaved embryos among close-ups. It is small, because their frames are not measured."""
SIZE_SPREAD = 1.18
"""Embryos are shown up to this much larger or smaller than they are."""


def frame_batches() -> Callable[[int], Batch]:
    """For the first network."""
    embryos = _batches(partial(_whole, EMBRYO_FIELD_PIXELS), EMBRYOS, upright=False)
    wells = _batches(partial(_whole, WELL_FIELD_PIXELS), WELLS, upright=False)
    return lambda step: embryos(step - step // WELL_EVERY) if step % WELL_EVERY else wells(step // WELL_EVERY)


def close_up_batches() -> Callable[[int], Batch]:
    """For the second network."""
    return _batches(_close_up, CLOSE_UPS, upright=True)


def simulated_sample(pixels: int, *number: int, cleaved_share: float = CLEAVED_SHARE) -> Sample:
    """One of the frames that are set aside for training."""
    generator = np.random.default_rng((pixels, *number))
    zoom = SIZE_SPREAD ** generator.triangular(-1, 0, 1)
    frame = simulate_frame(int(generator.integers(FIRST_SEED, 2**62)), pixels, float(PIXEL_UM * zoom), cleaved_share)
    depths = {name: depth for name, depth in frame.depths.items() if not (frame.blurred and name in CLOSE_UP_MAPS)}
    return Sample(
        prepare(frame.image.astype(np.float32)), depths, {"cleaved": frame.cells > 1, "blurred": frame.blurred}
    )


def true_mask(frame: Rendering) -> ClassMask:
    """A simulated frame's class mask, with its pronuclei in one class."""
    embryo, inside, cytoplasm, pronuclei = map(frame.mask, NESTED)
    return paint(Regions(embryo, inside, cytoplasm, (pronuclei,), ~frame.mask("clear")))


def _whole(pixels: int, number: int) -> ZygoteExample:
    return simulated_sample(pixels, number).whole()


def _close_up(number: int) -> ZygoteExample:
    sample = partial(simulated_sample, CELL_FIELD_PIXELS, number, cleaved_share=CLEAVED_CLOSE_UPS)
    samples = map(sample, itertools.count())
    generator = np.random.default_rng(number)
    return next(filter(None, (one.close_up(in_cells(one.depths["cytoplasm"]) > 0, generator) for one in samples)))


def _batches(example: Callable[[int], ZygoteExample], size: int, *, upright: bool) -> Callable[[int], Batch]:
    remembered = lru_cache(RECENT_FRAMES * 5 // 4)(example)

    def batch(step: int) -> Batch:
        generator, newest = np.random.default_rng(step), step * size // USES + size
        numbers = generator.integers(max(newest // 2, newest - RECENT_FRAMES), newest, size)
        return batch_of([remembered(int(number)) for number in numbers], generator, upright=upright)

    return batch
