"""Lineages to analyse."""

from functools import cache

import pandas as pd

from morula.analyse.analysis import analyse
from morula.analyse.embryo import MeasuredEmbryo
from morula.lineage import POSITION, Lineage
from morula.simulate import simulate_embryo


def lineage(*trees, start=0):
    """A tree is a cell's number of frames, or its volume in each; or that and its two daughters' trees."""
    rows, pending, label = [], [(tree, start, None) for tree in trees], 0
    while pending:
        tree, t, parent = pending.pop(0)
        life, *daughters = tree if isinstance(tree, tuple) else (tree,)
        label += 1
        for volume in [None] * life if isinstance(life, int) else life:
            rows.append([t, label, *(parent or (None, None)), volume])
            parent, t = (t, label), t + 1
        pending += [(daughter, t, parent) for daughter in daughters]
    table = pd.DataFrame(rows, columns=["t", "label", "parent_t", "parent_label", "volume_um3"])
    return Lineage(table.astype({"volume_um3": float}))


def cells(of, interval=15, **options):
    return analyse([MeasuredEmbryo("e", of, interval, **options)]).cells.set_index("track")


@cache
def simulated(seed=1, frames=130):
    """The true lineage of an embryo that ends with about 64 cells, with its second channel as `Cdx2`."""
    nuclei = simulate_embryo(seed=seed, frames=frames).lineage.nuclei
    return Lineage(nuclei.assign(Cdx2_mean=100 * nuclei["signal"]))


def stack(points, **columns):
    """One frame."""
    table = pd.DataFrame(points, columns=POSITION).assign(t=0, label=range(1, len(points) + 1), **columns)
    return Lineage(table.assign(parent_t=None, parent_label=None))
