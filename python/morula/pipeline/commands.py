"""`morula segment`, `morula track` and `morula measure`: the commands that run one step."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from morula.errors import MorulaError
from morula.images import VoxelSize
from morula.images.selection import Crop, Frames, Selection
from morula.lineage.formats import has_spots
from morula.mentions import option
from morula.pipeline.inputs import attach_images, set_interval
from morula.pipeline.label_import import import_labels
from morula.pipeline.paired_movies import attach_signals
from morula.pipeline.positions import import_positions
from morula.pipeline.summary import Summary, summarise
from morula.pipeline.track import TrackingMethod
from morula.pipeline.update import update
from morula.pipeline.workers import Cluster, start_workers
from morula.progress import Progress, silent
from morula.results import is_results, writing
from morula.results.manifest import StepName
from morula.segment import ModelChoice


def segment_movie(
    movie: str | Path,
    output: str | Path,
    *,
    voxel_size: VoxelSize | None = None,
    interval: float | None = None,
    channel: int | str | None = None,
    position: int | str | None = None,
    frames: Frames | None = None,
    crop: Crop | None = None,
    axes: str | None = None,
    model: ModelChoice | None = None,
    nucleus_size: float | None = None,
    workers: int | None = None,
    scheduler: str | Cluster | None = None,
    progress: Progress = silent,
) -> Summary:
    """Find the nuclei of each frame that is not yet done. The options are those of `morula.run`."""
    selection = Selection.of(channel=channel, position=position, frames=frames, crop=crop, axes=axes)
    with writing(output, create=True) as results:
        attach_images(results, movie=movie, selection=selection, voxel_size=voxel_size, interval=interval)
        with start_workers(workers, scheduler) as started:
            update(
                results, through="segment", model=model, nucleus_size=nucleus_size, workers=started, progress=progress
            )
        return summarise(results)


def track_nuclei(
    source: str | Path,
    output: str | Path | None = None,
    *,
    voxel_size: VoxelSize | None = None,
    interval: float | None = None,
    channel: int | str | None = None,
    position: int | str | None = None,
    frames: Frames | None = None,
    crop: Crop | None = None,
    axes: str | None = None,
    method: TrackingMethod | None = None,
    embryo: int | None = None,
    progress: Progress = silent,
) -> Summary:
    """Register the frames and link the nuclei into a lineage.

    `source` is a results folder, which is tracked in place, or label images, another tracker's spots or a table of
    `t,label,z_um,y_um,x_um[,volume_um3]`, for which `output` is made. The options are those of `morula.run`.
    """
    in_place = is_results(source)
    if in_place and output is not None and Path(output).resolve() != Path(source).resolve():
        raise MorulaError(
            f"{source} is a results folder, which is tracked in place. Leave {option('output')} out, or copy it first."
        )
    if not in_place and output is None:
        raise MorulaError(
            f"{source} is not a results folder, so the results need one. Name it with {option('output')}."
        )
    selection = Selection.of(channel=channel, position=position, frames=frames, crop=crop, axes=axes)
    if selection != Selection() and (in_place or has_spots(source)):
        raise MorulaError(
            f"{option('channel')}, {option('position')}, {option('frames')}, {option('crop')} and {option('axes')} "
            f"choose among label images, which {source} is not. Leave them out."
        )
    with writing(output or source, create=True) as results:
        if in_place:
            if voxel_size and tuple(voxel_size) != results.manifest.voxel_size_um:
                raise MorulaError(f"{source} has another voxel size. To change it, repeat the command that made it.")
        elif has_spots(source):
            import_positions(results, Path(source), voxel_size, interval)
        else:
            attach_images(
                results, movie=None, labels=source, selection=selection, voxel_size=voxel_size, interval=interval
            )
            with start_workers() as workers:
                import_labels(results, workers, progress)
        set_interval(results, interval)
        last: StepName = "measure" if results.has_step("measure") else "track"
        update(results, start="track", through=last, method=method, embryo=embryo, progress=progress)
        return summarise(results)


def measure_nuclei(
    folder: str | Path,
    *,
    signals: Mapping[str, str | Path] | None = None,
    camera_shift: str | None = None,
    forget: Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Summary:
    """Add each nucleus's shape and signals to `nuclei.csv` of a results folder. Only what has changed is measured.

    `forget` names signals to drop. The other options are those of `morula.run`, and are kept for later calls.
    """
    with writing(folder) as results, start_workers(workers, scheduler) as started:
        for name in forget:
            if results.manifest.signals.pop(name, None) is None:
                raise MorulaError(
                    f"{folder} has no signal named {name}. Give {option('forget')} a name from morula.json."
                )
        attach_signals(results, signals or {})
        update(
            results, start="measure", through="measure", camera_shift=camera_shift, workers=started, progress=progress
        )
        return summarise(results)
