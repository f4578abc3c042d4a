"""Following cells beyond the ends of their tracks, and before their starts, for as long as the image shows them."""

from dataclasses import dataclass, field

import numpy as np

from morula.images import Labels
from morula.lineage import NO_PARENT, Status
from morula.lineage.mending import Mending
from morula.mend.draft import DraftFrame, MovieDraft
from morula.mend.expected import Expected, TrackedCells
from morula.mend.repairs import grown
from morula.progress import Progress, counted

TRUSTED_FRAMES = 3
"""A track that is shorter, and not a daughter's, is not followed: it may be no cell's."""
BLIND_FRAMES = 2
"""A cell is followed through so many frames in a row that do not show it."""


@dataclass
class _LooseEnd:
    t: int
    """The frame in which the cell was last placed."""
    expected: Expected
    unseen: list[tuple[int, Labels]] = field(default_factory=list)
    """The cell's shape in each frame since it was last seen. These count only if it is seen again."""


def follow_loose_ends(draft: MovieDraft, tracked: TrackedCells, progress: Progress) -> None:
    """Follow cells forwards from each end that is no death, then backwards from each start that is no birth."""
    lineage = tracked.lineage
    track = lineage.nuclei["track"]
    trusted = (track.map(track.value_counts()) >= TRUSTED_FRAMES) | (track.map(lineage.tracks["parent_track"]) > 0)
    cells = trusted.to_numpy() & lineage.is_cell
    ends = cells & (lineage.child_counts == 0) & (lineage.nuclei["status"] != Status.DEATH).to_numpy()
    for times, loose in (draft.times, ends), (draft.times[::-1], cells & (lineage.parents == NO_PARENT)):
        following: list[_LooseEnd] = []
        for t in counted(times, "Following lost cells", progress):
            if t in draft.fixed:
                following = []
            if following:
                bridged: list[tuple[int, Labels]] = []
                with draft.frame(t) as frame:
                    following = [end for end in following if _step(end, t, frame, tracked, bridged)]
                for earlier, mask in bridged:
                    with draft.frame(earlier) as frame:
                        frame.add(Mending.GUESSED, mask)
            if t != times[-1]:
                rows = np.flatnonzero(loose & (tracked.t == t)).tolist()
                following += [_LooseEnd(t, tracked.expected(t, row)) for row in rows]


def _step(end: _LooseEnd, t: int, frame: DraftFrame, tracked: TrackedCells, bridged: list[tuple[int, Labels]]) -> bool:
    """Look for the cell in one more frame, and say whether to go on."""
    expected = end.expected.carried(tracked.carrying(end.t, t))
    voxel = np.round(expected.place_um / frame.voxel_size).astype(int)
    if (voxel < 0).any() or (voxel >= frame.labels.shape).any() or frame.labels.at(voxel):
        return False
    mask, place_um, is_seen = grown(frame.labels, frame.image, frame.voxel_size, expected)
    end.t, end.expected = t, expected.at(place_um)
    if is_seen:
        frame.add(Mending.FOUND, mask)
        bridged += end.unseen
        end.unseen = []
    else:
        end.unseen.append((t, mask))
    return len(end.unseen) <= BLIND_FRAMES
