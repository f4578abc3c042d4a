"""Random frames for training, and movies from before the pronuclei appear until after the first cleavage."""

from collections.abc import Sequence
from dataclasses import replace

from morula.simulate.zygotes.anatomy import Anatomy, Pronucleus, cleaved, random_zygote, with_pronuclei
from morula.simulate.zygotes.canvas import Ball
from morula.simulate.zygotes.chance import Chance
from morula.simulate.zygotes.rendering import BLURRED_UM, Rendering, Scene, render
from morula.simulate.zygotes.well import RADIUS_UM

EMBRYOSCOPE_PIXEL_UM = 0.572
PRONUCLEUS_COUNTS = (0, 0, 0, 0, 1, 2, 2, 2, 2, 2, 2, 2, 3)
CELL_COUNTS = (2, 2, 2, 2, 2, 3, 3, 4)
EMPTY_SHARE, CLEAVED_SHARE, BLURRED_SHARE, NO_WELL_SHARE = 0.03, 0.28, 0.04, 0.08
OFF_EQUATOR_SHARE = 0.3
FAINT_SHARE, YOUNG_SHARE = 0.4, 0.25
"""Of the frames with pronuclei."""
APPEARING, FADING, CLEAVING = 0.2, 0.75, 0.9
"""As shares of a movie's length."""
GROWING = 0.2
"""The share of a movie in which pronuclei reach their full size and clarity."""


def simulate_frame(
    seed: int, size: int = 500, pixel_um: float = EMBRYOSCOPE_PIXEL_UM, cleaved_share: float = CLEAVED_SHARE
) -> Rendering:
    """Any scene, hard ones too: faint pronuclei, cleaved embryos, blurred frames and empty wells."""
    chance = Chance(seed, 20)
    embryo, well = _placed(chance, size * pixel_um)
    if chance.happens(cleaved_share):
        embryo = cleaved(chance, embryo, CELL_COUNTS[chance.count(0, len(CELL_COUNTS) - 1)])
    else:
        count = PRONUCLEUS_COUNTS[chance.count(0, len(PRONUCLEUS_COUNTS) - 1)]
        low, high = (0.2, 0.55) if chance.happens(FAINT_SHARE) else (0.5, 1.0)
        clarities = [chance.between(low, high) for _ in range(count)]
        embryo = with_pronuclei(chance, embryo, clarities, young=chance.happens(YOUNG_SHARE))
    defocus = chance.scale(0.15, 0.6) if chance.happens(0.8) else chance.scale(0.6, 1.5)
    if chance.happens(BLURRED_SHARE):
        defocus = BLURRED_UM * chance.scale(1.1, 3)
    empty, no_well = chance.happens(EMPTY_SHARE), chance.happens(NO_WELL_SHARE)
    focus = chance.between(-45, 45) if chance.happens(OFF_EQUATOR_SHARE) else 0.0
    # One frame cannot be asked for pronuclei that it does not show.
    embryo = replace(embryo, pronuclei=tuple(replace(one, height_um=focus) for one in embryo.pronuclei))
    return render(Scene(seed, None if empty else embryo, None if no_well else well, defocus, focus), size, pixel_um)


def simulate_movie(
    seed: int,
    frames: int = 40,
    pronuclei: int = 2,
    pixel_um: float = EMBRYOSCOPE_PIXEL_UM,
    size: int = 500,
    *,
    heights_um: Sequence[float] = (0, 0, 0),
    focus_um: float = 0,
) -> list[Rendering]:
    """One embryo in one focal plane. Its pronuclei appear at their heights, grow and fade, and then it cleaves."""
    chance = Chance(seed, 21)
    zygote, well = _placed(chance, size * pixel_um)
    grown = with_pronuclei(chance, zygote, [chance.between(0.6, 1) for _ in range(pronuclei)])
    divided, defocus = cleaved(chance, zygote, 2), chance.scale(0.15, 0.6)
    movie = []
    for frame in range(frames):
        time = frame / frames
        embryo = divided if time >= CLEAVING else zygote
        if APPEARING <= time < FADING:
            growth = min(1, 0.7 + 0.3 * (time - APPEARING) / GROWING)
            young = (
                Pronucleus(replace(one.ball, radius=one.ball.radius * growth), one.clarity * growth, height)
                for one, height in zip(grown.pronuclei, heights_um, strict=False)
            )
            embryo = replace(zygote, pronuclei=tuple(young))
        movie.append(render(Scene(seed, embryo, well, defocus, focus_um), size, pixel_um, frame))
    return movie


def _placed(chance: Chance, field_um: float) -> tuple[Anatomy, Ball]:
    """An embryo and its well. Most embryos roll to the rim. A field smaller than the well follows the embryo."""
    radius = chance.between(*RADIUS_UM)
    play = radius - 80 + chance.between(-8, 8)
    offset = chance.heading() * play * (chance.between(0.75, 1) if chance.happens(0.6) else chance.between(0, 0.75))
    centre = offset + chance.within(12)
    room = max(field_um / 2 - 75, field_um / 10 - 4)
    centre *= min(1, room * chance.between(0.7, 1) / abs(centre))
    return random_zygote(chance, centre), Ball(centre - offset, radius)
