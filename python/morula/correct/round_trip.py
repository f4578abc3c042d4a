"""A lineage that was edited in TrackMate or Mastodon, as the changes and pins that make Morula's the same."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from morula.correct.draft import DraftEditor
from morula.correct.editor import LabelEditor
from morula.correct.foreign_edits import find_difference, read_edited, twins
from morula.errors import MorulaError
from morula.evaluate.matching import UNMATCHED
from morula.folders.corrections import Change, Correction
from morula.lineage import KEY, NO_PARENT, POSITION, Lineage, Nucleus, Pin, Status
from morula.results import Results
from morula.track import Tracker
from morula.words import count, listed

ACTION = "import_lineage"
MOST_ROUNDS = 12
"""The tracker mends a cut link with the next best one, which is then cut too. It soon runs out of them."""

Parents = dict[Nucleus, Nucleus | None]


@dataclass
class RoundTrip:
    """What a file asks for."""

    name: str
    nuclei: pd.DataFrame
    """The tracker's table, with the nuclei that were added."""
    changes: list[Change] = field(default_factory=list)
    added: set[Nucleus] = field(default_factory=set)
    deleted: set[Nucleus] = field(default_factory=set)
    relinked: Parents = field(default_factory=dict)
    """The new parent of each nucleus that has one."""
    notes: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        """Whether the lineage is as the file has it."""
        return not (self.added or self.deleted or self.relinked)

    @property
    def text(self) -> str:
        """What the import changes, for the log, and for a person."""
        if self.is_empty:
            return f"{self.name} has no edits that the lineage lacks"
        return (
            f"{_heading(self.name)}{count(len(self.relinked), 'link')} changed, "
            f"{count(len(self.added), 'nucleus', 'nuclei')} added, {len(self.deleted):,} marked as spurious"
        )


def plan(editor: LabelEditor, results: Results, current: Lineage, nuclei: pd.DataFrame, path: Path) -> RoundTrip:
    """Compare the file with the lineage. `nuclei` is the tracker's table. Nothing is written."""
    found = read_edited(results, current, path)
    theirs, difference = found.lineage, find_difference(results, current, found)
    trip = RoundTrip(path.name, nuclei, notes=found.notes())
    keys: list[Nucleus] = [(int(t), int(label)) for t, label in current.index]
    spots = {row: keys[twin] for row, twin in enumerate(twins(theirs, current)) if twin != UNMATCHED}
    _add_nuclei(trip, editor, theirs, spots, difference.added)

    # What an earlier import of this file did follows the file, even back to how it was exported.
    again, shown = _imported_from(path.name, editor.log.history().done), set(spots.values())
    gone = {keys[row] for row in twins(difference.base, current)[difference.deleted] if row != UNMATCHED}
    cells = {key for key, is_cell in zip(keys, current.is_cell, strict=True) if is_cell}
    trip.deleted = ((gone | (set() if difference.is_excerpt else again)) & cells) - shown
    before = parents_of(current)
    for row, child in spots.items():
        if difference.relinked[row] or child in again or child in trip.added:
            parent = theirs.parents[row]
            while parent != NO_PARENT and parent not in spots:
                parent = theirs.parents[parent]
            if spots.get(parent) != before.get(child):
                trip.relinked[child] = spots.get(parent)
    # A nucleus with a new child keeps only the other children that the file gives it.
    drawn = {(spots.get(theirs.parents[row]), child) for row, child in spots.items()}
    mothers = set(trip.relinked.values()) - {None}
    ousted = [child for child, parent in before.items() if parent in mothers and (parent, child) not in drawn]
    trip.relinked = dict.fromkeys(set(ousted) - trip.deleted) | trip.relinked
    _leave_out_other_embryos(
        trip, {keys[row] for row in np.flatnonzero(current.nuclei["status"] == Status.OTHER_EMBRYO)}
    )
    if difference.is_excerpt:
        trip.notes.append(f"{path.name} has under half of the nuclei, so those that it lacks were left as they are.")
    return trip


def settle(trip: RoundTrip, current: Lineage, tracked: Callable[[Sequence[Pin]], Tracker]) -> tuple[list[Pin], Tracker]:
    """The pins under which the tracker makes the file's edits and no others, and the tracker that has them."""
    found = dict.fromkeys(trip.added) | parents_of(current)
    wanted = {child: None if {child, parent} & trip.deleted else parent for child, parent in found.items()}
    wanted |= trip.relinked
    were_cells = _cells(current)
    cells = (were_cells | trip.added) - trip.deleted
    for child, parent in trip.relinked.items():
        cells |= {child, parent} if parent and {child, parent} & (were_cells | trip.added) else set()
    pins = [Pin("spurious", (nucleus,)) for nucleus in sorted(trip.deleted)]
    found = {child: None if {child, parent} & trip.deleted else parent for child, parent in found.items()}
    more = _pins(wanted, found, cells - were_cells)
    for _ in range(MOST_ROUNDS):
        pins += more
        tracker = tracked(pins)
        lineage = tracker.tracking.lineage
        broken = _pins(wanted, parents_of(lineage), cells - _cells(lineage))
        if not (more := [pin for pin in broken if pin not in set(pins)]):
            break
    if broken:
        places = _places(pin.nuclei[-1] for pin in broken)
        trip.notes.append(f"The lineage still differs from {trip.name} at {places}. Check these in the corrector.")
    return pins, tracker


def parents_of(lineage: Lineage) -> Parents:
    """Each nucleus's parent."""
    keys = [(int(t), int(label)) for t, label in lineage.index]
    return {key: None if row == NO_PARENT else keys[row] for key, row in zip(keys, lineage.parents, strict=True)}


def _cells(lineage: Lineage) -> set[Nucleus]:
    return {(int(t), int(label)) for t, label in lineage.index[lineage.is_cell]}


def _pins(wanted: Parents, found: Parents, no_cells: set[Nucleus]) -> list[Pin]:
    wrong = sorted((child, parent, found[child]) for child, parent in wanted.items() if parent != found[child])
    return [
        *(Pin("cell", (nucleus,)) for nucleus in sorted(no_cells)),
        *(Pin("unlink", (other, child)) for child, parent, other in wrong if other and not parent),
        *(Pin("link", (parent, child)) for child, parent, _ in wrong if parent),
    ]


def _add_nuclei(
    trip: RoundTrip, editor: LabelEditor, theirs: Lineage, spots: dict[int, Nucleus], added: np.ndarray
) -> None:
    """A new spot on the background grows a nucleus. A second spot in one nucleus splits it."""
    missed = []
    new = theirs.nuclei[added & ~theirs.nuclei.index.isin(spots)]
    for t, frame in ((int(t), new[new["t"] == t]) for t in new["t"].unique()):
        draft, placed = None, len(trip.added)
        for row in frame.index:
            try:
                draft = draft or DraftEditor(editor, t)
                spots[row] = t, _label_for(draft, theirs, spots, row, trip.added)
            except MorulaError:
                missed.append(t)
        if draft and len(trip.added) > placed:
            drafted = draft.drafted()
            trip.changes += drafted.changes
            others = trip.nuclei[trip.nuclei["t"] != t]
            trip.nuclei = pd.concat([others, drafted.nuclei]).sort_values(KEY, ignore_index=True)
    if missed:
        trip.notes.append(
            f"No nucleus could be made for {count(len(missed), 'new spot')} (in frame "
            f"{listed([str(t) for t in dict.fromkeys(missed)])}), so their tracks have gaps. Where there are images, "
            "draw them in the corrector."
        )


def _label_for(draft: DraftEditor, theirs: Lineage, spots: dict[int, Nucleus], row: int, added: set[Nucleus]) -> int:
    def voxel(row: int) -> tuple[float, float, float]:
        z, y, x = theirs.nuclei[POSITION].iloc[row].to_numpy(float) / draft.voxel_size
        return z, y, x

    t = int(theirs.nuclei["t"].iloc[row])
    z, y, x = (
        slice(at, at + 1) for at in np.clip(np.round(voxel(row)), 0, np.subtract(draft.labels(t).shape, 1)).astype(int)
    )
    under = int(draft.labels(t).read((z, y, x)).sum())
    owner = next((other for other, nucleus in spots.items() if nucleus == (t, under)), None)
    if under and owner is None:  # Its spot was dragged far within it.
        return under
    label = draft.add(t, voxel(row)) if owner is None else draft.split(t, under, (voxel(owner), voxel(row)))
    added.add((t, label))
    return label


def _leave_out_other_embryos(trip: RoundTrip, others: set[Nucleus]) -> None:
    if foreign := [child for child, parent in trip.relinked.items() if {child, parent} & others]:
        trip.relinked = {child: parent for child, parent in trip.relinked.items() if child not in foreign}
        trip.notes.append(f"Edits of an embryo that is not tracked were left out, at {_places(foreign)}.")


def _imported_from(name: str, edits: Sequence[Correction]) -> set[Nucleus]:
    """The nuclei that were last pinned by an import of a file of this name."""
    last = {pin.nuclei[-1]: edit for edit in edits for pin in edit.pins}
    return {nucleus for nucleus, edit in last.items() if edit.action == ACTION and edit.text.startswith(_heading(name))}


def _heading(name: str) -> str:
    return f"Imported {name}: "


def _places(nuclei: Iterable[Nucleus]) -> str:
    return listed([f"nucleus {label} of frame {t}" for t, label in sorted(set(nuclei))])
