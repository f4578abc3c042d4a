"""The lineage as it was at recent exports, which tells another program's edits from those made in Morula since."""

from contextlib import suppress
from pathlib import Path

from morula.atomic import remove_file
from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.lineage import KEY, PARENT, POSITION, Lineage
from morula.lineage.formats import read_lineage
from morula.results import Results
from morula.tables import write_table

FOLDER = "exported"
KEPT_EXPORTS = 10


def remember_export(results: Results, lineage: Lineage) -> None:
    """Keep the lineage's places and links, unless the folder cannot be written to."""
    nuclei = lineage.nuclei.filter([*KEY, *POSITION, *PARENT, "status"])
    with suppress(MorulaError, OSError):
        write_table(results.work / FOLDER / f"{digest(nuclei)}.csv", nuclei)
        for path in _files(results)[KEPT_EXPORTS:]:
            remove_file(path)


def recent_exports(results: Results) -> list[Lineage]:
    """The lineages of recent exports, the newest first."""
    return [read_lineage(path) for path in _files(results)]


def _files(results: Results) -> list[Path]:
    return sorted((results.work / FOLDER).glob("[!.]*.csv"), key=lambda path: -path.stat().st_mtime_ns)
