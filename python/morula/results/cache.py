"""Small tables derived from one frame. Deleting them costs only time."""

import json
from pathlib import Path

import pandas as pd

from morula.atomic import write_text
from morula.results.digests import file_digest


class FrameCache:
    """One table for each kind and frame, valid while its key is the same. Numbers read back exactly."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, kind: str, t: int, key: str) -> pd.DataFrame | None:
        """The table stored under this key, or None."""
        try:
            stored = json.loads(self._path(kind, t).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        if stored["key"] != key:
            return None
        table = pd.DataFrame(stored["columns"])
        return table if len(table) else table.astype(stored["types"])

    def put(self, kind: str, t: int, key: str, table: pd.DataFrame) -> None:
        """Store a table in place of the frame's last one of this kind."""
        stored = {"key": key, "columns": table.to_dict("list"), "types": table.dtypes.astype(str).to_dict()}
        write_text(self._path(kind, t), json.dumps(stored))

    def drop(self, kind: str, t: int) -> None:
        """Forget the frame's table of this kind."""
        self._path(kind, t).unlink(missing_ok=True)

    def digest(self, kind: str, t: int) -> str | None:
        """Changes with the stored table."""
        return file_digest(self._path(kind, t))

    def _path(self, kind: str, t: int) -> Path:
        return self.folder / kind / f"t{t:05d}.json"
