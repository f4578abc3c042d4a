"""Small lineages: named ones and random ones."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from morula.lineage import KEY, PARENT, POSITION, Lineage

GRID_UM = 20


def lineage_of(parents, **columns):
    """From `{(t, label): parent or None}`. A nucleus lies `GRID_UM` along x for each step of its label."""
    table = pd.DataFrame([(*key, *(parent or (None, None))) for key, parent in parents.items()], columns=KEY + PARENT)
    table[POSITION] = np.outer(table["label"], [0, 0, GRID_UM]) + 4.0
    return Lineage(table.assign(**columns))


def link_set(lineage):
    return {
        (lineage.index[parent], child)
        for child, parent in zip(lineage.index, lineage.parents, strict=True)
        if parent >= 0
    }


@st.composite
def lineages(draw, first=0, frames=5, longest_step=3):
    """With divisions, gaps, deaths, entries and empty frames."""
    parents = {}
    for t in range(first, first + frames):
        for label in sorted(draw(st.sets(st.integers(1, 5), min_size=t == first))):
            free = [key for key in parents if 0 < t - key[0] <= longest_step and list(parents.values()).count(key) < 2]
            parents[t, label] = draw(st.sampled_from([*free[::-1], None]))
    return lineage_of(parents)


DIVIDING = {(0, 1): None, (0, 4): None, (1, 1): (0, 1), (1, 4): (0, 4), (2, 1): (1, 1), (2, 2): (1, 1), (2, 4): (1, 4)}
