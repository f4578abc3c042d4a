"""Simulated zygote movies and their true masks, for benchmarks and tests."""

import math
from collections.abc import Sequence
from dataclasses import replace

from morula.simulate.zygotes.anatomy import Pronucleus, cleaved, with_pronuclei
from morula.simulate.zygotes.random_stream import RandomStream, Stream
from morula.simulate.zygotes.rendering import SimulatedFrame, ZygoteScene, render
from morula.simulate.zygotes.scenes import EMBRYOSCOPE_PIXEL_UM, place_in_well
from morula.zygote.classes import ClassMask, Regions, paint
from morula.zygote.network.maps import NESTED

APPEARING, FADING, CLEAVING = 0.2, 0.75, 0.9
"""The events' times, as shares of a movie's length."""
GROWING, FIRST_SIZE = 0.2, 0.7
"""Pronuclei reach their full size and clarity in this share of a movie, from this share of both."""
IN_FOCUS_UM = 22.0
"""So far from the focal plane, a pronucleus has about a third of its clarity."""


def simulate_movie(
    seed: int,
    frames: int = 40,
    pronuclei: int = 2,
    pixel_um: float = EMBRYOSCOPE_PIXEL_UM,
    size: int = 500,
    *,
    heights_um: Sequence[float] = (0, 0, 0),
    focus_um: float = 0,
) -> list[SimulatedFrame]:
    """One embryo in one focal plane. Its pronuclei appear at their heights, grow and fade, and then it cleaves."""
    random = RandomStream(seed, Stream.MOVIE)
    zygote, well = place_in_well(random, size * pixel_um)
    grown = with_pronuclei(random, zygote, [random.uniform(0.6, 1) for _ in range(pronuclei)])
    divided, defocus = cleaved(random, zygote, 2), random.log_uniform(0.15, 0.6)
    in_focus = [math.exp(-(((height - focus_um) / IN_FOCUS_UM) ** 2)) for height in heights_um]
    movie = []
    for frame in range(frames):
        time = frame / frames
        embryo = divided if time >= CLEAVING else zygote
        if APPEARING <= time < FADING:
            growth = min(1, FIRST_SIZE + (1 - FIRST_SIZE) * (time - APPEARING) / GROWING)
            young = (
                Pronucleus(replace(one.ball, radius=one.ball.radius * growth), one.clarity * growth * share)
                for one, share in zip(grown.pronuclei, in_focus, strict=False)
            )
            embryo = replace(zygote, pronuclei=tuple(young))
        movie.append(render(ZygoteScene(seed, embryo, well, defocus, focus_um), size, pixel_um, frame))
    return movie


def true_mask(frame: SimulatedFrame) -> ClassMask:
    """A simulated frame's class mask, with its pronuclei in one class."""
    embryo, inside, cytoplasm, pronuclei = map(frame.mask, NESTED)
    return paint(Regions(embryo, inside, cytoplasm, (pronuclei,), ~frame.mask("clear")))
