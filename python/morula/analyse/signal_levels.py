"""One embryo's levels of one signal, made fit to be compared between its cells."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from morula.analyse.bimodality import CLEAR_VALLEY, dim_and_bright, split_modes
from morula.analyse.embryo import MeasuredEmbryo

PAPER_GENERATION = 5
"""The generation in which the paper classes cells: the 32-cell stage."""
LEAST_CONTRAST = 0.05
"""The least signal, as a share of the background. A field is even only to a few percent, and any cell glows a
little."""
LEAST_FOLD = 1.5
"""The least factor from negative to positive cells, above a known background. Fading across an embryo does less."""


@dataclass(frozen=True, eq=False)
class SignalLevels:
    """One signal's level in each cell. The properties are of the cohort: the cells of one generation."""

    cells: pd.DataFrame
    values: "pd.Series[float]"
    """The levels by track, for the cells that were measured and not excluded."""
    background: float | None
    """The background in counts, where the values are above it."""
    generation: int

    @classmethod
    def of(cls, embryo: MeasuredEmbryo, cells: pd.DataFrame, signal: str, column: str) -> Self:
        """An embryo's levels, with the cohort at the 32-cell stage if half of it is there, and else at the fullest."""
        nuclei, net = embryo.nuclei, column == f"{signal}_net"
        values = (nuclei[column] / (_fading(embryo) if net else 1)).groupby(nuclei["track"]).mean()
        values = values[np.isfinite(values) & ~cells["excluded"]]
        counts = cells["generation"][values.index].value_counts()
        as_in_paper = embryo.has_stages and counts.get(PAPER_GENERATION, 0) >= 2**PAPER_GENERATION / 2
        background = float((nuclei[f"{signal}_mean"] - nuclei[column]).median()) if net else None
        return cls(cells, values, background, PAPER_GENERATION if as_in_paper or counts.empty else int(counts.index[0]))

    def at(self, generation: int) -> Self:
        """The same levels, with another cohort."""
        return replace(self, generation=generation)

    @cached_property
    def cohort(self) -> "pd.Series[float]":
        """The levels of the cohort's cells."""
        return self.values[self.cells["generation"][self.values.index] == self.generation]

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The usual level of its dim cells, and of its bright ones."""
        return dim_and_bright(np.asarray(self.cohort, np.float64))

    @property
    def is_lit(self) -> bool:
        """Whether its bright cells differ from the background."""
        return self.ends[1] > LEAST_CONTRAST * max(self.background or 0, 0)

    @cached_property
    def has_two_modes(self) -> bool:
        """Clearly, and without the help of other embryos."""
        return split_modes(np.asarray(self.cohort, np.float64), CLEAR_VALLEY)[1] is not None

    def has_both_kinds(self, threshold: float) -> bool:
        """Whether its dim cells really differ from its bright ones, and are below this share of them."""
        dim, bright = self.ends
        fold = 1 + LEAST_CONTRAST if self.background is None else LEAST_FOLD
        return self.is_lit and bright >= fold * dim and dim < threshold * bright


def _fading(embryo: MeasuredEmbryo) -> "pd.Series[float] | float":
    """For each nucleus, the light that its depth in the stack leaves, as the histone's trend shows; 1 in the middle."""
    if not embryo.has("histone_net", "z_um"):
        return 1.0
    nuclei = embryo.nuclei
    seen = pd.DataFrame({"z": nuclei["z_um"], "light": np.log(nuclei["histone_net"].where(nuclei["histone_net"] > 0))})
    seen = seen.dropna() - seen.dropna().groupby(nuclei["t"]).transform("mean")
    slope = (seen["z"] * seen["light"]).sum() / ((seen["z"] ** 2).sum() or 1)
    return pd.Series(np.exp(slope * seen["z"])).reindex(nuclei.index, fill_value=1.0)
