"""Where an embryo's parts lie. The ranges are wider than those published for human zygotes."""

from dataclasses import dataclass, replace

from morula.simulate.zygotes.canvas import Ball
from morula.simulate.zygotes.random_stream import RandomStream

CYTOPLASM_RADIUS_UM = (47.0, 63.0)
ZONA_THICKNESS_UM = (10.0, 24.0)
SPACE_UM = (1.5, 16.0)
"""The mean width of the perivitelline space."""
PRONUCLEUS_RADIUS_UM = (9.5, 15.0)
YOUNG_PRONUCLEUS_RADIUS_UM = (5.5, 10.0)
STACKED_SHARE = 0.5
"""The share of first cleavages that leave one cell partly or wholly above the other."""
UNEQUAL_SHARE, LARGER_CELL = 0.3, 1.2
"""The share of cleavages that leave one cell larger, and the factor on its radius."""
OFF_CENTRE_SHARE = 0.3
"""The share of zygotes whose grown pronuclei may meet far from the middle."""
CENTRAL_REACH, OFF_CENTRE_REACH, YOUNG_REACH = 0.3, 0.6, 0.78
"""Pronuclei meet within this share of the cell's radius."""
PRONUCLEUS_LIMIT = 0.92
"""No part of a pronucleus lies beyond this share of the cell's radius."""
ODD_DISTANCE_SHARE = 0.25
"""The share of zygotes whose pronuclei do not abut: young ones are still apart, and grown ones overlap."""
ZONA_LIKENESS, ZONA_OFFSET = 0.8, 0.2
"""The zona's outer edge has the first share of its inner edge's waves, and is off centre by up to the second share of
its thickness."""


@dataclass(frozen=True)
class Pronucleus:
    """A pronucleus, whose `clarity` is 1 when it is fully formed and in focus, and falls towards 0 as it fades."""

    ball: Ball
    clarity: float


@dataclass(frozen=True)
class Anatomy:
    """An embryo at one moment."""

    outer: Ball
    inner: Ball
    cells: tuple[Ball, ...]
    pronuclei: tuple[Pronucleus, ...] = ()


def random_zygote(random: RandomStream, centre: complex) -> Anatomy:
    """One cell in its zona, with no pronuclei."""
    radius, space = random.uniform(*CYTOPLASM_RADIUS_UM), random.log_uniform(*SPACE_UM)
    thickness = random.uniform(*ZONA_THICKNESS_UM)
    inner = Ball.uneven(random, centre, radius + space, by=random.log_uniform(0.008, 0.055))
    ripples = Ball.uneven(random, centre, radius, by=0.012).waves
    waves = tuple(ZONA_LIKENESS * wave + ripple for wave, ripple in zip(inner.waves, ripples, strict=True))
    outer = Ball(centre + random.in_disc(ZONA_OFFSET * thickness), inner.radius + thickness, waves)
    own = Ball.uneven(random, centre, radius, by=random.log_uniform(0.005, 0.06), waves=6).waves
    following = random.uniform(0.3, 1)
    waves = tuple(wave + following * zona for wave, zona in zip(own, (*inner.waves, 0, 0), strict=True))
    return Anatomy(outer, inner, (Ball(centre + random.in_disc(space), radius, waves),))


def with_pronuclei(random: RandomStream, zygote: Anatomy, clarities: list[float], *, young: bool = False) -> Anatomy:
    """Grown pronuclei abut near the middle. Young ones are small, and meet anywhere, often just under the membrane."""
    cell = zygote.cells[0]
    radius = random.uniform(*(YOUNG_PRONUCLEUS_RADIUS_UM if young else PRONUCLEUS_RADIUS_UM))
    reach = YOUNG_REACH if young else OFF_CENTRE_REACH if random.happens(OFF_CENTRE_SHARE) else CENTRAL_REACH
    middle, heading = random.in_disc(cell.radius * reach), random.direction()
    apart_radii = random.uniform(0.75, 1.25 if young else 1.08)
    if random.happens(ODD_DISTANCE_SHARE):
        apart_radii = random.uniform(1.25, 2.4) if young else random.uniform(0.35, 0.75)
    pronuclei = []
    for number, clarity in enumerate(clarities):
        size = radius * random.uniform(0.78 if number else 0.95, 1.05)
        way = heading * (-1) ** (2 * number / len(clarities))
        crowding = 1.2 if len(clarities) > 2 else 1
        place = middle + way * radius * apart_radii * crowding
        place *= min(1, (PRONUCLEUS_LIMIT * cell.radius - size) / (abs(place) + 1e-6))
        pronuclei.append(Pronucleus(Ball.uneven(random, cell.centre + place, size, by=0.03, waves=2), clarity))
    return replace(zygote, pronuclei=tuple(pronuclei))


def cleaved(random: RandomStream, zygote: Anatomy, cells: int) -> Anatomy:
    """The same embryo as several cells, which overlap as seen from above."""
    room, heading, uneven = zygote.inner, random.direction(), random.happens(UNEQUAL_SHARE)
    stacked = cells == 2 and random.happens(STACKED_SHARE)
    daughters = []
    for number in range(cells):
        # The zona presses two cells together, so that they are wider across their axis than along it.
        swell = random.uniform(0.95, 1.17) if stacked else random.uniform(0.8, 1.08)
        radius = zygote.cells[0].radius * cells ** (-1 / 3) * swell
        if uneven and not stacked:
            radius *= random.uniform(0.65, 1) if number else LARGER_CELL
        way = heading * (-1) ** (2 * (number + random.normal(0.1)) / cells)
        squeeze = random.uniform(0.03, 0.22) * (0.3 if stacked else 1) if cells == 2 else 0
        reach = abs(room.edge(way) - room.centre) - radius * (1 - squeeze) - 1
        reach *= random.uniform(0.1, 0.7) if stacked else 1
        centre = room.centre + way * reach * min(1, random.uniform(0.7, 1.3))
        ball = Ball.uneven(random, centre, radius, by=random.log_uniform(0.02, 0.1))
        daughters.append(replace(ball, waves=(ball.waves[0] - squeeze * way.conjugate() ** 2, *ball.waves[1:])))
    return replace(zygote, cells=tuple(daughters), pronuclei=())
