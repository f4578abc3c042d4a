"""Which files in the folder `figures` are a report's own, so that old ones can be told from a user's."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from morula.atomic import PARTIAL_PREFIX, remove_file, write_text
from morula.folders.guard import guarding

FIGURES = "figures"
ENDINGS = (".svg", ".pdf", ".csv")
WRITTEN = ".written"
"""This hidden file lists the charts' names."""


def has_figures(beside: Path) -> bool:
    """Whether each file of each listed chart is there."""
    folder = beside / FIGURES
    return all((folder / name).exists() for name in (WRITTEN, *_files(_listed(folder))))


@contextmanager
def renewing_figures(beside: Path, names: Sequence[str]) -> Iterator[list[str]]:
    """Let the block write these charts in place of the listed ones. Give the notes of `guarding`."""
    folder = beside / FIGURES
    old = _files(set(_listed(folder)) - set(names))
    with guarding(folder, [*old, *_files(names)], home=beside) as notes:
        for file in (*(folder / name for name in old), *folder.glob(f"{PARTIAL_PREFIX}*")):
            remove_file(file)
        if names or folder.exists():
            write_text(folder / WRITTEN, "\n".join(names))
        yield notes


def discard_figures(beside: Path) -> list[str]:
    """Remove the listed charts, and give the notes of `guarding`."""
    with renewing_figures(beside, []) as notes:
        pass
    return notes


def _files(charts: Iterable[str]) -> list[str]:
    return [f"{name}{ending}" for name in charts for ending in ENDINGS]


def _listed(folder: Path) -> list[str]:
    names = (folder / WRITTEN).read_text("utf-8", "replace").split() if (folder / WRITTEN).exists() else []
    return [name for name in names if Path(name).name == name]
