"""Stretches of a movie in which no nucleus was seen, as when the microscope stopped for some hours."""

import numpy as np
import pandas as pd

PAUSE_INTERVALS = 4
"""A pause lasts so many of the movie's usual intervals. An hour of a mouse embryo is enough for a whole mitosis."""


def find_pauses(t: pd.Series) -> pd.DataFrame:
    """Each pause's `last_t` before it, `next_t` after it, and `gain` in nuclei. `t` is each nucleus's frame."""
    frames, counts = np.unique(t.to_numpy(np.int64), return_counts=True)
    steps = pd.DataFrame({"last_t": frames[:-1], "next_t": frames[1:], "gain": np.diff(counts)})
    length = steps["next_t"] - steps["last_t"]
    return steps.iloc[np.flatnonzero(length >= PAUSE_INTERVALS * length.median())]
