"""What has been measured in a results folder, kept so that only what changes is measured again."""

import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from morula.atomic import replacing
from morula.measure.runs import Floats

SAVE_EVERY_S = 20.0
"""How much work a killed run may lose."""


class Measured:
    """Small arrays by name, in one file: after a correction, hundreds of files would take longer than the measuring."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: dict[str, tuple[str, Floats]] = {}
        self.used: set[str] = set()
        self.saved_at = time.monotonic()
        with suppress(FileNotFoundError, ValueError, KeyError, EOFError, zipfile.BadZipFile), path.open("rb") as file:
            stored = np.load(file)
            shapes = stored["shapes"]
            pieces = np.split(stored["values"], np.cumsum(shapes.prod(axis=1)))
            for (name, version), shape, piece in zip(stored["keys"].tolist(), shapes, pieces, strict=False):
                self.entries[name] = version, piece.reshape(shape)

    def get(self, name: str, version: str | None) -> Floats | None:
        """The array of this name, if it has this version. None takes any version: its input cannot be reached."""
        self.used.add(name)
        found, values = self.entries.get(name, (None, None))
        return values if version in (found, None) else None

    def put(self, name: str, version: str, values: Floats) -> None:
        """Keep an array of rows and columns."""
        self.used.add(name)
        self.entries[name] = version, values
        if time.monotonic() - self.saved_at > SAVE_EVERY_S:
            self.save()

    def save(self) -> None:
        """Write the file."""
        arrays = [values for _, values in self.entries.values()]
        with replacing(self.path) as partial:
            np.savez(
                partial,
                keys=np.array([(name, version) for name, (version, _) in self.entries.items()], str),
                shapes=np.array([values.shape for values in arrays], int).reshape(-1, 2),
                values=np.concatenate([np.empty(0), *(values.ravel() for values in arrays)]),
            )
        self.saved_at = time.monotonic()


@contextmanager
def keeping_measurements(path: Path) -> Iterator[Measured]:
    """Saves also after an error. After success, what was not asked for is dropped."""
    measured = Measured(path)
    try:
        yield measured
        measured.entries = {name: entry for name, entry in measured.entries.items() if name in measured.used}
    finally:
        measured.save()
