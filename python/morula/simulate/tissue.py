"""Cells that jostle, divide, take sides and open a cavity, in the embryo's own axes."""

import numpy as np
from scipy.spatial.distance import cdist

from morula.arrays import AnyFloats
from morula.simulate.cell import METAPHASE_MINUTES, PROPHASE_MINUTES, Cell, new_cell

STEP_MINUTES = 5.0
"""The longest step that keeps the forces stable."""
MORULA_SHELL_UM = 27.0
"""The distance from the embryo's centre to its outer nuclei."""
BLASTOCYST_SHELL_UM = 54.0
CAVITY_CELLS = 30
"""The cavity opens at this count."""
CAVITY_HOURS = 16.0
"""The time constant with which the cavity nears its full size."""
INNER_DEPTH_UM = 11.0
"""How far inner nuclei keep below the outer ones."""
SPACING_AT_8_CELLS_UM = 27.0
SPACING_EXPONENT = -0.27
"""The spacing falls as this power of the number of cells."""
STRETCH_EXPONENT = 0.7
"""The spacing of outer cells grows as this power of the shell's radius."""
SOLID_VOLUME = 0.85
NUCLEAR_GAP_UM = 0.8
"""Nuclei push each other as balls of `SOLID_VOLUME` times their full volume, and keep this gap."""
ROUND_ASPECT, FLATTEST_ASPECT = 0.88, 0.5
"""Thickness over width of an interphase nucleus: as a rule, and in the trophectoderm of a full blastocyst."""
POLE_SHIFT = 1.3
"""The inner cells' centre moves this many micrometres towards the pole for each that the shell grows."""
SETTLING_STEPS = 40
"""The first cells are moved so many times before the clock starts."""

# Each is the share of a misfit that is made good in a minute.
CELL_STIFFNESS = 0.012
NUCLEUS_STIFFNESS = 0.09
SHELL_STIFFNESS = 0.02
INNER_COHESION = 0.004
TURNING_RATE = 0.02

WANDER_UM_PER_MINUTE = 0.075
WANDER_SPACING_UM = 18
"""Cells wander at that speed where they are this far apart, and in proportion elsewhere."""
WANDER_MINUTES = 25.0
"""The time over which a cell keeps its velocity."""
FIRST_WAVE_HOURS = (3.5, 0.9)
"""When the first cells divide: mean and standard deviation."""
INWARD_DIVISIONS = {3: 0.4, 4: 0.33}
"""By the mother's generation, the share of outer cells that put one daughter inside."""
RADIAL_SPINDLE_SCATTER, TANGENTIAL_SPINDLE_SCATTER = 0.5, 0.2
"""The length of the random vector that is added to a spindle's unit vector."""
INWARD_COSINE = 0.65
"""A daughter goes inside if the cosine between the spindle and the surface's normal is above this."""
DAUGHTER_SEPARATION, SEPARATION_SD = 0.85, 0.15
"""Two daughters start this many times the cells' spacing apart, with this standard deviation of its logarithm."""


class Tissue:
    """Row i of `positions` (micrometres) is the nucleus of `cells[i]`."""

    def __init__(self, count: int, rng: np.random.Generator) -> None:
        self.rng = rng
        self.now = 0.0
        self.cavity = 0.0
        """The cavity's size, from 0 in the morula towards 1 in the expanded blastocyst."""
        self.pole = unit(rng.normal(size=3))
        """Where the inner cell mass gathers."""
        self.mothers: dict[int, int] = {}
        self.cells = [self._founder(number, round(np.log2(count))) for number in range(1, count + 1)]
        self.positions = unit(rng.normal(size=(count, 3))) * self.shell
        self.velocities = np.zeros((count, 3))
        for _ in range(SETTLING_STEPS):
            self._move(STEP_MINUTES)

    @property
    def shell(self) -> float:
        """The distance from the centre to the outer nuclei, in micrometres."""
        return MORULA_SHELL_UM + self.cavity * (BLASTOCYST_SHELL_UM - MORULA_SHELL_UM)

    @property
    def spacing(self) -> float:
        """The distance that neighbouring cells keep between their nuclei, in micrometres."""
        return float(SPACING_AT_8_CELLS_UM * (len(self.cells) / 8) ** SPACING_EXPONENT)

    def aspect(self, cell: Cell) -> float:
        """Thickness over width of an interphase nucleus: the cavity stretches the trophectoderm flat."""
        return ROUND_ASPECT + (FLATTEST_ASPECT - ROUND_ASPECT) * (self.cavity if cell.fate == "TE" else 0)

    def advance(self, minutes: float) -> None:
        """Let time pass."""
        steps = int(np.ceil(minutes / STEP_MINUTES))
        for _ in range(steps):
            self.now += minutes / steps
            if len(self.cells) >= CAVITY_CELLS:
                self.cavity += (1 - self.cavity) * minutes / steps / (60 * CAVITY_HOURS)
            for row in [row for row, cell in enumerate(self.cells) if cell.division <= self.now]:
                self._divide(row)
            self._move(minutes / steps)
            self._turn(minutes / steps)

    def _founder(self, number: int, generation: int) -> Cell:
        cell = new_cell(number, generation, "undecided", 0.0, unit(self.rng.normal(size=3)), None, self.rng)
        mean, sd = FIRST_WAVE_HOURS
        division = 60 * (mean + sd * float(np.clip(self.rng.normal(), -2, 2)))
        cell.birth, cell.division = division - cell.division, division
        return cell

    def _move(self, minutes: float) -> None:
        inner = np.array([cell.fate == "ICM" for cell in self.cells])
        sizes = np.cbrt(np.array([cell.full_volume for cell in self.cells]) * SOLID_VOLUME / (4 / 3 * np.pi))
        distances = np.maximum(cdist(self.positions, self.positions), 1e-6)
        stretch = np.where(inner, 1, (self.shell / MORULA_SHELL_UM) ** STRETCH_EXPONENT)
        push = CELL_STIFFNESS * np.maximum(self.spacing * np.minimum.outer(stretch, stretch) - distances, 0)
        push += NUCLEUS_STIFFNESS * np.maximum(np.add.outer(sizes, sizes) + NUCLEAR_GAP_UM - distances, 0)
        push /= distances
        np.fill_diagonal(push, 0)
        drift = push.sum(axis=1)[:, None] * self.positions - push @ self.positions

        radius = np.linalg.norm(self.positions, axis=1)
        misfit = np.where(inner, np.minimum(self.shell - INNER_DEPTH_UM - radius, 0), self.shell - radius)
        drift += SHELL_STIFFNESS * (1 + 2 * self.cavity) * misfit[:, None] * unit(self.positions)
        inner_centre = self.pole * (self.shell - MORULA_SHELL_UM) * POLE_SHIFT
        drift[inner] += INNER_COHESION * (inner_centre - self.positions[inner])

        kept = np.exp(-minutes / WANDER_MINUTES)
        kicks = self.rng.normal(0, WANDER_UM_PER_MINUTE * np.sqrt(1 - kept**2), self.positions.shape)
        self.velocities = kept * self.velocities + kicks
        self.positions = self.positions + minutes * (drift + self.velocities * self.spacing / WANDER_SPACING_UM)

    def _turn(self, minutes: float) -> None:
        """Outer nuclei settle flat on the surface; a cell that enters mitosis sets its spindle, and keeps it."""
        normals = unit(self.positions)
        axes = np.array([cell.axis for cell in self.cells])
        side = np.sign((axes * normals).sum(axis=1, keepdims=True))
        settled = unit(axes + TURNING_RATE * minutes * side * normals)
        for cell, normal, axis in zip(self.cells, normals, settled, strict=True):
            since_prophase = self.now - cell.division + METAPHASE_MINUTES + PROPHASE_MINUTES
            if 0 < since_prophase <= minutes:
                cell.axis = self._spindle(cell, normal)
            elif since_prophase <= 0 and cell.fate == "TE" and self.now - cell.birth > PROPHASE_MINUTES:
                cell.axis = axis

    def _spindle(self, cell: Cell, normal: AnyFloats) -> AnyFloats:
        random = unit(self.rng.normal(size=3))
        if cell.fate == "ICM":
            return random
        if self.rng.random() < INWARD_DIVISIONS.get(cell.generation, 0):
            return unit(normal + RADIAL_SPINDLE_SCATTER * random)
        return unit(unit(np.cross(normal, random)) + TANGENTIAL_SPINDLE_SCATTER * random)

    def _divide(self, row: int) -> None:
        mother, place = self.cells[row], self.positions[row].copy()
        inward = mother.generation in INWARD_DIVISIONS and mother.axis @ unit(place) > INWARD_COSINE
        outer = "TE" if mother.generation >= min(INWARD_DIVISIONS) else "undecided"
        fates = ["ICM", "ICM"] if mother.fate == "ICM" else [outer, "ICM" if inward else outer]
        last = max(cell.number for cell in self.cells)
        first, second = (
            new_cell(last + order, mother.generation + 1, fate, mother.division, mother.axis, mother, self.rng)
            for order, fate in enumerate(fates, start=1)
        )
        self.mothers |= {first.number: mother.number, second.number: mother.number}
        half = mother.axis * self.spacing * DAUGHTER_SEPARATION * self.rng.lognormal(0, SEPARATION_SD) / 2
        self.cells[row], self.positions[row] = first, place + half
        self.cells.append(second)
        self.positions = np.vstack([self.positions, place - half])
        self.velocities = np.vstack([self.velocities, self.velocities[row]])


def unit(vectors: AnyFloats) -> AnyFloats:
    """Vectors along the last axis, scaled to length 1."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))
