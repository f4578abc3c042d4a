"""Correcting a results folder: the edits of labels, the edits of the lineage, and the tables that follow from both."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from copy import copy
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from morula.arrays import Floats
from morula.correct.editor import LabelEditor
from morula.correct.following import nucleus_at, row_of
from morula.correct.nuclei import NucleusTable
from morula.correct.numbers import as_integer
from morula.errors import MorulaError
from morula.folders.corrections import Change, Correction, FateChange
from morula.lineage import NO_PARENT, POSITION, Lineage, Nucleus, Pin, Status
from morula.lineage.names import track_names
from morula.lineage.tags import Tag, tagged_tracks
from morula.mend.expected import Expected, TrackedCells
from morula.mentions import option
from morula.pipeline.fates import FATE_NAMES, said_fates, write_fate
from morula.pipeline.measure import update_measurements
from morula.pipeline.polar_bodies import can_be_mouse, suggests_polar_bodies, without_polar_bodies
from morula.pipeline.track import resume_tracker, store_tracking
from morula.progress import Progress, silent
from morula.results import Results, writing
from morula.track import Tracker, Tracking, accepting, check_pin, fixing

KEPT_TRACKERS = 30
"""So many edits can be undone without tracking again."""
LONGEST_TAG = 40
"""The most characters in a tag, which becomes a column's name."""

DoubtRow = Mapping[str, Any] | pd.Series
"""A row of `Session.doubts`."""


@contextmanager
def correcting(folder: str | Path, *, progress: Progress = silent) -> Iterator["Session"]:
    """Open a results folder for correction, as its only writer. Its tables are brought up to date at the end."""
    with writing(folder) as results, closing(Session(results, progress)) as session:
        try:
            yield session
        finally:
            session.save()


class Session(LabelEditor):
    """A nucleus is `(t, label)`. Each edit is on disk when its call returns; `save` brings the tables up to date."""

    def __init__(self, results: Results, progress: Progress = silent) -> None:
        manifest = results.manifest
        voxel_size = None if manifest.table else manifest.voxel_size_um
        super().__init__(results.labels, results.corrections, manifest.frames, voxel_size, results.reachable_images())
        self.results = results
        self._nuclei = NucleusTable(results, self.recent, progress)
        self._tracker = resume_tracker(results, self._nuclei.current(), progress)
        self._is_mouse = can_be_mouse(results, self._tracker.tracking.lineage)
        """Whether this can be a mouse is judged once, since it takes too long for each edit."""
        self._trackers = {self._last_edit(): self._tracker}
        """The trackers after recent edits, so that undoing one gives back the very same lineage."""
        self._trackers_lock = Lock()
        """The window reads `tracking` while another thread saves, which may find that a label file has changed."""
        self._named = self._tracker.tracking.lineage, track_names(self._tracker.tracking.lineage)

    @property
    def tracking(self) -> Tracking:
        """The lineage, the transforms and the doubts, with all edits so far. Only what they touch is tracked again."""
        with self._trackers_lock:
            if self._last_edit() not in self._trackers:
                self._keep(self._tracked([]))
            self._tracker = self._trackers[self._last_edit()]
            return self._tracker.tracking

    @property
    def lineage(self) -> Lineage:
        """The nuclei and their links, with all edits so far."""
        return self.tracking.lineage

    @property
    def doubts(self) -> pd.DataFrame:
        """The rows of `review.csv` without the names, with all edits so far."""
        return self.tracking.review

    @property
    def names(self) -> "pd.Series[str]":
        """Each cell's name, by track, with all edits so far."""
        if (lineage := self.lineage) is not self._named[0]:
            self._named = lineage, track_names(lineage)
        return self._named[1]

    def find(self, name: str) -> Nucleus:
        """Give the first nucleus of the cell that has this name, in any letter case."""
        if (found := self.names.index[self.names.str.casefold() == name.strip().casefold()]).empty:
            example = f" Names are like {self.names.iloc[-1]}." if len(self.names) else ""
            raise MorulaError(f"No cell has the name '{name.strip()}'.{example}")
        return nucleus_at(self.lineage, int(np.argmax(self.lineage.nuclei["track"] == found[0])))

    def tag(self, nucleus: Nucleus, word: str, *, descendants: bool = False) -> None:
        """Give a nucleus's cell a word of your own, which becomes the column `WORD_tag`."""
        self._tag(nucleus, word, descendants=descendants, removed=False)

    def untag(self, nucleus: Nucleus, word: str, *, descendants: bool = True) -> None:
        """Take a tag from a nucleus's cell."""
        self._tag(nucleus, word, descendants=descendants, removed=True)

    def fate(self, nucleus: Nucleus, fate: str | None) -> None:
        """Set a cell and its descendants to `ICM`, `TE` or `exclude` in `fates.csv`. None takes that back."""
        self._catch_up()
        if fate is not None and fate.casefold() not in FATE_NAMES:
            raise MorulaError(f"'{fate}' is no fate. Give ICM, TE or exclude.")
        row, fate = self.row(nucleus), fate and FATE_NAMES[fate.casefold()]
        name = self.names[track := self.lineage.nuclei["track"].iloc[row]]
        if not self.lineage.is_cell[row]:
            raise MorulaError(f"{name} is not counted as a cell, so it has no fate. Mark it as a cell first.")
        if (old := said_fates(self.results, self.lineage).get(track)) == fate:
            raise MorulaError(f"{name} is set to {fate} already." if fate else f"No fate was set for {name} itself.")
        text = f"Set {name} and its descendants to {fate}" if fate else f"Took back the fate of {name}"
        nucleus = nucleus_at(self.lineage, row)
        self._remark(Correction(action="fate", text=text, nucleus=nucleus, fate=FateChange(old=old, new=fate)))

    def link(self, first: Nucleus, second: Nucleus) -> None:
        """Say that two nuclei, in either order, are the same cell or mother and daughter."""
        parent, child = sorted((first, second))
        self._pin("link", f"Linked {_name(parent)} to {_name(child)}", child, [Pin("link", (parent, child))])

    def unlink(self, child: Nucleus) -> None:
        """Say that a nucleus does not come from its present parent. The tracker may find it another."""
        row = self.lineage.parents[self.row(child)]
        if row == NO_PARENT:
            raise MorulaError(f"{_name(child).capitalize()} has no link to an earlier frame.")
        parent = nucleus_at(self.lineage, row)
        self._pin("unlink", f"Unlinked {_name(child)} from {_name(parent)}", child, [Pin("unlink", (parent, child))])

    def division(self, mother: Nucleus, *daughters: Nucleus) -> None:
        """Say that a nucleus divides: into the two that are given, or into two that the tracker finds."""
        self._pin("division", f"Marked {_name(mother)} as dividing", mother, [Pin("division", (mother, *daughters))])

    def death(self, nucleus: Nucleus) -> None:
        """Say that this is the last nucleus of a cell that dies."""
        self._pin("death", f"Marked {_name(nucleus)} as its cell's last", nucleus, [Pin("death", (nucleus,))])

    def polar_body(self, nucleus: Nucleus) -> None:
        """Say that this is a polar body."""
        self._pin("polar_body", f"Marked {_name(nucleus)} as a polar body", nucleus, [Pin("polar_body", (nucleus,))])

    def spurious(self, nucleus: Nucleus) -> None:
        """Keep the label, but leave it out of the lineage."""
        self._pin("spurious", f"Marked {_name(nucleus)} as spurious", nucleus, [Pin("spurious", (nucleus,))])

    def cell(self, nucleus: Nucleus) -> None:
        """Say that this belongs to a cell of the embryo."""
        self._pin("cell", f"Marked {_name(nucleus)} as a cell's", nucleus, [Pin("cell", (nucleus,))])

    def accept(self, doubt: DoubtRow) -> None:
        """Say that a doubtful place is right as it is."""
        nucleus = (int(doubt["t"]), int(doubt["label"]))
        text = f"Accepted {_name(nucleus) if nucleus[1] else f'frame {nucleus[0]}'} as it is"
        self._pin("accept", text, nucleus, accepting(doubt, self.lineage))

    def apply(self, doubt: DoubtRow) -> None:
        """Make the fix that a doubt proposes."""
        t, label, fix = int(doubt["t"]), int(doubt["label"]), doubt["fix"]
        if pd.isna(fix) or not fix:
            raise MorulaError("This doubt has no ready fix. Correct it yourself, or accept it.")
        place_um = np.array([doubt[axis] for axis in POSITION], float)
        if fix == "merge":
            self.merge(t, int(doubt["other_label"]), label)
        elif fix == "split":
            self._part(t, label, place_um)
        elif fix == "add":
            self._add(t, place_um)
        else:
            self._pin(fix, f"Corrected {_name((t, label))} as proposed", (t, label), fixing(doubt))

    def row(self, nucleus: Nucleus) -> int:
        """A nucleus's place in `lineage.nuclei`."""
        if (row := row_of(self.lineage, nucleus)) is None:
            raise MorulaError(f"Frame {nucleus[0]} has no nucleus {nucleus[1]}. Check its label.")
        return row

    def save(self, give_up: Callable[[], bool] = lambda: False) -> None:
        """Write the tables, and measure the frames that have changed. `give_up` is asked between the steps."""
        self._catch_up()
        if self.results.step("track").key is None and (nuclei := self._nuclei.exact(give_up)) is not None:
            store_tracking(self.results, self.tracking, nuclei, self.log.pins())
        if self.results.has_step("measure") and not give_up():
            update_measurements(self.results)

    def _expected(self, t: int, place_um: Floats) -> Expected:
        """The cell that the frame lacks there, as it looks in the frames around."""
        self._catch_up()
        lacking = TrackedCells(self.tracking, self._nuclei.current()).lacking_near(t, place_um)
        return lacking or super()._expected(t, place_um)

    def _pin(self, action: str, text: str, nucleus: Nucleus, pins: Sequence[Pin]) -> None:
        self._catch_up()
        pins = [Pin(pin.kind, tuple((as_integer(t), as_integer(label)) for t, label in pin.nuclei)) for pin in pins]
        for pin in pins:
            check_pin(pin, self.lineage.nuclei)
            for named in pin.nuclei:
                if self.lineage.nuclei["status"].iloc[self.row(named)] == Status.OTHER_EMBRYO.value:
                    raise MorulaError(
                        f"{_name(named).capitalize()} belongs to another embryo, which is not tracked. Choose that "
                        f"one with {option('embryo')} in `morula track`, or give {option('embryo', 0)} if they are "
                        "all one."
                    )
        # Tracked first: a decision that the tracker cannot keep must never get into the log.
        tracker = self._tracked(pins)
        self._record(Correction(action=action, text=text, nucleus=nucleus, pins=pins))
        self._keep(tracker)

    def _tag(self, nucleus: Nucleus, word: str, *, descendants: bool, removed: bool) -> None:
        self._catch_up()
        word, row, tags = " ".join(word.split()), self.row(nucleus), self.log.tags()
        if not (0 < len(word) <= LONGEST_TAG and word.isprintable()):
            raise MorulaError(f"A tag has from 1 to {LONGEST_TAG} letters or signs. Give one such as 'injected'.")
        word = next((tag.word for tag in tags if tag.word.casefold() == word.casefold()), word)
        track = self.lineage.nuclei["track"].to_numpy()
        own = np.flatnonzero(track == track[row])
        nearest = own[np.argsort(np.abs(np.arange(len(own)) - np.searchsorted(own, row)), kind="stable")[:3]]
        tag = Tag(word, tuple(nucleus_at(self.lineage, int(each)) for each in nearest), descendants, removed)
        who = self.names[track[row]] + " and its descendants" * descendants
        before, after = (tagged_tracks(self.lineage, each).get(word, False) for each in (tags, [*tags, tag]))
        if np.all(before == after):
            raise MorulaError(f"That changes nothing: the tag '{word}' is {'not' if removed else 'already'} on {who}.")
        text = f"Took the tag '{word}' from {who}" if removed else f"Tagged {who} as '{word}'"
        self._remark(Correction(action="untag" if removed else "tag", text=text, nucleus=tag.nuclei[0], tags=[tag]))

    def _remark(self, edit: Correction) -> None:
        """Make an edit that changes neither labels nor links."""
        _ = self.tracking
        tracker = self._tracker
        self._record(edit)
        self._keep(tracker)

    def _tracked(self, further_pins: Sequence[Pin]) -> Tracker:
        tracker, pins = copy(self._tracker), [*self.log.pins(), *further_pins]
        tracking = tracker.update(self._nuclei.current(), pins)
        if not self._is_mouse and suggests_polar_bodies(tracking):
            tracker.tracking = without_polar_bodies(tracking, pins)
        return tracker

    def _keep(self, tracker: Tracker) -> None:
        self._trackers = dict([*self._trackers.items(), (self._last_edit(), tracker)][-KEPT_TRACKERS:])

    def _last_edit(self) -> int:
        done = self.log.history().done
        return done[-1].number if done else 0

    def _commit(self, line: Correction, changes: Sequence[Change]) -> None:
        self._catch_up()
        edit = self.log.history().lines[line.of - 1] if line.of else line
        nucleus = self.log.nucleus_now(edit) if line.of else edit.nucleus
        if edit.fate and nucleus and row_of(self.lineage, nucleus) is not None:
            fate = edit.fate.old if line.action == "undo" else edit.fate.new
            write_fate(self.results, self.lineage, nucleus, fate)
        self._outdate_tables()
        try:
            super()._commit(line, changes)
        finally:
            self._nuclei.notice(changes)

    def _catch_up(self) -> None:
        """A label file may be saved from Fiji at any time. No lineage from before that is right any more."""
        self.log.settle()
        with self._trackers_lock:
            if self._nuclei.notice_other_programs():
                self._outdate_tables()
                self._trackers.clear()

    def _outdate_tables(self) -> None:
        """Until the tables are saved, the manifest says that they are behind, whatever happens to this process."""
        if self.results.step("track").key is not None:
            self.results.begin("track")


def _name(nucleus: Nucleus) -> str:
    return f"nucleus {as_integer(nucleus[1])} of frame {as_integer(nucleus[0])}"
