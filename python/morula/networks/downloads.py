"""Published models that are fetched on first use, with pooch, and the folder that keeps them."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import platformdirs
import pooch

from morula.progress import Progress

TIMEOUT_S = 30
MOST_BYTES = 2**30
"""No model comes near this size."""
PIECE_BYTES = 2**18
KB = 1000


def cache_folder() -> Path:
    """Return the folder of downloaded models."""
    return Path(os.environ.get("MORULA_CACHE") or platformdirs.user_cache_dir("morula")) / "models"


def fetch(address: str, path: Path, progress: Progress, *, sha256: str | None = None) -> None:
    """Download a file, unless it is there with the right hash. It appears only when it is whole.

    A failure raises an `OSError` or a `ValueError`, which `cause_of` puts into words.
    """
    pooch.get_logger().setLevel("WARNING")
    bar = _Bar(f"Downloading {path.name} (kB)", progress)
    web = pooch.HTTPDownloader(progressbar=bar, chunk_size=PIECE_BYTES, timeout=TIMEOUT_S)
    pooch.retrieve(address, sha256, path.name, path.parent, downloader=_copy if address.startswith("file:") else web)


def cause_of(error: Exception) -> str:
    """Return the first cause of a failure, without the layers that the HTTP library has wrapped around it."""
    first: BaseException = error
    while inner := first.__cause__ or first.__context__:
        first = inner
    text = getattr(first, "strerror", None) or str(first)
    return "its hash is not the published one" if "known hash" in text else text.partition(" for url")[0]


def _copy(address: str, path: str, _: object) -> None:
    shutil.copyfile(url2pathname(urlsplit(address).path), path)


@dataclass
class _Bar:
    """Pooch takes this for a progress bar of tqdm. It also stops a download that is too large."""

    task: str
    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        if max(self.done, self.total) > MOST_BYTES:
            raise ValueError("it is far larger than a model")
        if self.total >= KB:
            self.progress(self.task, min(self.done, self.total) // KB, self.total // KB)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass
