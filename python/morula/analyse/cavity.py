"""The blastocyst's cavity, as the room between nuclei that no cell could fill."""

from contextlib import suppress
from functools import cache

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull, KDTree, QhullError, Voronoi
from scipy.spatial.distance import cdist

from morula.analyse.depth import LEAST_CORNERS, below_hull, protruding, usual_spacing
from morula.analyse.embryo import MeasuredEmbryo
from morula.arrays import Floats
from morula.lineage import POSITION

CAVITY_RADIUS = 1.3
"""The spacings of an empty ball's radius that make a cavity. Real morulae have 0.8 to 1.3, blastocysts 1.4 to 3.6."""
EMPTY_RADIUS = 1.1
"""Once there is a cavity, empty balls with a radius of so many spacings are a part of it."""
SUNK = 0.5
"""How far below the hull a ball's centre must be, in its radii. Other balls are dents in the surface."""
ROBERTS_RATIO = 1.2207440846
"""The root of x^4 = x + 1, whose powers spread points most evenly in three dimensions."""
SAMPLES = 4096
"""Points at which the cavity is looked for. They give its volume to about 2%."""
LASTING_MIN = 120.0
"""A cavity is seen once most frames of this time show it. A missed nucleus leaves a hole too, but not for long."""
SWELLING = 1.05
"""The least growth in radius that tells when a cavity began."""


def describe_cavity(embryo: MeasuredEmbryo, radii: "pd.Series[float]") -> tuple["pd.Series[float]", dict[str, float]]:
    """Each whole frame's volume, and the frames `cavity_seen_t` and `cavity_onset_t`. `radii` are the embryo's.

    The volume is 0 before the onset, and not known from then until the cavity is seen.
    """
    frames = {t: frame.to_numpy(float) for t, frame in embryo.whole_frames.groupby("t")[POSITION]}
    window = min(int(LASTING_MIN / embryo.step_min) | 1, len(frames))
    # Newborn sisters lie close together for a while, which does not make the other cells smaller.
    spacings = pd.Series({t: usual_spacing(points) for t, points in frames.items()})
    spacings = spacings.rolling(2 * window + 1, 1, center=True).median()
    rooms = pd.DataFrame([empty_room(*each) for each in zip(frames.values(), spacings, strict=True)], spacings.index)
    wide, volumes = rooms[0] > CAVITY_RADIUS, rooms[1].copy()
    lasting = wide[::-1].rolling(window).mean()[::-1] > 0.5
    seen = volumes.index[lasting & wide].min()
    radii = radii.reindex(volumes.index)[embryo.counts[volumes.index] >= LEAST_CORNERS].dropna()
    if np.isnan(seen):  # Swelling, or room in the last frames, may be a cavity that has just opened.
        late = np.arange(len(volumes)) > len(volumes) - window
        level = volumes.index <= (_onset(radii, window) if len(radii) > window else np.inf)
        return (volumes * 0).where(level).mask(late & wide), {"cavity_seen_t": seen, "cavity_onset_t": seen}
    onset = _onset(radii.loc[:seen], window)
    early = volumes.index < seen
    volumes[early] = np.where(volumes.index[early] < onset, 0, np.nan)
    return volumes, {"cavity_seen_t": seen, "cavity_onset_t": onset}


def empty_room(points: Floats, spacing: float) -> tuple[float, float]:
    """The radius of the widest empty ball between the nuclei, in spacings, and the volume of all the large ones. Each
    is less half a spacing for the cells around it."""
    if len(points) < LEAST_CORNERS or not spacing:
        return 0.0, 0.0
    with suppress(QhullError):  # The nuclei lie in one plane.
        points = points[~protruding(points)]
        hull, centres = ConvexHull(points), Voronoi(points).vertices
        radii = np.asarray(KDTree(points).query(centres)[0])
        wide = (radii > EMPTY_RADIUS * spacing) & (below_hull(centres, hull) > SUNK * radii)
        if not wide.any():
            return 0.0, 0.0
        centres, radii = centres[wide], radii[wide, None] - spacing / 2
        low, sides = (centres - radii).min(axis=0), np.ptp(np.vstack([centres - radii, centres + radii]), axis=0)
        samples = low + sides * _samples()
        empty = (cdist(centres, samples) < radii).any(axis=0) & (below_hull(samples, hull) > 0)
        return float(radii.max() / spacing + 0.5), float(empty.mean() * sides.prod())
    return np.nan, np.nan


@cache
def _samples() -> Floats:
    """Points spread evenly through the unit cube, by Roberts's sequence."""
    return np.asarray(np.arange(SAMPLES)[:, None] / ROBERTS_RATIO ** np.arange(1, 4) % 1)


def _onset(radii: "pd.Series[float]", window: int) -> float:
    """Where the radius, up to the frame in which the cavity is seen, turns from level to rising.

    Nuclei show a cavity only once it is wider than two cells, but the embryo swells from its start. The onset is not
    known unless the movie has `window` frames before it.
    """
    if len(radii) <= window:
        return np.nan
    t, size = radii.index.to_numpy(float), radii.to_numpy()
    rises = np.maximum(t - t[:-1, None], 0)
    rises -= rises.mean(axis=1, keepdims=True)
    slopes = rises @ size / (rises**2).sum(axis=1)
    best = int((slopes * np.linalg.norm(rises, axis=1)).argmax())
    if slopes[best] * (t[-1] - t[best]) < (SWELLING - 1) * size[: best + 1].mean():
        return float(t[-1])
    return float(t[best]) if best >= window else np.nan
