"""Which stained nucleus is which live one, and how sure that is."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment

from morula.arrays import Floats, Rows
from morula.match.clouds import NOBODY
from morula.match.registration import Fit

CHAINS, CHAIN_ODDS = 4, 5.0
"""So many chains are run, from the alignments whose log odds are this near to the best."""
SURE = 0.9
"""The probability of a match below which a person should look."""
LIKELY = 0.5


@dataclass(frozen=True, eq=False)
class Matching:
    """Nuclei are named by their rows."""

    shares: Floats
    """For each stained nucleus, the probability of each live one, and lastly of none."""
    places_um: Floats
    """Where the live nuclei are expected among the stained ones."""
    lead: float
    mirrored: bool

    @cached_property
    def owner(self) -> Rows:
        """The live nucleus of each stained one, or `NOBODY`. One that has likely divided may own two."""
        live = np.arange(len(self.places_um))
        seats = np.r_[live, live[self.shares[:, :-1].sum(0) > 1 + LIKELY], np.full(len(self.shares), NOBODY)]
        return np.asarray(seats[linear_sum_assignment(self.shares[:, seats], maximize=True)[1]])

    @property
    def probability(self) -> Floats:
        """For each stained nucleus, the probability that its `owner` is right."""
        return self.shares[np.arange(len(self.shares)), self.owner]

    def values(self, stained: Floats) -> Floats:
        """Give each live nucleus the mean value of its likely stained ones, or NaN."""
        owned = np.zeros(self.shares.shape)
        owned[np.arange(len(owned)), self.owner] = (self.probability >= LIKELY) & np.isfinite(stained)
        counts = owned.sum(0)[:-1]
        return np.asarray(np.nan_to_num(stained) @ owned[:, :-1] / np.where(counts > 0, counts, np.nan))

    def chances(self, stained: Floats) -> Floats:
        """Give each live nucleus the chance of a property, from each stained one's; what is not known counts as even.

        So a doubt between two stained nuclei that are alike takes nothing away.
        """
        shares = self.shares[:, :-1]
        return np.asarray(0.5 + np.nan_to_num(stained - 0.5) @ shares / shares.sum(0).clip(1))


def match_nuclei(fit: Fit, pins: Mapping[int, int] | None = None) -> Matching:
    """`pins` are a person's decisions: the live nucleus of some stained ones, or `NOBODY`. The rest makes way."""
    from morula.match.sampling import sample  # Numba is slow to import.

    close = np.flatnonzero(fit.alignments.evidence >= fit.alignments.evidence[0] - CHAIN_ODDS)
    samples = sample(fit.clouds, fit.alignments[np.resize(close, CHAINS)], pins or {})
    places = samples.places * fit.clouds.unit_um + fit.clouds.middle_um
    return Matching(samples.shares, places, fit.lead, bool(fit.alignments.hand[0] < 0))
