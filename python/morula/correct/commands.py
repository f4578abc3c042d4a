"""`morula correct --from` and `--undo`: corrections that need no window."""

from collections.abc import Callable, Sequence
from contextlib import closing
from copy import copy
from functools import partial
from pathlib import Path

import pandas as pd

from morula.correct import round_trip
from morula.correct.session import Session
from morula.folders.corrections import Correction
from morula.lineage import Pin
from morula.pipeline.polar_bodies import without_polar_bodies
from morula.pipeline.update import update
from morula.progress import Progress, silent
from morula.results import writing
from morula.results.manifest import STEPS
from morula.track import Tracker


def import_lineage(results: str | Path, edited: str | Path, *, progress: Progress = silent) -> list[str]:
    """Make the edits that an export got in TrackMate or Mastodon, as one correction. Return lines on what was done."""
    return _corrected(results, lambda session: session.import_lineage(Path(edited)), progress)


def undo_last(results: str | Path, *, progress: Progress = silent) -> list[str]:
    """Take back the last correction, which may be a whole import. Return lines on what was done."""
    return _corrected(results, lambda session: [f"Undid: {session.undo().text}."], progress)


class _Importer(Session):
    def import_lineage(self, path: Path) -> list[str]:
        trip = round_trip.plan(self, self.results, self.lineage, self._nuclei.current(), path)
        if not trip.is_empty:
            pins, tracker = round_trip.settle(trip, self.lineage, partial(self._tried, trip.nuclei))
            first = min([*trip.relinked, *trip.added, *trip.deleted])
            self._record(
                Correction(action=round_trip.ACTION, text=trip.text, nucleus=first, pins=pins, changes=trip.changes)
            )
            self._keep(tracker)
        return [f"{trip.text}.", *trip.notes]

    def _tried(self, nuclei: pd.DataFrame, further_pins: Sequence[Pin]) -> Tracker:
        """Track nuclei that are not yet in the label files."""
        tracker, pins = copy(self._tracker), [*self.log.pins(), *further_pins]
        tracking = tracker.update(nuclei, pins)
        tracker.tracking = tracking if self._is_mouse else without_polar_bodies(tracking, pins)
        return tracker


def _corrected(folder: str | Path, edit: Callable[[_Importer], list[str]], progress: Progress) -> list[str]:
    """Afterwards the folder has all that it had before, such as its report."""
    with writing(folder) as results:
        last = [name for name in STEPS if name == "track" or results.step(name).key][-1]
        with closing(_Importer(results, progress)) as session:
            lines = edit(session)
            session.save()
        update(results, start="track", through=last, progress=progress)
        return [*lines, *results.notes]
