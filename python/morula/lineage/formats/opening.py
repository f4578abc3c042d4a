"""Which format a path holds."""

from pathlib import Path

from morula.errors import MorulaError
from morula.images import VoxelSize
from morula.images.stored import reading
from morula.lineage.formats import blastospim, ctc, tabular
from morula.lineage.formats.graphs import LineageFile
from morula.lineage.tree import Lineage
from morula.tables.reading import MAX_TABLE_BYTES, TABLE_ENDINGS

XML_START_BYTES = 2**16
"""The root element of an XML file begins within so many, even after a licence."""


def is_lineage(path: str | Path) -> bool:
    """Whether `read_lineage` would take this path for a lineage."""
    path = Path(path)
    if path.is_dir():
        return bool((path / "nuclei.csv").is_file() or ctc.track_list(path) or _geff_in(path) or _is_project(path))
    return path.suffix.lower() in (".json", ".mat", ".xml", ".geff", ".mastodon", *TABLE_ENDINGS)


def has_spots(path: str | Path) -> bool:
    """Whether this is a file of nuclei as points, and not as label images. BigDataViewer's images are XML too."""
    path = Path(path).expanduser()
    if path.is_dir():
        return _geff_in(path) == path or _is_project(path)
    if path.suffix.lower() == ".xml" and path.is_file():
        with reading(path), path.open("rb") as file:
            return b"<TrackMate" in file.read(XML_START_BYTES)
    return path.suffix.lower() in (".geff", ".mastodon", *TABLE_ENDINGS)


def read_lineage(path: str | Path, *, voxel_size: VoxelSize | None = None) -> Lineage:
    """Read a results folder, a table of links, GEFF, a Cell Tracking Challenge folder, TrackMate or MaMuT XML, a
    Mastodon project, another tracker's table of spots, or BlastoSPIM's JSON or `.mat` graph.

    Positions that a file states in voxels are converted with `voxel_size`, and left out without it.
    """
    return open_lineage(path, voxel_size=voxel_size).lineage


def open_lineage(path: str | Path, *, voxel_size: VoxelSize | None = None) -> LineageFile:
    """Read a lineage as `read_lineage` does, with the file's interval and notes."""
    path = Path(path).expanduser()
    if not path.exists():
        raise MorulaError(f"{path} does not exist. Check the path, and that its drive is connected.")
    if not is_lineage(path):
        raise MorulaError(
            f"{path} is not a results folder, and not a lineage that Morula reads: a CSV of links or spots, GEFF, a "
            "Cell Tracking Challenge folder, TrackMate or MaMuT XML, a Mastodon project, or BlastoSPIM JSON or .mat."
        )
    with reading(path):
        if path.stat().st_size > MAX_TABLE_BYTES and path.suffix.lower() != ".mastodon":
            raise MorulaError(f"{path} is larger than {MAX_TABLE_BYTES // 2**20} MB. Export fewer frames, or as GEFF.")
        found = _read(path, voxel_size)
    if not found.has_links:
        raise MorulaError(
            f"{path} has positions but no links. Save the table of links beside it, as NAME-Link.csv for "
            "NAME-Spot.csv or NAME_edges.csv for NAME_spots.csv, or link the nuclei with `morula track`."
        )
    return found


def _read(path: Path, voxel_size: VoxelSize | None) -> LineageFile:
    if tracks := ctc.track_list(path):
        return LineageFile(ctc.read_ctc(tracks, voxel_size))
    if (path / "nuclei.csv").is_file():
        return tabular.read_csv(path / "nuclei.csv", voxel_size)
    if path.is_dir() and (graph := _geff_in(path)):
        from morula.lineage.formats.geff import read_geff

        return read_geff(graph, voxel_size)
    match ".mastodon" if path.is_dir() else path.suffix.lower():
        case ".json":
            return LineageFile(blastospim.read_json(path))
        case ".mat":
            return LineageFile(blastospim.read_mat(path))
        case ".mastodon":
            from morula.lineage.formats.mastodon import read_project

            return read_project(path, voxel_size)
        case ".xml":
            from morula.lineage.formats.trackmate import read_trackmate

            return read_trackmate(path, voxel_size)
    return tabular.read_csv(path, voxel_size)


def _is_project(folder: Path) -> bool:
    return (folder / "model.raw").is_file()


def _geff_in(folder: Path) -> Path | None:
    """The folder itself, or the one graph in a Zarr folder that also holds images."""
    inside = [folder, *(folder.iterdir() if folder.suffix == ".zarr" else ())]
    graphs = [each for each in inside if (each / "nodes" / "ids").is_dir() and (each / "edges").is_dir()]
    return graphs[0] if len(graphs) == 1 else None
