"""Links, divisions and whole lineages that agree with the truth."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.evaluate.counts import Counts, ratio
from morula.evaluate.matching import UNMATCHED, MatchBy, choose_match, match_nuclei
from morula.lineage import KEY, NO_PARENT, PARENT, Lineage, Status
from morula.lineage.formats import PARENT_KNOWN

NOT_SCORED = (Status.POLAR_BODY, Status.DEBRIS, Status.OTHER_EMBRYO)
"""Things that are really there, but that one lineage may follow and another leave out."""
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class LineageScore:
    """Pool embryos with `sum(scores, LineageScore())`."""

    nuclei: Counts = field(default_factory=Counts)
    links: Counts = field(default_factory=Counts)
    divisions: Counts = field(default_factory=Counts)
    """Right only with the right mother and both daughters."""
    complete: int = 0
    """True lineages, each from its first nucleus on, that have all their links and no other."""
    lineages: int = 0

    def __add__(self, other: "LineageScore") -> "LineageScore":
        return LineageScore(
            self.nuclei + other.nuclei,
            self.links + other.links,
            self.divisions + other.divisions,
            self.complete + other.complete,
            self.lineages + other.lineages,
        )

    @property
    def complete_share(self) -> float:
        """The share of the true lineages that are complete."""
        return ratio(self.complete, self.lineages)


def score_lineage(
    predicted: Lineage, truth: Lineage, *, match: MatchBy | None = None, partial_truth: bool = False
) -> LineageScore:
    """Score a lineage. With `partial_truth`, predicted nuclei that the truth lacks are not held against it."""
    return LineageComparison(predicted, truth, match=match, partial_truth=partial_truth).score()


class LineageComparison:
    """Two lineages with their nuclei matched. A link is named by its child's row."""

    def __init__(
        self, predicted: Lineage, truth: Lineage, *, match: MatchBy | None = None, partial_truth: bool = False
    ) -> None:
        self.predicted, self.truth, self.match = predicted, truth, match or choose_match(predicted, truth)
        self.twin = match_nuclei(predicted, truth, self.match)
        matched = self.twin != UNMATCHED
        self._true_nuclei = ~_set_aside(truth)
        known = self._true_nuclei & truth.nuclei.get(PARENT_KNOWN, pd.Series(True, truth.nuclei.index)).to_numpy(bool)
        strangers = ~matched & ~_set_aside(predicted) & (not partial_truth)
        self._our_nuclei = strangers | _at(self._true_nuclei, self.twin, False)
        self.true_links: Flags = (truth.parents != NO_PARENT) & known
        self.our_links: Flags = (predicted.parents != NO_PARENT) & (strangers | _at(known, self.twin, False))
        true_parents = _at(truth.parents, self.twin, NO_PARENT)
        self._twin_of_parent = _at(self.twin, predicted.parents, UNMATCHED)
        if partial_truth:  # Where the truth starts to follow a cell, that cell did have a past.
            self.our_links &= (true_parents != NO_PARENT) | (self._twin_of_parent != UNMATCHED)
        self.right: Flags = self.our_links & (true_parents != NO_PARENT) & (true_parents == self._twin_of_parent)
        self.missed: Flags = self.true_links.copy()
        self.missed[self.twin[self.right]] = False

    def score(self) -> LineageScore:
        """Count the nuclei, links, divisions and whole lineages that agree."""
        ours, true = self.predicted, self.truth
        nuclei = (self._our_nuclei & (self.twin != UNMATCHED), self._our_nuclei, self._true_nuclei)
        links = (self.right, self.our_links, self.true_links)
        divisions = (_mothers(ours, self.right), _mothers(ours, self.our_links), _mothers(true, self.true_links))
        root = true.origins(self.true_links)
        wrong = self.our_links & ~self.right
        touched = np.concatenate([np.flatnonzero(self.missed), self.twin[wrong], self._twin_of_parent[wrong]])
        lineages = np.unique(root[self.true_links])
        complete = np.setdiff1d(lineages, root[touched[touched != UNMATCHED]])
        counts = (Counts(*(int(flags.sum()) for flags in each)) for each in (nuclei, links, divisions))
        return LineageScore(next(counts), next(counts), next(counts), len(complete), len(lineages))

    def errors(self) -> pd.DataFrame:
        """A row for each wrong link, in the prediction's labels, and each missed link, in the truth's."""
        parts = [
            lineage.nuclei.loc[links, [*KEY, *PARENT]].assign(
                kind=kind, in_division=lineage.child_counts[lineage.parents[links]] == 2
            )
            for kind, lineage, links in (
                ("wrong_link", self.predicted, self.our_links & ~self.right),
                ("missed_link", self.truth, self.missed),
            )
        ]
        return pd.concat(parts).sort_values(KEY, ignore_index=True, kind="stable")


def _set_aside(lineage: Lineage) -> Flags:
    return lineage.nuclei.reindex(columns=["status"])["status"].isin(NOT_SCORED).to_numpy()


def _at(values: NDArray[Any], rows: NDArray[np.intp], otherwise: int) -> NDArray[Any]:
    """`values[rows]`, with `otherwise` where the row is -1."""
    return np.append(values, np.array(otherwise, values.dtype))[rows]


def _mothers(lineage: Lineage, links: Flags) -> Flags:
    """The nuclei with two of these links below them."""
    return np.asarray(np.bincount(lineage.parents[links], minlength=len(links)) == 2)
