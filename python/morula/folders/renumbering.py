"""`renumbered.json`: which nuclei the corrections mean, after a table of positions came back with other labels."""

from collections.abc import Iterable

from pydantic import BaseModel

from morula.folders.records import Record
from morula.lineage import Nucleus, Pin


class Edition(BaseModel):
    """One version of the table."""

    last_edit: int
    """The edits up to this number, and after the edition before, name its nuclei."""
    nuclei: list[tuple[int, int, float, float, float]]
    """`t, label, z_um, y_um, x_um` in the frames that those edits name."""
    now: list[tuple[int, int, int | None]] = []
    """`t`, the label then and the label now, where they differ. None for a nucleus that is gone."""


class Renumbering(Record):
    """The log is never rewritten, so its pins are translated as they are read."""

    FILE = "renumbered.json"

    editions: list[Edition] = []

    def translated(self, edit: int, pins: list[Pin]) -> list[Pin]:
        """Return the pins of this edit with today's labels, less those that name a nucleus that is gone."""
        changes = next((edition.now for edition in self.editions if edit <= edition.last_edit), [])
        now = {(t, old): new for t, old, new in changes}
        return [
            Pin(pin.kind, tuple((t, now.get((t, label)) or label) for t, label in pin.nuclei))
            for pin in pins
            if all(now.get(nucleus, True) for nucleus in pin.nuclei)
        ]

    def nuclei_now(self, edit: int, nuclei: Iterable[Nucleus]) -> list[Nucleus]:
        """Return these nuclei of an edit with today's labels, less those that are gone."""
        return [pin.nuclei[0] for pin in self.translated(edit, [Pin("cell", (nucleus,)) for nucleus in nuclei])]
