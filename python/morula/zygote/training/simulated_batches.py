"""An endless supply of simulated batches. The same step always gives the same batch."""

import itertools
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from morula.simulate.zygotes import simulate_frame
from morula.simulate.zygotes.scenes import CLEAVED_SHARE
from morula.zygote.network.maps import CLOSE_UP_MAPS
from morula.zygote.network.preparation import PIXEL_UM, prepare
from morula.zygote.training.examples import ExampleBatch, Sample, ZygoteExample, batch_of, in_cells

FIRST_SEED = 1_000_000
"""Lower seeds are never trained on."""
CELL_FIELD_PIXELS, EMBRYO_FIELD_PIXELS, WELL_FIELD_PIXELS = 224, 320, 512
"""The sides of frames that hold just the cytoplasm, the embryo with its zona, and the whole well."""
CLOSE_UPS, EMBRYOS, WELLS = 16, 6, 3
"""How many of each kind make a batch, so that all batches take about the same time."""
WELL_EVERY = 5
"""One step in so many shows wells. The others show little more than the embryo, where there is most to learn."""
USES = 5
"""Each frame is learnt from so many times on average, because rendering it takes longer than that."""
RECENT_FRAMES = 1500
"""A batch is drawn from so many of the latest."""
CLEAVED_CLOSE_UPS = 0.04
"""The share of cleaved embryos among close-ups. It is small, because their frames are not measured."""
SIZE_SPREAD = 1.18
"""Embryos are shown up to this much larger or smaller than they are."""


def frame_batches() -> Callable[[int], ExampleBatch]:
    """The first network's batch for each step."""
    embryos = _batches(partial(_full_frame, EMBRYO_FIELD_PIXELS), EMBRYOS, upright=False)
    wells = _batches(partial(_full_frame, WELL_FIELD_PIXELS), WELLS, upright=False)
    return lambda step: embryos(step - step // WELL_EVERY) if step % WELL_EVERY else wells(step // WELL_EVERY)


def close_up_batches() -> Callable[[int], ExampleBatch]:
    """The second network's batch for each step."""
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


def _full_frame(pixels: int, number: int) -> ZygoteExample:
    return simulated_sample(pixels, number).full_frame()


def _close_up(number: int) -> ZygoteExample:
    sample = partial(simulated_sample, CELL_FIELD_PIXELS, number, cleaved_share=CLEAVED_CLOSE_UPS)
    samples = map(sample, itertools.count())
    generator = np.random.default_rng(number)
    return next(filter(None, (one.close_up(in_cells(one.depths["cytoplasm"]) > 0, generator) for one in samples)))


def _batches(example: Callable[[int], ZygoteExample], size: int, *, upright: bool) -> Callable[[int], ExampleBatch]:
    remembered = lru_cache(RECENT_FRAMES * 5 // 4)(example)

    def batch(step: int) -> ExampleBatch:
        generator, newest = np.random.default_rng(step), step * size // USES + size
        numbers = generator.integers(max(newest // 2, newest - RECENT_FRAMES), newest, size)
        return batch_of([remembered(int(number)) for number in numbers], generator, upright=upright)

    return batch
