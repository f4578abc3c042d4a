"""`morula export`: the lineage, the transforms or registered labels, for another program."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from morula.errors import MorulaError
from morula.export.analysis_columns import with_findings
from morula.export.history import remember_export
from morula.export.rois import export_rois
from morula.export.whole_movie import crop_corner, moved, time_points
from morula.folders.guard import guarding, is_other_kind
from morula.folders.outputs import names_in
from morula.images import Labels
from morula.lineage import NO_PARENT, PARENT, POSITION, Lineage
from morula.lineage.formats import blastospim, ctc, tabular
from morula.lineage.formats.registered_labels import GRID, write_registered
from morula.lineage.names import with_names
from morula.measure.geometry import describe_nuclei
from morula.mentions import option
from morula.pipeline.detections import kept_geometry
from morula.progress import Progress, silent
from morula.register.transforms import poses_at
from morula.results import Results, open_results
from morula.results.folder import FATES, MANIFEST, OWN_NAMES

Format = Literal["ctc", "geff", "trackmate", "mastodon", "blastospim", "blastospim-transforms", "registered", "rois"]
FILE_ENDINGS = {"trackmate": ".xml", "mastodon": ".csv", "blastospim": ".json", "blastospim-transforms": ".json"}
"""The other formats are folders."""
OPENINGS = {"trackmate": "<TrackMate", "mastodon": "X,Y,Z,", "blastospim": '{"Edges"', "blastospim-transforms": "["}
"""What an earlier export begins with."""
FOLDER_MARKS = {"ctc": ctc.FRAMES, "geff": "nodes", "registered": GRID}
"""What an earlier export holds."""
WITH_SPOTS = ("geff", "trackmate", "mastodon")
"""These formats have room for signals and fates, and may come back edited."""


@dataclass(frozen=True)
class Export:
    """The file or folder that an export wrote, and how much it holds."""

    path: Path
    nuclei: int
    links: int
    notes: tuple[str, ...]


def export_results(
    results: str | Path,
    output: str | Path,
    *,
    format: Format,
    cells_only: bool = False,
    image: bool = True,
    progress: Progress = silent,
) -> Export:
    """Write the lineage, the transforms or registered labels for another program.

    `cells_only` leaves out polar bodies, debris and whatever else is not a cell of the embryo. With `image`, a
    TrackMate file gets a small copy of a movie that TrackMate could not show as it is.
    """
    if format not in get_args(Format):
        raise MorulaError(f"There is no format {format}. Choose from {', '.join(get_args(Format))}.")
    folder = open_results(results)
    path = _target(folder, Path(output), format)
    lineage = Lineage(with_names(folder.lineage()))
    _check_labels_are_tracked(folder)
    lineage = with_findings(folder, lineage) if format in WITH_SPOTS else lineage
    lineage = _cells_of(lineage) if cells_only else lineage
    place = path.resolve()
    with guarding(place.parent, [place.name]) as kept:
        notes = _write(folder, lineage, path, format, cells_only, image, progress)
    if format in WITH_SPOTS:
        remember_export(folder, lineage)
    notes += kept
    if others := int((~lineage.is_cell).sum()):
        notes.append(
            f"{others:,} of the nuclei are polar bodies, debris or the like; {option('cells_only')} leaves them out."
        )
    return Export(path, len(lineage.nuclei), int((lineage.parents != NO_PARENT).sum()), tuple(notes))


def _check_labels_are_tracked(results: Results) -> None:
    """A label file may have been edited in another program."""
    nuclei = results.nuclei()
    for t in results.manifest.frames if results.manifest.table is None else []:
        if (now := kept_geometry(results, t)) is None:
            now = describe_nuclei(results.labels.read(t), results.voxel_size)
        tracked = nuclei.loc[nuclei["t"] == t, ["label", *POSITION, "volume_um3"]]
        if len(now) != len(tracked) or not np.allclose(now[tracked.columns], tracked):
            raise MorulaError(f"{results.labels.path(t)} has changed since it was tracked. Run `morula track` again.")


def _write(
    results: Results, lineage: Lineage, path: Path, format: Format, cells_only: bool, image: bool, progress: Progress
) -> list[str]:
    manifest, frames = results.manifest, results.manifest.frames

    def labels_of(t: int) -> Labels:
        labels = results.labels.read(t)
        kept = lineage.nuclei.loc[lineage.nuclei["t"] == t, "label"].to_numpy()
        return labels.renumbered(kept, kept) if cells_only else labels

    match format:
        case "ctc":
            ctc.write_ctc(path, lineage, frames, labels_of, results.voxel_size, progress)
            if frames != list(range(len(frames))):
                return [f"The masks count from 0, as the format demands; {ctc.FRAMES} gives each one's frame."]
        case "geff":
            from morula.lineage.formats.geff import write_geff

            write_geff(path, lineage, manifest.interval_min)
        case "trackmate":
            return _write_trackmate(results, lineage, path, image, progress)
        case "mastodon":
            tabular.write_mastodon(path, moved(lineage, crop_corner(results)), time_points(results))
        case "blastospim":
            blastospim.write_json(path, lineage)
        case "blastospim-transforms":
            residuals = results.transforms().set_index("t")["residual_um"].to_dict()
            blastospim.write_transforms(path, lineage.nuclei, _poses(results), residuals)  # type: ignore[arg-type]
            if 0 in frames:
                return ["BlastoSPIM counts frames from 1, so the step from frame 0 has no entry."]
        case "rois":
            _ = results.voxel_size  # Refuses results that were made from a table.
            export_rois(results, path, labels_of, progress)
        case "registered":
            write_registered(path, _poses(results), labels_of, results.voxel_size, progress)
    return []


def _write_trackmate(results: Results, lineage: Lineage, path: Path, image: bool, progress: Progress) -> list[str]:
    from morula.export import view
    from morula.lineage.formats.trackmate import Backdrop, write_trackmate

    manifest, notes = results.manifest, []
    if not (backdrop := view.own_movie(results)) and image and manifest.movie:
        view.check_view(beside := path.with_suffix(view.ENDING))
        if backdrop := view.write_view(results, beside, progress):
            notes.append(f"{beside.name} is a small copy of the movie, on which the spots are shown. Keep it beside.")
    if not backdrop and manifest.shape:
        corner = crop_corner(results)
        z, y, x = (manifest.shape + np.rint(corner / results.voxel_size).astype(int)).tolist()
        lineage, backdrop = moved(lineage, corner), Backdrop(None, time_points(results), (z, y, x), results.voxel_size)
    write_trackmate(path, lineage, interval=manifest.interval_min, backdrop=backdrop)
    return notes


def _poses(results: Results) -> dict[int, np.ndarray]:
    frames, transforms = results.manifest.frames, results.transforms()
    if transforms.empty:
        raise MorulaError(f"{results.path} has no nuclei, so nothing was registered. Check its labels.")
    return dict(zip(frames, poses_at(transforms, frames), strict=True))


def _target(results: Results, output: Path, format: Format) -> Path:
    """The path to write, which is never a part of the results or of their inputs."""
    if ending := FILE_ENDINGS.get(format):
        output = output / f"{format}{ending}" if output.is_dir() else output
    place, manifest = output.resolve(), results.manifest
    own = [results.work, *(results.path / name for name in (*OWN_NAMES, MANIFEST, FATES))]
    inputs = [manifest.movie, manifest.labels, manifest.table, *manifest.signals.values()]
    if any(place.is_relative_to(part.resolve()) for part in own) or any(
        source and Path(source.path).is_relative_to(place) for source in inputs
    ):
        raise MorulaError(
            f"{output} is part of {results.path} or of its input. Name another place with {option('output')}."
        )
    if ending and not output.suffix:
        return _target(results, output.with_suffix(ending), format)
    if ending and output.suffix.lower() != ending:
        raise MorulaError(f"{output} has the wrong ending for {format}. Name a file that ends in {ending}.")
    if ending and is_other_kind(place, OPENINGS[format]):
        raise MorulaError(f"{output} exists, and is not an earlier export. Name another place with {option('output')}.")
    if not ending and output.exists():
        _check_folder(output, format)
    return output


def _check_folder(output: Path, format: Format) -> None:
    """Refuse, before the guard copies it, a folder that no export would replace."""
    if not output.is_dir():
        raise MorulaError(f"{output} is a file, and {format} is a folder. Name a new folder.")
    if format == "rois" and any(output.iterdir()):
        # Not even an earlier export is replaced: people correct these files where they are.
        raise MorulaError(f"{output} exists, and may hold ROIs that someone has corrected. Name a new folder.")
    if names_in(output) and not (output / FOLDER_MARKS[format]).exists():
        raise MorulaError(f"{output} exists, and holds something other than an earlier export. Name a new folder.")


def _cells_of(lineage: Lineage) -> Lineage:
    nuclei = lineage.nuclei.copy()
    nuclei[PARENT] = nuclei[PARENT].where(nuclei["parent_t"].notna() & lineage.is_cell[lineage.parents], axis="index")
    return Lineage(nuclei[lineage.is_cell])
