"""`corrections.jsonl`: every manual edit, append-only."""

import os
from pathlib import Path

from pydantic import BaseModel

from morula.lineage import Pin


class Correction(BaseModel):
    """One line of the log."""

    frames: list[int]
    """The frames whose labels it changes or names."""
    pins: list[Pin] = []


class CorrectionLog:
    """The edits of one results folder."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def append(self, correction: Correction) -> None:
        """Add a line, which is on disk when this returns."""
        with self.path.open("ab") as log:
            log.write(correction.model_dump_json().encode() + b"\n")
            log.flush()
            os.fsync(log.fileno())

    def read(self) -> list[Correction]:
        """All lines, oldest first."""
        lines = self.path.read_bytes().splitlines() if self.path.exists() else []
        return [Correction.model_validate_json(line) for line in lines]

    def pins(self) -> list[Pin]:
        """The decisions that are in force, oldest first."""
        return [pin for correction in self.read() for pin in correction.pins]

    def frames(self) -> set[int]:
        """The frames that an edit refers to. Segmenting them again would change the meaning of their labels."""
        return {t for correction in self.read() for t in correction.frames}
