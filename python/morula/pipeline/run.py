"""`morula run`: every step, each only where it is out of date."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from morula.images import VoxelSize
from morula.images.selection import Crop, Frames, Selection
from morula.pipeline.inputs import attach_images, set_specimen
from morula.pipeline.paired_movies import attach_signals
from morula.pipeline.settings import RunSettings
from morula.pipeline.summary import Summary, summarise
from morula.pipeline.update import update
from morula.pipeline.workers import Cluster, Workers, start_workers
from morula.progress import Progress, silent
from morula.results import writing
from morula.segment import ModelChoice
from morula.specimen import Specimen


def run(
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
    signals: Mapping[str, str | Path] | None = None,
    camera_shift: str | None = None,
    model: ModelChoice | None = None,
    nucleus_size: float | None = None,
    mend: bool | None = None,
    labels: str | Path | None = None,
    embryo: int | None = None,
    specimen: Specimen | None = None,
    workers: int | None = None,
    scheduler: str | Cluster | None = None,
    progress: Progress = silent,
) -> Summary:
    """Segment, register, track, measure and report. A repeated call resumes, and keeps options that it leaves out.

    Args:
        movie: A folder of frames, a glob, or one file.
        output: The results folder.
        voxel_size: Micrometres along z, y and x. Needed where the files do not state it.
        interval: Minutes between frames. Where the files do not state it either, times are in frames.
        channel: The histone channel of a movie that has several: its number from 1, or its name.
        position: Which position, scene or series, if there are several: its number from 1, or its name.
        frames: Frame numbers, or text such as `10-50`. `all` takes an earlier choice back.
        crop: Slices along z, y and x, or text such as `y=50-449,x=100-599`, with the last voxels. `none` takes it back.
        axes: Where the file does not state them rightly: letters such as `TZYX`, or `TZ24` for frames of 24 planes.
        signals: Further channels to measure, by name. `MOVIE#2` is channel 2 of a movie.
        camera_shift: Of the signals' cameras: `auto` (the default), `off`, or `Y,X` or `NAME=Y,X` in pixels.
        model: `bundled` (the default), `blastospim` (a download), a StarDist-3D folder, or an early and a late one.
        nucleus_size: The width of a typical nucleus in micrometres. By default, or with 0, it is found in each frame.
        mend: Whether the lineage mends the labels. By default it does, except those that Morula 0.1.0 made.
        labels: Label images to use in place of segmenting.
        embryo: Which of several embryos in the field to track, as numbered in the summary's notes.
        specimen: `mouse`, `whole-mouse` or `other`, to overrule `auto`. Only a mouse embryo has stages and fates.
        workers: Compute this many frames at a time, each in its own process with its own memory.
        scheduler: A Dask cluster whose workers can read the movie, or its scheduler's address.
        progress: Called with a task's name, the steps done and the steps in all.
    """
    chosen = Selection.of(channel=channel, position=position, frames=frames, crop=crop, axes=axes)
    settings = RunSettings.model_construct(
        movie=movie,
        voxel_size=voxel_size,
        interval=interval,
        **asdict(chosen),
        signals=dict(signals or {}),
        camera_shift=camera_shift,
        model=model,
        nucleus_size=nucleus_size,
        mend=mend,
        labels=labels,
        embryo=embryo,
        specimen=specimen,
    )
    with start_workers(workers, scheduler) as started:
        return run_steps(settings, Path(output), started, progress)


def run_steps(settings: RunSettings, output: Path, workers: Workers, progress: Progress) -> Summary:
    """Run one embryo, on workers that others may share."""
    with writing(output, create=True) as results:
        attach_images(
            results,
            movie=settings.movie,
            labels=settings.labels,
            selection=settings.selection,
            voxel_size=settings.voxel_size,
            interval=settings.interval,
        )
        set_specimen(results, settings.specimen)
        attach_signals(results, settings.signals)
        update(
            results,
            through="report",
            model=settings.model,
            nucleus_size=settings.nucleus_size,
            mend=settings.mend,
            embryo=settings.embryo,
            camera_shift=settings.camera_shift,
            workers=workers,
            progress=progress,
        )
        return summarise(results)
