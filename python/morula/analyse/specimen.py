"""Can these nuclei be a mouse embryo, and are they all of it? Stages, fates and polar bodies depend on both."""

import numpy as np
import pandas as pd

from morula.arrays import Floats
from morula.lineage import POSITION
from morula.measure.field_edges import CUT_RADII, Corners, face_gaps

MOST_CELLS = 400
"""A blastocyst implants with about 250; the rest is room for false nuclei."""
SOLID_CELLS, ROUND_CELLS = 4, 12
"""The cell counts from which the nuclei show the embryo's size, and no longer lie in a plane by chance."""
LEAST_RADIUS_UM = {8: 19.0, 32: 24.0}
"""The least radius of a mouse embryo, by its cell count."""
MOST_RADIUS_UM = {16: 50.0, 128: 100.0}
"""The bounds, by cell count, on the nuclei's root mean square distance from their middle. Real mouse embryos have 22 to
30 micrometres up to 16 cells, and 26 to 73 later. A worm has 17, and an inner cell mass on its own about 20."""
FLATTEST = 0.15
"""The shortest axis over the longest. A collapsed blastocyst with foreshortened depth has 0.26."""
SHORTEST_CYCLE_MIN = 240.0
"""Half the shortest cycle that a healthy mouse blastomere has."""
ONE_WAVE = 2.5
"""The most by which one wave of divisions, however quick, multiplies a count that has a few errors."""

NEAR_RADII = 2.0
"""The nuclei within so many of their radii from a face show the embryo's section there."""
WIDE_SECTION = 0.65
"""A section spans this share of the embryo's width. The nuclei near a face span less if only a tip touches it."""
LEAST_AT_FACE = 3
"""The fewest nuclei that span such a section."""


def why_no_mouse(nuclei: pd.DataFrame, interval: float | None, *, partial: bool = False) -> str | None:
    """What rules out a mouse embryo before implantation, if anything does. `partial`: only some cells are listed."""
    counts = nuclei.groupby("t").size()
    if counts.empty:
        return None
    if counts.max() > MOST_CELLS:
        return f"it has {counts.max():,} cells"
    if interval and (growth := counts.iloc[-1] / counts.iloc[:2].max()) > ONE_WAVE:
        minutes = interval * (counts.index[-1] - counts.index[0]) / np.log2(growth)
        if minutes < SHORTEST_CYCLE_MIN:
            return f"its cell count doubles every {minutes:.0f} minutes"
    frames = _extents(nuclei)
    if frames.empty:
        return None
    least, most = (
        np.interp(frames["cells"], list(each), list(each.values())) for each in (LEAST_RADIUS_UM, MOST_RADIUS_UM)
    )
    radius = frames["radius_um"]
    if (radius > most).mean() > 0.5 or ((radius < least).mean() > 0.5 and not partial):
        return f"its nuclei lie about {radius.median():.2g} µm from their middle, where a mouse's lie 22 to 73"
    if (frames["roundness"][frames["cells"] >= ROUND_CELLS] < FLATTEST).mean() > 0.5 and not partial:
        return "its nuclei lie in a flat sheet"
    return None


def _extents(nuclei: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for _, frame in nuclei.reindex(columns=["t", *POSITION]).dropna().groupby("t"):
        if len(points := frame[POSITION].to_numpy(float)) >= SOLID_CELLS:
            axes = np.linalg.svd(points - points.mean(axis=0), compute_uv=False) / np.sqrt(len(points))
            rows.append((len(points), np.linalg.norm(axes), axes[-1] / (axes[0] or 1)))
    return pd.DataFrame(rows, columns=["cells", "radius_um", "roundness"])


def cut_frames(nuclei: pd.DataFrame, field_um: Corners) -> list[int]:
    """The frames in which a face of the field goes through the embryo and not just along it."""
    placed = nuclei.reindex(columns=["t", *POSITION, "volume_um3"]).dropna()
    points, gaps = placed[POSITION].to_numpy(float), face_gaps(placed, field_um)
    frames = placed.groupby("t").indices
    return [t for t in placed["t"].unique().tolist() if _is_cut(points[frames[t]], gaps[frames[t]])]


def _is_cut(points: Floats, gaps: Floats) -> bool:
    for face in np.flatnonzero((gaps < CUT_RADII).any(axis=0)):
        along, near = np.delete(points, face % 3, axis=1), gaps[:, face] < NEAR_RADII
        if near.sum() >= LEAST_AT_FACE and _width(along[near]) >= WIDE_SECTION * _width(along):
            return True
    return False


def _width(points: Floats) -> float:
    return float(np.linalg.norm(np.ptp(points, axis=0)))
