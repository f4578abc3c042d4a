"""Repairs within tracks: the spares that the lineage took, nuclei in pieces, fused nuclei, and gaps."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from morula.errors import MorulaError
from morula.images import Labels
from morula.lineage import NO_PARENT, POSITION, Nucleus
from morula.lineage.mending import Mending
from morula.mend.draft import DraftFrame, MovieDraft
from morula.mend.expected import Expected, TrackedCells
from morula.mend.repairs import centres_of_two, cut_off, grown
from morula.progress import Progress, counted

SURE_LINK = 0.9
"""Where the image shows nothing, a nucleus is placed only under a link that is at least so probable."""
WHOLE = 1.4
"""Two pieces are joined unless that exceeds their cell's volume in the frames on both sides by this factor."""
PART = 2.0
"""A part is cut off a label only if its volume is within this factor of the hidden cell's."""
INSIDE = 0.5
"""A spare with more than this share of its voxels in one label takes them from it."""
LEFT_OVER = 0.3
"""A spare that would leave a label less than this share of its voxels is only the same nucleus again."""


def mend_within_tracks(
    draft: MovieDraft,
    tracked: TrackedCells,
    review: pd.DataFrame,
    taken: Mapping[Nucleus, int],
    spares: Callable[[int], Labels],
    progress: Progress,
) -> None:
    """`taken` gives, for each spare in the lineage, its label among the `spares` of its frame.

    `review` has the doubts whose fix is a merge or a split.
    """
    lineage, times = tracked.lineage, np.array(draft.times)
    linked = np.flatnonzero(lineage.is_cell & (lineage.parents != NO_PARENT))
    first, last = (np.searchsorted(times, tracked.t[rows]) for rows in (lineage.parents[linked], linked))
    for index, t in enumerate(counted(draft.times, "Mending the labels", progress)):
        chosen = [label for (frame, _), label in taken.items() if frame == t]
        doubts, bridging = review[review["t"] == t], linked[(first < index) & (last > index)]
        if t in draft.fixed or not (chosen or len(doubts) or len(bridging)):
            continue
        with draft.frame(t) as frame:
            for mask in map(spares(t).only, chosen) if chosen else ():
                _take_spare(frame, mask)
            for doubt in doubts.to_dict("records"):
                other = int(doubt["other_t"]), int(doubt["other_label"])
                if (t, doubt["label"]) in taken:
                    continue
                if doubt["fix"] == "merge" and other not in taken:
                    _join(frame, tracked, (t, doubt["label"]), other)
                elif doubt["fix"] == "split":
                    hidden = tracked.expected(t, tracked.row(other)).at(np.array([doubt[axis] for axis in POSITION]))
                    _part(frame, doubt["label"], hidden)
                    bridging = bridging[lineage.parents[bridging] != tracked.row(other)]
            for parent in np.unique(lineage.parents[bridging]).tolist():
                _fill_gap(frame, tracked, t, parent, bridging[lineage.parents[bridging] == parent].tolist())


def _take_spare(frame: DraftFrame, mask: Labels) -> None:
    """Add a spare, unless it would only be a label's nucleus again, or most of it lies in several labels."""
    under = frame.labels.read(mask.region)[mask.voxels > 0]
    if not under.any():
        frame.add(Mending.CANDIDATE, mask)
        return
    host = int(np.bincount(under[under > 0]).argmax())
    shared = np.count_nonzero(under == host)
    if shared > (1 - LEFT_OVER) * np.count_nonzero(frame.labels.voxels == host):
        return
    if shared > INSIDE * len(under):
        frame.add(Mending.CANDIDATE, mask, 0, frame.add(Mending.CANDIDATE, mask, host))
    elif np.count_nonzero(under) < INSIDE * len(under):
        frame.add(Mending.CANDIDATE, mask)


def _join(frame: DraftFrame, tracked: TrackedCells, piece: Nucleus, host: Nucleus) -> None:
    parents, row = tracked.lineage.parents, tracked.row(host)
    around = [parents[row], *np.flatnonzero(parents == row)][int(parents[row] == NO_PARENT) :]
    joined = tracked.volume[row] + tracked.volume[tracked.row(piece)]
    if around and tracked.lineage.is_cell[row] and joined < WHOLE * tracked.volume[around].max():
        frame.add(Mending.JOINED, frame.labels.only(piece[1]), piece[1], host[1])


def _part(frame: DraftFrame, label: int, hidden: Expected) -> None:
    try:
        clicks = centres_of_two(frame.labels, label, hidden.place_um / frame.voxel_size)
        piece = cut_off(frame.labels, label, frame.image, frame.voxel_size, clicks)
    except MorulaError:
        return  # It cannot be cut there, and stays a doubt.
    if 1 / PART < np.count_nonzero(piece.voxels) * np.prod(frame.voxel_size) / hidden.volume_um3 < PART:
        frame.add(Mending.PARTED, piece, label)


def _fill_gap(frame: DraftFrame, tracked: TrackedCells, t: int, parent: int, children: list[int]) -> None:
    """With both daughters after the gap, it is their mother who is missing, unless the image shows them."""
    lineage = tracked.lineage
    is_sure = lineage.nuclei["link_probability"].to_numpy()[children].min() >= SURE_LINK and t in tracked.t
    own = tracked.expected(t, children[0], parent) if len(children) == 1 else tracked.expected(t, parent)
    mask, _, is_seen = grown(frame.labels, frame.image, frame.voxel_size, own)
    if not is_seen and len(children) == 2:
        daughters = [grown(frame.labels, frame.image, frame.voxel_size, tracked.expected(t, row)) for row in children]
        if seen := [daughter for daughter, _, shows in daughters if shows]:
            for daughter in seen:
                frame.add(Mending.FOUND, daughter)
            return
    has_room = np.count_nonzero(mask.voxels) * np.prod(frame.voxel_size) > own.volumes_um3[0] / 2
    if has_room and (is_seen or is_sure):
        frame.add(Mending.FOUND if is_seen else Mending.GUESSED, mask)
