"""Which cells lie next to each other, as far as their nuclei tell."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from morula.analyse.embryo import MeasuredEmbryo
from morula.arrays import Floats
from morula.lineage import POSITION

CANDIDATES = 18
"""Nearest nuclei. A cell in a tissue has about 14 faces."""
NEAREST = 3
"""Nuclei, whose mean distance is a cell's width."""
REACH = 1.5
"""Neighbours lie within so many widths of the wider cell. Nuclei further apart face each other across a cavity."""


def find_neighbours(embryo: MeasuredEmbryo) -> tuple["pd.Series[float]", pd.DataFrame]:
    """Each nucleus's number of neighbours; and a row for each cell and neighbour, with the time that they shared."""
    nuclei = embryo.whole_frames
    points = nuclei[POSITION].to_numpy(float)
    pairs = np.vstack([rows[touching(points[rows])] for rows in nuclei.groupby("t").indices.values()])
    own, other = np.vstack([pairs, pairs[:, ::-1]]).T
    tracks = nuclei["track"].to_numpy()
    contacts = pd.DataFrame({"track": tracks[own], "neighbour_track": tracks[other], "t": nuclei["t"].to_numpy()[own]})
    table = contacts.groupby(["track", "neighbour_track"])["t"].agg(first_t="min", last_t="max", contact_frames="size")
    table["contact_min"] = table["contact_frames"] * (embryo.step_min if embryo.interval else np.nan)
    return pd.Series(np.bincount(own, minlength=len(nuclei)), nuclei.index, float), table.reset_index()


def touching(points: Floats) -> NDArray[np.intp]:
    """The pairs of rows that are within reach, and have no other in the ball between them: Gabriel's graph."""
    if len(points) < 2:
        return np.empty((0, 2), np.intp)
    tree = KDTree(points)
    distances, nearest = map(np.asarray, tree.query(points, list(range(2, min(CANDIDATES + 1, len(points)) + 1))))
    widths = distances[:, :NEAREST].mean(axis=1)
    own, rank = np.nonzero(distances <= REACH * np.maximum(widths[:, None], widths[nearest]))
    other = nearest[own, rank]
    free = tree.query((points[own] + points[other]) / 2)[0] >= distances[own, rank] / 2 * (1 - 1e-9)
    return np.unique(np.sort(np.column_stack([own, other])[free & (own != other)]), axis=0)
