"""Antibody stains of the fixed embryo: which nuclei are positive, and what fate that tells."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from morula.analyse.bimodality import CLEAR_VALLEY, LEAST_SHARE_IN_MODE, split_modes
from morula.analyse.embryo import ICM, TE, MeasuredEmbryo
from morula.analyse.inheritance import carried_back
from morula.analyse.signals import NEGATIVE, POSITIVE, Split
from morula.arrays import Floats
from morula.words import listed

STAIN_ICM = "stain_icm_probability"
"""The column of nuclei that has what the stains say of their fate."""
Marks = tuple[str | None, str | None]
"""The fate of a stain's positive cells, and of its negative ones, where they tell any."""
MARKERS: dict[str, Marks] = {
    "cdx2": (TE, ICM),
    "gata3": (TE, ICM),
    "sox2": (ICM, None),
    "sox17": (ICM, None),
    "gata4": (ICM, None),
}
"""The ICM's markers each leave out a part of it. Nanog, Gata6 and Oct4 tell no fate, as the early TE has them too."""
LEAST_FOLD = 2.0
"""The least factor from negative to positive nuclei. Antibodies reach them less evenly than a reporter does."""
RARE_FOLD = 4.0
"""The least factor where under a tenth are positive, as in the epiblast. One mode's tail does not reach so far."""
SURE_ODDS = 5.0
"""The largest log odds of one stain in one nucleus: a dividing cell loses its stain, and debris has any."""
TELLING = 0.25
"""How far a cell's chance must be from even to give it a class or a fate."""


@dataclass(frozen=True, eq=False)
class Stain:
    """One stain in each nucleus of the stack, whether or not that is matched."""

    levels: Floats
    threshold: float | None
    """The level between negative and positive nuclei; None where there are not two kinds of nuclei."""
    log_odds: Floats
    """Each nucleus's log odds of being positive."""


def judge_stain(levels: Floats, threshold: float | None = None, marks: Marks = (None, None)) -> Stain:
    """Split at the user's threshold, or else in the valley between two clear modes.

    Bright nuclei differ more among themselves than dim ones, which the square root evens out. Where the negative
    cells get a fate, a few bright nuclei are not enough: specks in an empty channel would decide every cell's.
    """
    if threshold is not None:
        return Stain(levels, threshold, SURE_ODDS * np.sign(levels - threshold))
    roots = np.sqrt(levels.clip(0))
    known = roots[np.isfinite(roots)]
    for share, fold in [(LEAST_SHARE_IN_MODE, LEAST_FOLD)] + [(0, RARE_FOLD)] * (marks[1] is None):
        if (cut := split_modes(known, CLEAR_VALLEY, share)[1]) is None:
            continue
        dim, bright = known[known <= cut], known[known > cut]
        # Half of an empty channel's nuclei are below its background, and would all be one mode at 0.
        if np.median(bright) ** 2 >= fold * max(np.median(dim) ** 2, -2 * np.nanmin(levels)):
            variance = (dim.var() * len(dim) + bright.var() * len(bright)) / len(known) + 1e-12
            odds = (bright.mean() - dim.mean()) * (roots - cut) / variance
            return Stain(levels, cut**2, odds.clip(-SURE_ODDS, SURE_ODDS))
    return Stain(levels, None, np.full(len(levels), np.nan))


def icm_chances(stains: Mapping[str, Stain], marks: Mapping[str, Marks], count: int) -> Floats:
    """Give each of the stained nuclei its chance of being ICM. Markers that disagree leave it even."""
    odds = np.zeros(count)
    for name, (positive, negative) in marks.items():
        own = np.nan_to_num(stains[name].log_odds)
        odds += np.where(own > 0, _sign(positive), _sign(negative)) * np.abs(own)
    return np.asarray(expit(odds))


def _sign(fate: str | None) -> int:
    return (fate == ICM) - (fate == TE)


def telling(chances: Floats) -> Floats:
    """Leave out the chances that are too near to even."""
    return np.where(np.abs(chances - 0.5) >= TELLING, chances, np.nan)


def is_stain(embryo: MeasuredEmbryo, signal: str) -> bool:
    """Whether this signal is from the fixed embryo."""
    return f"{signal}_positive" in embryo.nuclei


def stained_fates(embryo: MeasuredEmbryo) -> "pd.Series[float]":
    """Give the chance of being ICM by track, for the cells whose stains tell it. Only a mouse embryo has fates."""
    if embryo.failed or embryo.no_mouse or not embryo.has(STAIN_ICM):
        return pd.Series(dtype=float)
    return embryo.nuclei.groupby("track")[STAIN_ICM].mean().dropna()


def gave_fates(embryo: MeasuredEmbryo, signal: str) -> bool:
    """Whether this signal is a stain from which any of the embryo's fates may have been taken."""
    return is_stain(embryo, signal) and signal not in embryo.neutral_stains and not stained_fates(embryo).empty


def classify_stain(name: str, cells: Mapping[MeasuredEmbryo, pd.DataFrame]) -> tuple[Split, dict[str, pd.DataFrame]]:
    """Class the cells by a stain, as `classify` does. Each embryo was split on its own, as no two are stained alike."""
    columns = {}
    for embryo, own in cells.items():
        chances = embryo.nuclei.groupby("track")[f"{name}_positive"].mean().dropna()
        classes = carried_back(own, chances, POSITIVE, NEGATIVE)["verdict"].mask(own["excluded"])
        source = pd.Series(np.where(own.index.isin(chances.index), "stain", "descendants"), own.index)
        scaled = own[f"{name}_level"] / own[f"{name}_level"].mean()
        table = {"class": classes, "class_source": source.where(classes.notna()), "scaled": scaled}
        columns[embryo.name] = pd.DataFrame(table).add_prefix(f"{name}_")
    unsplit = [embryo for embryo, table in columns.items() if table[f"{name}_class"].isna().all()]
    classed = len(unsplit) < len(columns)
    remark = f"{name} is a stain of the fixed embryo, and is split in each embryo on its own."
    if unsplit and classed:
        remark += f" It has no two clear kinds of nuclei in {listed(unsplit)}, whose cells have no class."
    if circular := [embryo.name for embryo in cells if gave_fates(embryo, name)]:
        remark += f" Fates were taken from the stains in {listed(circular)}, where it is therefore not tested by fate."
    nothing = np.empty(0)
    return Split(name, None, nothing, split_modes(nothing)[0], 1.0 if classed else None, remark, []), columns
