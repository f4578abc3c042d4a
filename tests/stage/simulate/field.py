"""A field of eggs under a microscope: clumps, debris, larvae, uneven light, drift and lapses of focus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from tests.stage.simulate.egg import LENGTH_UM, Egg, Picture

LARVA_POINTS, LARVA_STEP_UM, LARVA_RADIUS_UM = 100, 2.0, 4.0
LARVA_PRESENT = 0.5
"""The share of frames in which a hatched larva is in the field."""
LAPSE_CHANCE, LAPSE_FRAMES, LAPSE_BLUR_UM = 0.01, (1, 8), (0.8, 2.0)
"""The focus is lost now and then."""
JITTER_UM = 0.3
"""How exactly the microscope's stage returns to a position."""
LIGHT_COUNTS, NOISE = 2000, 0.012


@dataclass(frozen=True)
class WormField:
    """Iterate over it for the frames, which are the same each time."""

    timelines: Sequence[Sequence[str]]
    """For each egg, the name of its stage in each frame."""
    frames: int
    seed: int = 0
    pixel_um: float = 0.65
    side_um: float = 240.0
    touching: float = 0.4
    """The share of eggs that lie against another."""
    drift_um: float = 8.0
    """Over the whole movie."""
    debris: int = 5

    @cached_property
    def centres(self) -> NDArray[np.int64]:
        """The eggs' y and x in the first frame, in pixels."""
        return np.array([centre for _, centre in self._placed()], int).reshape(-1, 2)

    def __iter__(self) -> Iterator[NDArray[np.uint16]]:
        random, side = np.random.default_rng([self.seed, 1]), round(self.side_um / self.pixel_um)
        eggs = [(egg, egg.frames(), centre) for egg, centre in self._placed()]
        y, x = np.mgrid[:side, :side] / side - random.uniform(0.2, 0.8, (2, 1, 1))
        light = (LIGHT_COUNTS * np.exp(-random.uniform(0.2, 1) * (y**2 + x**2))).astype(np.float32)
        dirt, heading = self._dirt(side, random), random.uniform(0, 2 * np.pi)
        focus_um, lapse, lapse_um = random.uniform(0.25, 0.6), 0, 0.0
        for t in range(self.frames):
            dark = dirt.copy()
            for egg, pictures, (row, column) in eggs:
                reach = egg.reach_px
                dark[row - reach : row + reach + 1, column - reach : column + reach + 1] += next(pictures)
            if larvae := sum(line[t] == "hatch" and random.random() < LARVA_PRESENT for line in self.timelines):
                dark += self._larvae(side, larvae, random)
            if (lapse := lapse - 1) <= 0 and random.random() < LAPSE_CHANCE:
                lapse, lapse_um = int(random.integers(*LAPSE_FRAMES)), random.uniform(*LAPSE_BLUR_UM)
            dark = ndimage.gaussian_filter(dark, (lapse_um if lapse > 0 else focus_um) / self.pixel_um, truncate=2.5)
            shift_um = self.drift_um * t / self.frames * np.array([np.sin(heading), np.cos(heading)])
            dark = _shifted(dark, (shift_um + random.normal(0, JITTER_UM, 2)) / self.pixel_um)
            lit = (
                light
                * random.normal(1, 0.02)
                * (np.exp(-dark) + NOISE * random.standard_normal(dark.shape, np.float32))
            )
            yield lit.clip(0).astype(np.uint16)

    def _placed(self) -> list[tuple[Egg, NDArray[np.int64]]]:
        random, placed = np.random.default_rng([self.seed, 0]), list[tuple[Egg, complex]]()
        margin = 0.65 * LENGTH_UM + self.drift_um
        for number, timeline in enumerate(self.timelines):
            egg = Egg(timeline[: self.frames], self.pixel_um, np.random.default_rng([self.seed, 2, number]))
            for _ in range(10_000):
                egg.angle = random.uniform(0, np.pi)
                place = complex(*random.uniform(margin, self.side_um - margin, 2))
                if placed and random.random() < self.touching:
                    (other, place), step = placed[random.integers(len(placed))], np.exp(2j * np.pi * random.random())
                    while _overlap(egg, place, other, next(at for each, at in placed if each is other)):
                        place += step
                inside = margin <= min(place.real, place.imag) and max(place.real, place.imag) <= self.side_um - margin
                if inside and not any(_overlap(egg, place, *each) for each in placed):
                    placed.append((egg, place))
                    break
            else:
                raise ValueError("The field is too small for its eggs.")
        return [(egg, np.rint(np.array([at.imag, at.real]) / self.pixel_um).astype(int)) for egg, at in placed]

    def _dirt(self, side: int, random: np.random.Generator) -> Picture:
        y, x = np.mgrid[:side, :side] * self.pixel_um
        dirt = np.zeros((side, side), np.float32)
        for row, column, radius, darkness in random.uniform(
            (0, 0, 1, 0.1), (self.side_um,) * 2 + (6, 0.6), (self.debris, 4)
        ):
            dirt += darkness * (np.hypot(y - row, x - column) < radius)
        return dirt

    def _larvae(self, side: int, count: int, random: np.random.Generator) -> Picture:
        """Five minutes are long enough for a larva to be anywhere."""
        spine = np.zeros((side, side), np.float32)
        for _ in range(count):
            heading = random.uniform(0, 6.3) + np.sin(np.linspace(0, 9, LARVA_POINTS) + random.uniform(0, 6.3))
            points = complex(*random.uniform(0, self.side_um, 2)) + np.cumsum(LARVA_STEP_UM * np.exp(1j * heading))
            rows, columns = (np.array([points.imag, points.real]) / self.pixel_um).astype(int)
            seen = (np.minimum(rows, columns) >= 0) & (np.maximum(rows, columns) < side)
            spine[rows[seen], columns[seen]] = 1
        width = round(2 * LARVA_RADIUS_UM / self.pixel_um)
        body: Picture = ndimage.uniform_filter(ndimage.maximum_filter(spine, width), max(width // 3, 1))
        return 0.25 * body


def _overlap(egg: Egg, place: complex, other: Egg, other_place: complex) -> bool:
    turn = np.linspace(0, 2 * np.pi, 48)
    rim = place + (egg.half_length * np.cos(turn) + 1j * egg.half_width * np.sin(turn)) * np.exp(1j * egg.angle)
    seen = (np.append(rim, place) - other_place) * np.exp(-1j * other.angle)
    return bool((np.hypot(seen.real / other.half_length, seen.imag / other.half_width) < 1).any())


def _shifted(picture: Picture, shift: NDArray[np.float64]) -> Picture:
    for axis, distance in enumerate(shift.tolist()):
        whole, part = divmod(distance, 1)
        picture = (1 - part) * np.roll(picture, int(whole), axis) + part * np.roll(picture, int(whole) + 1, axis)
    return picture
