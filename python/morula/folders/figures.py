"""Which files in the folder `figures` are a report's own, so that old ones can be told from a user's."""

from collections.abc import Sequence
from pathlib import Path

from morula.atomic import PARTIAL_PREFIX, write_text

FIGURES = "figures"
ENDINGS = (".svg", ".pdf", ".csv")
WRITTEN = ".written"
"""Lists the charts' names."""


def has_figures(beside: Path) -> bool:
    """Whether each file of each listed chart is there."""
    folder = beside / FIGURES
    files = [folder / f"{name}{ending}" for name in _listed(folder) for ending in ENDINGS]
    return all(file.exists() for file in (folder / WRITTEN, *files))


def keep_figures(beside: Path, names: Sequence[str]) -> None:
    """Remove the listed charts but for these, and list these. Call it before they are written."""
    folder = beside / FIGURES
    old = set(_listed(folder)) - set(names)
    for file in folder.glob("*"):
        if (file.suffix in ENDINGS and file.stem in old) or file.name.startswith(PARTIAL_PREFIX):
            file.unlink()
    if names or folder.exists():
        write_text(folder / WRITTEN, "\n".join(names))


def _listed(folder: Path) -> list[str]:
    return (folder / WRITTEN).read_text("utf-8", "replace").split() if (folder / WRITTEN).exists() else []
