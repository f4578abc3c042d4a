"""`morula track`."""

from pathlib import Path
from typing import Literal

from pydantic import JsonValue

from morula import __version__
from morula.errors import MorulaError
from morula.images import VoxelSize
from morula.lineage import PARENT
from morula.pipeline.detections import DETECTION_COLUMNS, detections
from morula.pipeline.inputs import attach_images, set_interval
from morula.pipeline.labelling import import_labels
from morula.pipeline.positions import import_positions
from morula.pipeline.summary import Summary, summarise
from morula.pipeline.workers import start_workers
from morula.progress import Progress, silent
from morula.results import NUCLEI, REPORT, REVIEW, TRANSFORMS, Results, digest, is_results, writing
from morula.tables import write_table
from morula.track import track

Method = Literal["global", "paper"]
TABLE_ENDINGS = (".csv", ".tsv", ".txt")
LINEAGE_COLUMNS = [*DETECTION_COLUMNS, *PARENT, "link_probability", "status", "track"]


def track_nuclei(
    source: str | Path,
    output: str | Path | None = None,
    *,
    voxel_size: VoxelSize | None = None,
    interval: float | None = None,
    method: Method | None = None,
    embryo: int | None = None,
    progress: Progress = silent,
) -> Summary:
    """Register the frames and link the nuclei into a lineage.

    `source` is a results folder, which is tracked in place, or label images or a table of
    `t,label,z_um,y_um,x_um[,volume_um3]`, for which `output` is made. The options are those of `morula.run`.
    """
    in_place = is_results(source)
    if in_place and output is not None and Path(output).resolve() != Path(source).resolve():
        raise MorulaError(f"{source} is a results folder, which is tracked in place. Leave -o out, or copy it first.")
    if not in_place and output is None:
        raise MorulaError(f"{source} is not a results folder, so the results need one. Name it with -o.")
    with writing(output or source, create=True) as results:
        set_interval(results, interval)
        if in_place:
            if voxel_size and tuple(voxel_size) != results.manifest.voxel_size_um:
                raise MorulaError(f"{source} has another voxel size. To change it, repeat the command that made it.")
        elif Path(source).suffix.lower() in TABLE_ENDINGS:
            import_positions(results, Path(source))
        else:
            attach_images(results, movie=None, labels=source, voxel_size=voxel_size, interval=interval)
            with start_workers() as workers:
                import_labels(results, workers, progress)
        update_tracking(results, progress, method=method, embryo=embryo)
        if "measure" in results.manifest.stages:
            from morula.pipeline.measure import update_measurements

            update_measurements(results, progress)
        return summarise(results)


def update_tracking(
    results: Results, progress: Progress = silent, *, method: Method | None = None, embryo: int | None = None
) -> None:
    """Bring the track stage up to date with the labels and the corrections. Options not given stay as they were."""
    given: dict[str, JsonValue] = {"method": method, "embryo": embryo}
    settings = {"method": "global", "embryo": None} | results.stage("track").settings
    settings |= {name: value for name, value in given.items() if value is not None}
    nuclei, pins = detections(results, progress), results.corrections.pins()
    key = digest(__version__, nuclei, pins, settings, results.manifest.interval_min)
    if results.is_current("track", key, NUCLEI, TRANSFORMS, REVIEW):
        return
    progress("Tracking", 0, 1)
    tracking = track(nuclei, interval=results.manifest.interval_min, pins=pins, **settings)  # type: ignore[arg-type]
    results.begin("track")
    (results.path / REPORT).unlink(missing_ok=True)
    results.write_nuclei(tracking.lineage.nuclei.reindex(columns=LINEAGE_COLUMNS))
    write_table(results.path / TRANSFORMS, tracking.transforms)
    write_table(results.path / REVIEW, tracking.review)
    results.finish("track", key, settings, tracking.notes)
    progress("Tracking", 1, 1)
