"""Small tables derived from one frame. Deleting them costs only time."""

import json
from functools import lru_cache
from pathlib import Path

import pandas as pd

from morula.atomic import remove_file, write_text
from morula.folders.digests import file_digest

REMEMBERED_TABLES = 4096
"""So many tables are kept in memory too, because each correction asks for every frame's tables again."""


class FrameCache:
    """One table for each kind and frame, valid while its key is the same. Numbers read back exactly."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, kind: str, t: int, key: str) -> pd.DataFrame | None:
        """The table whose key is this, or starts with this and a space; else None."""
        stored = _read(self._path(kind, t), self.digest(kind, t))
        return stored[1].copy(deep=False) if stored and f"{stored[0]} ".startswith(f"{key} ") else None

    def put(self, kind: str, t: int, key: str, table: pd.DataFrame) -> None:
        """Store a table in place of the frame's last one of this kind."""
        stored = {"key": key, "columns": table.to_dict("list"), "types": table.dtypes.astype(str).to_dict()}
        write_text(self._path(kind, t), json.dumps(stored))

    def drop(self, kind: str, t: int) -> None:
        """Forget the frame's table of this kind."""
        remove_file(self._path(kind, t))

    def digest(self, kind: str, t: int) -> str | None:
        """Changes with the stored table."""
        return file_digest(self._path(kind, t))

    def _path(self, kind: str, t: int) -> Path:
        return self.folder / kind / f"t{t:05d}.json"


@lru_cache(REMEMBERED_TABLES)
def _read(path: Path, version: str | None) -> tuple[str, pd.DataFrame] | None:
    try:
        stored = json.loads(path.read_bytes())
        table = pd.DataFrame(stored["columns"])
        return stored["key"], table if len(table) else table.astype(stored["types"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
