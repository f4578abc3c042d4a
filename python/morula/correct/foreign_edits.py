"""What a person changed in another program: the difference between its file and the lineage that was exported."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from morula.arrays import Bools, Rows
from morula.errors import MorulaError
from morula.evaluate.matching import MAX_REACH_UM, REACH_SPACINGS, UNMATCHED, has_positions
from morula.evaluate.offset import find_offset, shifted
from morula.export.history import recent_exports
from morula.export.whole_movie import crop_corner, moved
from morula.lineage import NO_PARENT, POSITION, Lineage
from morula.lineage.formats import PARENT_KNOWN, LineageFile, open_lineage
from morula.results import Results

LEAST_SHARE = 0.5
"""With fewer of its spots on nuclei, a file is another embryo's. With fewer of the cells' nuclei, it is an excerpt."""
NEW = -2
"""The row that stands for a spot that the lineage does not have."""


@dataclass(frozen=True)
class Difference:
    """What differs between a file and one lineage that it may have been made from."""

    base: Lineage
    added: Bools
    """Whether each of the file's spots is new."""
    relinked: Bools
    """Whether each of them has another parent."""
    deleted: Bools
    """Whether the file lacks each nucleus of the base."""
    is_excerpt: bool

    @property
    def size(self) -> int:
        """How many edits it takes."""
        return int(self.added.sum() + self.relinked.sum() + self.deleted.sum())


def read_edited(results: Results, current: Lineage, path: Path) -> LineageFile:
    """Read the file in the frame numbers and the micrometres of the results."""
    readings = []
    # A project that was begun without images calls our micrometres pixels.
    for voxel_size in dict.fromkeys([results.manifest.voxel_size_um or (1, 1, 1), (1, 1, 1)]):
        found = open_lineage(path, voxel_size=voxel_size)
        if found.lineage.nuclei.empty or not has_positions(found.lineage):
            raise MorulaError(f"{path} has no positions, so its nuclei cannot be found. Give a file of spots.")
        # The file may be on the whole movie, or on the image that was exported with it.
        for corner in dict.fromkeys([(0, 0, 0), tuple(crop_corner(results))]):
            theirs = moved(found.lineage, -np.array(corner))
            theirs = shifted(theirs, find_offset(current, theirs, "position"))
            readings.append((*_fit(theirs, current), replace(found, lineage=theirs)))
    share, _, found = max(readings, key=lambda reading: reading[1])
    if share < LEAST_SHARE:
        raise MorulaError(
            f"Only {share:.0%} of the spots in {path} lie on nuclei of {results.path}. Give a file that was exported "
            "from these results, or that was made on the same movie with the same voxel size."
        )
    return found


def find_difference(results: Results, current: Lineage, found: LineageFile) -> Difference:
    """The file's difference from the export that the file is most like, so that what was corrected in Morula since then
    stands."""
    differences = (_difference(found, base) for base in [*recent_exports(results), current])
    return min(differences, key=lambda difference: difference.size)


def twins(first: Lineage, second: Lineage) -> Rows:
    """For each nucleus of the first, the row of the second's that is nearest to it and to which it is nearest."""
    from scipy.spatial import KDTree

    twin = np.full(len(first.nuclei), UNMATCHED)
    here, there = (each.nuclei[POSITION].to_numpy(float) for each in (first, second))
    frames = second.nuclei.groupby("t").indices
    for t, frame in first.nuclei.groupby("t").indices.items():
        if t in frames:
            rows, others = np.asarray(frame), np.asarray(frames[t])
            tree = KDTree(there[others])
            reach = min(REACH_SPACINGS * np.median(tree.query(there[others], k=[2])[0]), MAX_REACH_UM)
            distance, nearest = map(np.asarray, tree.query(here[rows]))
            back = np.asarray(KDTree(here[rows]).query(there[others])[1])
            mutual = (back[nearest] == np.arange(len(rows))) & (distance <= reach)
            twin[rows[mutual]] = others[nearest[mutual]]
    return twin


def _fit(theirs: Lineage, current: Lineage) -> tuple[float, float]:
    """The share of the spots that lie on nuclei, and a number that is higher the nearer they do."""
    rows = np.flatnonzero((twin := twins(theirs, current)) != UNMATCHED)
    steps = theirs.nuclei[POSITION].to_numpy(float)[rows] - current.nuclei[POSITION].to_numpy(float)[twin[rows]]
    return len(rows) / len(twin), float((1 / (1 + np.linalg.norm(steps, axis=1))).sum())


def _difference(found: LineageFile, base: Lineage) -> Difference:
    theirs = found.lineage
    twin, t = twins(theirs, base), theirs.nuclei["t"]
    added, shown = twin == UNMATCHED, np.isin(np.arange(len(base.nuclei)), twin)
    expected = base.is_cell & base.nuclei["t"].between(t.min(), t.max()).to_numpy()
    expected &= found.has_lone_spots | (base.parents != NO_PARENT) | (base.child_counts > 0)
    is_excerpt = bool((shown & expected).sum() < LEAST_SHARE * expected.sum())
    deleted = expected & ~shown & (not is_excerpt)
    now = np.r_[np.where(added, NEW, twin), NO_PARENT][theirs.parents]
    before = np.r_[base.parents, NO_PARENT][twin]
    # A file of some frames, or of some cells, says nothing of the links that lead into it.
    silent = (now == NO_PARENT) & ~np.r_[shown | deleted, True][before]
    known = theirs.nuclei[PARENT_KNOWN].to_numpy(bool) if PARENT_KNOWN in theirs.nuclei else True
    return Difference(base, added, (now != before) & ~silent & known, deleted, is_excerpt)
