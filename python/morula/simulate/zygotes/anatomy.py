"""Where an embryo's parts lie. The ranges are wider than those published for human zygotes."""

import math
from dataclasses import dataclass, replace

from morula.simulate.zygotes.canvas import Ball
from morula.simulate.zygotes.chance import Chance

CYTOPLASM_RADIUS_UM = (47.0, 63.0)
ZONA_THICKNESS_UM = (10.0, 24.0)
SPACE_UM = (1.5, 16.0)
"""The mean width of the perivitelline space."""
PRONUCLEUS_RADIUS_UM = (9.5, 15.0)
YOUNG_PRONUCLEUS_RADIUS_UM = (5.5, 10.0)
IN_FOCUS_UM = 22.0
"""So far from the focal plane, a pronucleus has about a third of its clarity."""
STACKED_SHARE = 0.5
"""Of first cleavages: those that leave one cell partly or wholly above the other."""


@dataclass(frozen=True)
class Pronucleus:
    """`clarity` is 1 when it is fully formed, and falls towards 0 as it fades."""

    ball: Ball
    clarity: float
    height_um: float = 0.0
    """Above the cell's equator."""

    def seen_at(self, focus_um: float) -> "Pronucleus":
        """It is fainter the further it lies from the focal plane."""
        return replace(self, clarity=self.clarity * math.exp(-(((self.height_um - focus_um) / IN_FOCUS_UM) ** 2)))


@dataclass(frozen=True)
class Anatomy:
    """An embryo at one moment."""

    outer: Ball
    inner: Ball
    cells: tuple[Ball, ...]
    pronuclei: tuple[Pronucleus, ...] = ()


def random_zygote(chance: Chance, centre: complex) -> Anatomy:
    """One cell in its zona, with no pronuclei."""
    radius, space = chance.between(*CYTOPLASM_RADIUS_UM), chance.scale(*SPACE_UM)
    thickness = chance.between(*ZONA_THICKNESS_UM)
    inner = Ball.uneven(chance, centre, radius + space, chance.scale(0.008, 0.055))
    ripples = Ball.uneven(chance, centre, radius, 0.012).waves
    waves = tuple(0.8 * wave + ripple for wave, ripple in zip(inner.waves, ripples, strict=True))
    outer = Ball(centre + chance.within(0.2 * thickness), inner.radius + thickness, waves)
    own = Ball.uneven(chance, centre, radius, chance.scale(0.005, 0.06), 6).waves
    following = chance.between(0.3, 1)
    waves = tuple(wave + following * zona for wave, zona in zip(own, (*inner.waves, 0, 0), strict=True))
    return Anatomy(outer, inner, (Ball(centre + chance.within(space), radius, waves),))


def with_pronuclei(chance: Chance, zygote: Anatomy, clarities: list[float], *, young: bool = False) -> Anatomy:
    """Grown pronuclei abut, and overlap as seen from above; young ones are small and may be far apart."""
    cell = zygote.cells[0]
    radius = chance.between(*(YOUNG_PRONUCLEUS_RADIUS_UM if young else PRONUCLEUS_RADIUS_UM))
    astray = chance.happens(0.7 if young else 0.3)
    middle, heading = chance.within(cell.radius * (0.6 if astray else 0.3)), chance.heading()
    apart = chance.between(0.9, 2.4) if young else chance.between(0.75, 1.08)
    if not young and chance.happens(0.25):
        apart = chance.between(0.35, 0.75)
    pronuclei = []
    for number, clarity in enumerate(clarities):
        size = radius * chance.between(0.78 if number else 0.95, 1.05)
        way = heading * (-1) ** (2 * number / len(clarities))
        place = middle + way * radius * apart * (1.2 if len(clarities) > 2 else 1)
        place *= min(1, (0.88 * cell.radius - size) / (abs(place) + 1e-6))
        pronuclei.append(Pronucleus(Ball.uneven(chance, cell.centre + place, size, 0.03, 2), clarity))
    return replace(zygote, pronuclei=tuple(pronuclei))


def cleaved(chance: Chance, zygote: Anatomy, cells: int) -> Anatomy:
    """The same embryo as several cells, which overlap as seen from above."""
    room, heading, uneven = zygote.inner, chance.heading(), chance.happens(0.3)
    stacked = cells == 2 and chance.happens(STACKED_SHARE)
    daughters = []
    for number in range(cells):
        # The zona presses two cells together, so that they are wider across their axis than along it.
        swell = chance.between(0.95, 1.17) if stacked else chance.between(0.8, 1.08)
        radius = zygote.cells[0].radius * cells ** (-1 / 3) * swell
        if uneven and not stacked:
            radius *= chance.between(0.65, 1) if number else 1.2
        way = heading * (-1) ** (2 * (number + chance.around(0.1)) / cells)
        squeeze = chance.between(0.03, 0.22) * (0.3 if stacked else 1) if cells == 2 else 0
        reach = abs(room.edge(way) - room.centre) - radius * (1 - squeeze) - 1
        reach *= chance.between(0.1, 0.7) if stacked else 1
        ball = Ball.uneven(
            chance, room.centre + way * reach * min(1, chance.between(0.7, 1.3)), radius, chance.scale(0.02, 0.1)
        )
        daughters.append(replace(ball, waves=(ball.waves[0] - squeeze * way.conjugate() ** 2, *ball.waves[1:])))
    return replace(zygote, cells=tuple(daughters), pronuclei=())
