"""The best one-to-one choice among candidate pairs."""

import numpy as np
from numpy.typing import NDArray


def best_pairs(left: NDArray[np.intp], right: NDArray[np.intp], merit: NDArray[np.float64]) -> NDArray[np.intp]:
    """Indices of the most pairs that share no member; among equally many, those of most merit (each from 0 to 1)."""
    rows, columns = (np.unique(side, return_inverse=True)[1] for side in (left, right))
    if not len(rows) or rows.max() == columns.max() == len(rows) - 1:
        return np.arange(len(rows))
    from scipy.sparse import coo_array, eye_array, hstack
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # Each row may also take a column of its own, which leaves it unpaired. Whole numbers keep the solver exact.
    steps = 2**20
    gains = coo_array((np.round(merit * steps) + steps * (rows.max() + 2.0), (rows, columns)))
    choices = hstack([gains, eye_array(gains.shape[0])], format="csr")
    chosen = min_weight_full_bipartite_matching(choices, maximize=True)[1]
    return np.flatnonzero(chosen[rows] == columns)
