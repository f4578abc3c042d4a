"""One cell's life: how long it lasts, and how its chromatin looks at each age."""

from dataclasses import dataclass

import numpy as np

from morula.arrays import AnyFloats

# By generation: 3 is the 8-cell stage. Later generations keep the last value.
CYCLE_HOURS = (20.0, 20.0, 12.0, 11.0, 9.9, 12.8, 14.0, 16.0)
CYCLE_SD_HOURS = (0.8, 0.8, 0.8, 0.8, 0.7, 1.4, 2.0, 2.5)
FULL_VOLUME_UM3 = (4200.0, 3600.0, 2800.0, 2150.0, 1700.0, 1550.0, 850.0, 620.0)
"""The volume of the nucleus just before mitosis."""
INNER_CYCLE_RATIO, INNER_VOLUME_RATIO = 1.13, 0.85
"""An inner cell's cycle and volume, as multiples of an outer cell's."""

# Standard deviations of logarithms, from cell to cell.
VOLUME_SD = 0.09
PROPORTION_SD = 0.09
SIGNAL_SD = 0.15
FOUNDER_BRIGHTNESS_SD = 0.15
INHERITED_BRIGHTNESS_SD = 0.06

PROPHASE_MINUTES = 20.0
METAPHASE_MINUTES = 35.0
DECONDENSING_MINUTES = 25.0
# As shares of the full volume.
PLATE_VOLUME = 0.36
ANAPHASE_VOLUME = 0.24
EARLY_VOLUME = 0.6
PLATE_ASPECT = 0.42
"""A metaphase plate's thickness over its width."""

SIGNAL_HOURS = 6.0
"""How long the second channel's reporter, which marks outer cells as Cdx2 does, takes to follow a change of fate."""
SIGNAL_LEVELS = {"undecided": 0.3, "TE": 1.0, "ICM": 0.1}


@dataclass(eq=False)
class Cell:
    """One simulated cell. Times are minutes. Vectors are in the embryo's own axes."""

    number: int
    generation: int
    fate: str
    birth: float
    division: float
    full_volume: float
    brightness: float
    proportions: AnyFloats
    axis: AnyFloats
    """A unit vector along the spindle in mitosis; otherwise the nucleus's first axis."""
    first_signal: float
    signal_level: float

    def condensed(self, now: float) -> float:
        """How condensed the chromatin is, from 0 in interphase to 1 in metaphase and anaphase."""
        entering = (now - self.division + METAPHASE_MINUTES + PROPHASE_MINUTES) / PROPHASE_MINUTES
        return float(max(min(entering, 1.0), np.exp(-(((now - self.birth) / DECONDENSING_MINUTES) ** 2))))

    def volume(self, now: float) -> float:
        """The nucleus swells quickly after mitosis, then grows linearly."""
        progress = (now - self.birth) / (self.division - self.birth)
        interphase = EARLY_VOLUME + (1 - EARLY_VOLUME) * progress
        mitotic = PLATE_VOLUME if progress > 0.5 else ANAPHASE_VOLUME
        return self.full_volume * (interphase + self.condensed(now) * (mitotic - interphase))

    def radii(self, now: float, aspect: float) -> AnyFloats:
        """`aspect` is the thickness over the width that the tissue presses an interphase nucleus to."""
        condensed = self.condensed(now)
        radii = self.proportions ** (1 - condensed / 2) * (aspect + condensed * (PLATE_ASPECT - aspect), 1, 1)
        return np.asarray(radii * np.cbrt(self.volume(now) / (4 / 3 * np.pi * radii.prod())))

    def signal(self, now: float) -> float:
        """The second channel's concentration in the nucleus."""
        left = np.exp(-(now - self.birth) / (60 * SIGNAL_HOURS))
        return float(self.signal_level + left * (self.first_signal - self.signal_level))


def new_cell(
    number: int,
    generation: int,
    fate: str,
    birth: float,
    axis: AnyFloats,
    mother: Cell | None,
    rng: np.random.Generator,
) -> Cell:
    """Draw a cell's cycle, size and brightness."""
    row, inner = min(generation, len(CYCLE_HOURS) - 1), fate == "ICM"
    hours = CYCLE_HOURS[row] * (INNER_CYCLE_RATIO if inner else 1) + CYCLE_SD_HOURS[row] * rng.normal()
    volume = FULL_VOLUME_UM3[row] * (INNER_VOLUME_RATIO if inner else 1) * rng.lognormal(0, VOLUME_SD)
    return Cell(
        number=number,
        generation=generation,
        fate=fate,
        birth=birth,
        division=birth + 60 * max(hours, CYCLE_HOURS[row] / 2),
        full_volume=volume,
        brightness=(
            mother.brightness * rng.lognormal(0, INHERITED_BRIGHTNESS_SD)
            if mother
            else rng.lognormal(0, FOUNDER_BRIGHTNESS_SD)
        ),
        proportions=rng.lognormal(0, PROPORTION_SD, 3),
        axis=axis,
        first_signal=mother.signal(birth) if mother else SIGNAL_LEVELS[fate],
        signal_level=SIGNAL_LEVELS[fate] * rng.lognormal(0, SIGNAL_SD),
    )
