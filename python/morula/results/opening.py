"""Opening a results folder: to read it, or as its only writer."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from morula.atomic import PARTIAL_PREFIX, remove_file
from morula.errors import MorulaError
from morula.folders.guard import EARLIER, Written
from morula.folders.lock import locked
from morula.folders.renumbering import Renumbering
from morula.results.folder import (
    FATES,
    MANIFEST,
    MATCH,
    MATCH_CHANGES,
    OWN_FILES,
    OWN_FOLDERS,
    OWN_NAMES,
    WORK,
    Results,
)
from morula.results.manifest import Manifest


def is_results(path: str | Path) -> bool:
    """Whether a path is a results folder."""
    return (Path(path) / MANIFEST).is_file()


def open_results(path: str | Path) -> Results:
    """Open a results folder for reading."""
    if not (manifest := Manifest.read(Path(path))):
        raise MorulaError(
            f"{path} is not a results folder: it has no {MANIFEST}. Give the folder that `morula run` made."
        )
    return Results(Path(path), manifest)


@contextmanager
def writing(path: str | Path, *, create: bool = False) -> Iterator[Results]:
    """Open a results folder as its only writer. With `create`, it need not exist."""
    path = Path(path)
    if not create:
        open_results(path)
    elif not is_results(path) and (taken := [name for name in OWN_NAMES if (path / name).exists()]):
        raise MorulaError(f"{path} is not a results folder, and Morula would overwrite its {taken[0]}. Choose another.")
    with locked(path, path / WORK / "lock"):
        _remove_partial_files(path)
        results = open_results(path) if is_results(path) else Results(path, Manifest())
        results.corrections.settle()
        yield results


def _remove_partial_files(path: Path) -> None:
    """Remove the files that a killed writer left. Others beside them may be an export's, which takes no lock."""
    partial = f"{PARTIAL_PREFIX}*"
    names = (MANIFEST, FATES, MATCH_CHANGES, Written.FILE, Renumbering.FILE, "*.edited-*", *OWN_FILES)
    patterns = [f"{partial}-{name}" for name in names]
    patterns += [f"{name}/{partial}" for name in (*OWN_FOLDERS, MATCH, EARLIER)]
    for pattern in (*patterns, f"{WORK}/**/{partial}"):
        for leftover in path.glob(pattern):
            remove_file(leftover)
