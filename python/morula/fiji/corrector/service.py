"""The child process that holds the results folder and makes the edits."""

import gc
import threading
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

from morula.correct.session import correcting
from morula.errors import MorulaError
from morula.fiji.child import Message, serve
from morula.fiji.corrector.colouring import Colouring
from morula.fiji.corrector.commands import COMMON
from morula.fiji.corrector.describing import describe, embryo_view
from morula.fiji.corrector.lineages import LineageControls
from morula.fiji.corrector.tree import describe_tree
from morula.mend import growing
from morula.progress import Progress, silent
from morula.track import Tracker, Tracking

QUIET_SECONDS = 2.0
"""The tables are written when no edit has come for this long: writing them takes longer than an edit does."""
WARM_UP_SECONDS = 0.7
"""The compiled code is loaded this long after opening, by when the window has had the processor to itself."""
LABELS_CHANGED = "Tracking"
"""The task that is reported as soon as an edit is on disk. The window then reads the labels again."""
LOOKING = ("next_doubt", "previous_doubt", "sister", "find", "cancel")
"""Commands that change nothing, and so need not wait while the tables are written."""


class Service:
    """Answers `open`, then what the user does, then `close`. A refusal is part of the state, and no fault."""

    def __init__(self) -> None:
        self._closer = ExitStack()
        self._progress: Progress = silent
        self._drawn: Tracking | None = None
        self._coloured: tuple[str, int] | None = None
        self._saving: threading.Timer | None = None
        self._interrupted = threading.Event()
        self._warning = ""

    def answer(self, request: Message, progress: Progress) -> Message:
        """Answer one request of the window."""
        fields, self._progress = dict(request.fields), progress
        action = fields.pop("do")
        if action == "open":
            return self._state(self._open(fields["path"]))
        if action == "close":
            self._hold_saving()
            self._closer.close()
            return Message()
        controls = self.controls
        more: dict[str, Any] = {}
        controls.go = None
        try:
            match action:
                case "embryo":
                    more["embryo"] = embryo_view(controls, fields["t"])
                case "step" | "leave":
                    controls.step(fields["t"])
                    controls.go = controls.go if action == "step" else None
                case "colour":
                    self._colouring.choose(fields["by"])
                case "export_rois":
                    controls.message = self._export_rois(Path(fields["path"]), fields["t"])
                case _:
                    self._act(action, fields)
        except MorulaError as error:
            controls.message, more["refused"] = str(error), True
        return self._state(more)

    def _open(self, path: str) -> dict[str, Any]:
        session = self.session = self._closer.enter_context(correcting(path, progress=self._progress))
        self.controls = LineageControls(session, lambda: self._progress(LABELS_CHANGED, 0, 1))
        self._colouring = Colouring(session)
        threading.Timer(WARM_UP_SECONDS, _warm_up).start()
        notice = None
        if session.results.manifest.movie and not session.recent.images:
            try:
                session.results.movie()
            except MorulaError as error:
                notice = f"Only the labels can be shown. {error}"
        self._warning = notice or " ".join(session.results.notes)
        cells = session.lineage.nuclei["t"][session.lineage.is_cell]
        view = embryo_view(self.controls, int(cells.iloc[0]) if len(cells) else session.frames[0])
        self._save_later()
        gc.freeze()  # Or each full collection walks the libraries' objects, in the middle of an edit.
        commands = [asdict(command) for command in self.controls.commands]
        return {"commands": commands, "common": COMMON, "embryo": view, "notice": notice}

    def _act(self, action: str, fields: dict[str, Any]) -> None:
        """Call the controls' method of that name."""
        self.controls.message = ""
        if fields.get("name") in LOOKING or (action in ("click", "pick") and self.controls.waiting is None):
            getattr(self.controls, action)(**fields)
            return
        self._hold_saving()
        try:
            getattr(self.controls, action)(**fields)
        finally:
            _ = self.session.tracking  # Here, so that the thread that saves never has to track.
            self._save_later()

    def _state(self, more: dict[str, Any]) -> Message:
        fields, payload = describe(self.controls) | more, b""
        if self._warning:
            fields["message"], fields["refused"], self._warning = (
                f"{fields['message']} {self._warning}".strip(),
                True,
                "",
            )
        fields["edited"], line = self.session.tracking is not self._drawn, self.session.log.history().last_number
        if fields["edited"] or self._coloured != (self._colouring.chosen, line):
            fields["tree"], payload = describe_tree(self.session, self._colouring)
            self._drawn, self._coloured = self.session.tracking, (self._colouring.chosen, line)
        return Message(
            fields | {"colouring": self._colouring.chosen, "colourings": [*self._colouring.choices]}, payload
        )

    def _export_rois(self, path: Path, t: int) -> str:
        """Write a frame's ROIs into a temporary file, placed as in the window's hyperstack."""
        from morula.images.rois.writing import label_rois, write_rois

        rois = [roi for _, each in label_rois(self.session.labels(t)) for roi in each]
        if not rois:
            raise MorulaError(f"Frame {t} has no nuclei.")
        if len(self.session.frames) > 1:
            for roi in rois:
                roi.c_position, roi.z_position, roi.t_position = 1, roi.position, self.session.frames.index(t) + 1
                roi.position = 0
        write_rois(path, rois)
        return f"Put {len(rois)} ROIs of frame {t} into the ROI Manager."

    def _save_later(self) -> None:
        self._interrupted.clear()
        self._saving = threading.Timer(QUIET_SECONDS, self._save)
        self._saving.start()

    def _hold_saving(self) -> None:
        """Nothing else writes when this returns."""
        if self._saving:
            self._interrupted.set()
            self._saving.cancel()
            self._saving.join()

    def _save(self) -> None:
        try:
            self.session.save(self._interrupted.is_set)
        except MorulaError as error:
            self._warning = f"Your edits are saved, but the tables are behind. {error}"


def _warm_up() -> None:
    Tracker.warm_up()
    growing.warm_up()


if __name__ == "__main__":
    serve(Service().answer)
