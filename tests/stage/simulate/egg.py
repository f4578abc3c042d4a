"""One egg over time. Its shape changes smoothly, so the frames on both sides of a change of stage look alike."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter
from scipy.special import expit

Picture = NDArray[np.float32]

LENGTH_UM, WIDTH_UM = 52.0, 31.0
AGES = {"proliferation": 0, "bean": 1, "comma": 2, "fold": 3}
"""An embryo's age runs from this number to the next during a stage."""
TYPICAL_FRAMES = {"proliferation": 70, "bean": 15, "comma": 2, "fold": 90}
CLEFT = ((0.9, 1.0, 2.0, 3.0, 3.1), (0.0, 0.12, 0.75, 1.0, 1.5))
"""By age, how deep the ventral cleft is, in half-widths of the egg."""
WRIGGLING_AGE = 3.12
DECAY_FRAMES = (3.0, 15.0)
"""How long a death takes to show fully."""
REST_CHANCE, REST_FRAMES = 0.015, (3, 12)
"""A folded embryo lies still now and then."""


class Egg:
    """An egg of random size, contrast and roll."""

    def __init__(self, timeline: Sequence[str], pixel_um: float, random: np.random.Generator) -> None:
        self.timeline, self.random, self.pixel_um = timeline, random, pixel_um
        self.half_length, self.half_width = np.array([LENGTH_UM, WIDTH_UM]) / 2 * random.uniform(0.92, 1.08, 2)
        self.reach_px = int(0.62 * LENGTH_UM / pixel_um)
        self.angle = 0.0

    def frames(self) -> Iterator[Picture]:
        """How much darker than its surroundings each pixel is, as a share."""
        random = self.random
        y, x = np.mgrid[-self.reach_px : self.reach_px + 1, -self.reach_px : self.reach_px + 1] * self.pixel_um
        turned = (x + 1j * y) * np.exp(-1j * self.angle)
        along = (turned.real / self.half_length * random.choice([-1, 1])).astype(np.float32)
        across = (turned.imag / self.half_width * random.choice([-1, 1])).astype(np.float32)
        radius = np.hypot(along, across)
        shell = np.exp(-(((radius - 1) / 0.055) ** 2))
        contrast, side_view, decay_frames = (
            random.uniform(0.7, 1.3),
            random.uniform(0.45, 1),
            random.uniform(*DECAY_FRAMES),
        )
        grains, cells, vacuoles = self._noise(0.6), self._noise(2.5), np.maximum(self._noise(2.2) - 0.6, 0)
        coils, dead_for, resting = self._coils(along, across), 0, 0
        left_behind = random.uniform(0.1, 0.6)
        for stage, age in zip(self.timeline, self._ages(), strict=True):
            if stage == "hatch":
                yield (0.2 * contrast * left_behind * shell).astype(np.float32)
                continue
            dead_for += stage == "death"
            decay = min(1.0, dead_for / decay_frames) if self.timeline[0] != "death" else 1.0
            wriggles = stage == "fold" and age > WRIGGLING_AGE
            resting = int(random.integers(*REST_FRAMES)) if wriggles and random.random() < REST_CHANCE else resting - 1
            moving = wriggles and resting <= 0
            coils = self._coils(along, across) if moving else coils
            # Granules jiggle in a dead embryo too.
            grains = _renewed(grains, self._noise(0.6), 0.9 if moving else 0.25 if stage == "unfertilized" else 0.45)
            if stage in AGES and resting <= 0:
                cells = _renewed(cells, self._noise(np.interp(age, (0, 1), (3.2, 1.1))), 0.4)
            body = expit((0.93 - 0.1 * decay - radius) * 30)
            if stage == "unfertilized":
                texture = 0.05 * grains - 0.1 * np.exp(-((along**2 * 3 + across**2) / 0.08)) + 0.015 * cells
            else:
                body = body * (
                    1 - (1 - 0.5 * decay) * (coils if age > WRIGGLING_AGE else side_view * _cleft(along, across, age))
                )
                texture = 0.045 * grains + 0.04 * (1 - 0.5 * decay) * cells - 0.12 * decay * vacuoles
            yield (contrast * (0.2 * shell + body * (0.16 + texture))).astype(np.float32)

    def _ages(self) -> list[float]:
        """A stage that the movie does not show from start to end goes at its typical pace. Death stops the clock."""
        ages, timeline = [], list(self.timeline)
        age = self.random.uniform(0.2, 1)
        for t, stage in enumerate(timeline):
            if stage in AGES:
                first, count = timeline.index(stage), timeline.count(stage)
                finished = first + count < len(timeline) and timeline[first + count] != "death"
                span = count if finished and first else max(count, TYPICAL_FRAMES[stage])
                age = AGES[stage] + (t - first + 0.5 + (span - count if finished else 0)) / span
            ages.append(age)
        return ages

    def _noise(self, scale_um: float) -> Picture:
        white = self.random.standard_normal((2 * self.reach_px + 1,) * 2, np.float32)
        smooth: Picture = gaussian_filter(white, scale_um / self.pixel_um, mode="wrap", truncate=2.5)
        return np.asarray(smooth / smooth.std(), np.float32)

    def _coils(self, along: Picture, across: Picture) -> Picture:
        """The bright gaps between the loops of a folded body."""
        slant, bend, phase, shift = self.random.uniform((-0.7, 0.1, 0, -0.3), (0.7, 0.4, 6.3, 0.3)).tolist()
        line = across - slant * along - bend * np.sin(3 * along + phase) - shift
        gaps: Picture = np.exp(-(((np.abs(line) - 0.3) / 0.1) ** 2)) * expit(12 * (0.6 - along * np.sign(line)))
        return gaps


def _cleft(along: Picture, across: Picture, age: float) -> Picture:
    """A shallow dent at the bean stage, which deepens, narrows and leans over as the tail comes round."""
    depth = float(np.interp(age, *CLEFT))
    lean, width = np.interp(age, (1.5, 3.1), (0, 0.6)), np.interp(age, (1, 3.1), (0.4, 0.12))
    edge = 1 - depth * np.exp(-(((along - 0.15 + lean * (1 - across)) / width) ** 2))
    return np.asarray(expit((across - edge) * 20), np.float32)


def _renewed(old: Picture, new: Picture, share: float) -> Picture:
    renewed: Picture = (1 - share) ** 0.5 * old + share**0.5 * new
    return renewed
