"""Mending a whole movie."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from morula.images import Labels
from morula.lineage import KEY, Lineage, Pin
from morula.mend.draft import MovieDraft
from morula.mend.expected import TrackedCells
from morula.mend.haze import find_haze, remove_labels
from morula.mend.loose_ends import follow_loose_ends
from morula.mend.tracks import mend_within_tracks
from morula.progress import Progress, silent
from morula.track import Anchor
from morula.track.spares import track_with_spares
from morula.verdict.tracks import judge_tracks


def mend(
    draft: MovieDraft,
    nuclei: pd.DataFrame,
    spares: pd.DataFrame,
    spare_labels: Callable[[int], Labels],
    *,
    pins: Sequence[Pin] = (),
    embryo: int | None = None,
    anchor: Anchor | None = None,
    progress: Progress = silent,
) -> Lineage:
    """Fill a draft with the repairs that the lineage of these nuclei asks for, and return that lineage.

    Both tables have the columns of `describe_nuclei` and `t`, and `spares` also the network's probabilities.
    """
    offset = int(nuclei["label"].max())
    spares = spares.assign(label=spares["label"] + offset)
    tracking = track_with_spares(nuclei, spares, pins=pins, embryo=embryo, anchor=anchor)
    if any(finding.state == "failed" for finding in judge_tracks(tracking.lineage)):
        return tracking.lineage  # It would only bend the labels to its mistakes, and hide them from the verdict.
    accepted = (tracking.lineage.nuclei["label"] <= offset).to_numpy()
    haze = find_haze(draft, tracking.lineage, accepted)
    remove_labels(draft, tracking.lineage.nuclei[haze & accepted])
    kept = Lineage(tracking.lineage.nuclei[~haze])
    tracking = replace(tracking, lineage=kept, review=_about(kept, tracking.review))
    tracked = TrackedCells(tracking, pd.concat([nuclei, spares]))
    cells = tracking.lineage.nuclei.loc[tracking.lineage.is_cell, KEY].to_numpy().tolist()
    taken = {(t, label): label - offset for t, label in cells if label > offset}
    mend_within_tracks(draft, tracked, tracking.review, taken, spare_labels, progress)
    follow_loose_ends(draft, tracked, progress)
    return kept


def _about(lineage: Lineage, review: pd.DataFrame) -> pd.DataFrame:
    """The doubts that ask for a merge or a split, and name two nuclei of this lineage."""
    review = review[review["fix"].isin(["merge", "split"])]
    named = (pd.MultiIndex.from_frame(review[key].astype(int)) for key in (KEY, ["other_t", "other_label"]))
    return review[next(named).isin(lineage.index) & next(named).isin(lineage.index)]
