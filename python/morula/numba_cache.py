"""A place for Numba's compiled code. Without one it refuses to import a module that asks for a cache."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path


def provide_cache() -> None:
    """Give Numba a temporary folder where its own places are read-only, as in a cluster's container."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 (a user may have no home)
    places = (Path(__file__).with_name("__pycache__"), Path(home))
    if not os.environ.get("NUMBA_CACHE_DIR") and not any(map(_can_hold_files, places)):
        os.environ["NUMBA_CACHE_DIR"] = folder = tempfile.mkdtemp(prefix="morula-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)


def _can_hold_files(folder: Path) -> bool:
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(path))
    return nearest.is_dir() and os.access(nearest, os.W_OK)
