"""Which format a path holds."""

from pathlib import Path

from morula.errors import MorulaError
from morula.images import VoxelSize
from morula.images.stored import reading
from morula.lineage.formats import blastospim, ctc, tabular
from morula.lineage.tree import Lineage
from morula.tables.reading import MAX_TABLE_BYTES, TABLE_ENDINGS


def is_lineage(path: str | Path) -> bool:
    """Whether `read_lineage` would take this path for a lineage."""
    path = Path(path)
    if path.is_dir():
        return bool((path / "nuclei.csv").is_file() or ctc.track_list(path) or _geff_in(path))
    return path.suffix.lower() in (".json", ".mat", ".xml", ".geff", *TABLE_ENDINGS)


def read_lineage(path: str | Path, *, voxel_size: VoxelSize | None = None) -> Lineage:
    """Read a results folder, a table of links, GEFF, a Cell Tracking Challenge folder, TrackMate or MaMuT XML, a
    Mastodon table, or BlastoSPIM's JSON or `.mat` graph.

    Positions that a file states in voxels are converted with `voxel_size`, and left out without it.
    """
    path = Path(path).expanduser()
    if not path.exists():
        raise MorulaError(f"{path} does not exist. Check the path, and that its drive is connected.")
    if not is_lineage(path):
        raise MorulaError(
            f"{path} is not a results folder, and not a lineage that Morula reads: a CSV of links, GEFF, a Cell "
            "Tracking Challenge folder, TrackMate or MaMuT XML, or BlastoSPIM JSON or .mat."
        )
    with reading(path):
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise MorulaError(f"{path} is larger than {MAX_TABLE_BYTES // 2**20} MB. Export fewer frames, or as GEFF.")
        if tracks := ctc.track_list(path):
            return ctc.read_ctc(tracks, voxel_size)
        if path.is_dir() and (graph := _geff_in(path)) and not (path / "nuclei.csv").is_file():
            from morula.lineage.formats.geff import read_geff

            return read_geff(graph, voxel_size)
        match path.suffix.lower() if path.is_file() else None:
            case ".json":
                return blastospim.read_json(path)
            case ".mat":
                return blastospim.read_mat(path)
            case ".xml":
                from morula.lineage.formats.trackmate import read_trackmate

                return read_trackmate(path, voxel_size)
        return tabular.read_csv(path / "nuclei.csv" if path.is_dir() else path)


def _geff_in(folder: Path) -> Path | None:
    """The folder itself, or the one graph in a Zarr folder that also holds images."""
    inside = [folder, *(folder.iterdir() if folder.suffix == ".zarr" else ())]
    graphs = [each for each in inside if (each / "nodes" / "ids").is_dir() and (each / "edges").is_dir()]
    return graphs[0] if len(graphs) == 1 else None
