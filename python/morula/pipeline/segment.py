"""`morula segment`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from pydantic import JsonValue

from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.images import VoxelSize
from morula.pipeline.detections import update_detections
from morula.pipeline.importing import import_labels
from morula.pipeline.inputs import attach_images
from morula.pipeline.labelling import Labelled, label_frames
from morula.pipeline.model_pair import forget_pair, label_with_pair
from morula.pipeline.segment_jobs import segment_frame
from morula.pipeline.summary import Summary, summarise
from morula.pipeline.workers import Cluster, Workers, start_workers
from morula.progress import Progress, silent
from morula.results import Results, writing
from morula.segment import ModelChoice, find_models, model_names


def segment_movie(
    movie: str | Path,
    output: str | Path,
    *,
    voxel_size: VoxelSize | None = None,
    interval: float | None = None,
    channel: int | str | None = None,
    model: ModelChoice | None = None,
    workers: int | None = None,
    scheduler: str | Cluster | None = None,
    progress: Progress = silent,
) -> Summary:
    """Find the nuclei of each frame that is not yet done. The options are those of `morula.run`."""
    with writing(output, create=True) as results:
        attach_images(results, movie=movie, channel=channel, voxel_size=voxel_size, interval=interval)
        with start_workers(workers, scheduler) as started:
            update_labels(results, model, started, progress)
        return summarise(results)


def update_labels(results: Results, model: ModelChoice | None, workers: Workers, progress: Progress) -> None:
    """Bring the segment stage up to date. Without a `model`, the labels come from where they last came."""
    if results.manifest.labels:
        if model is not None:
            raise MorulaError(
                f"{results.path} takes its labels from {results.manifest.labels.path}, so --model has no use. "
                "Leave it out, or segment into another folder."
            )
        forget_pair(results)
        import_labels(results, workers, progress)
        return
    last = results.stage("segment").settings
    names = model_names(model or [str(last[key]) for key in ("model", "late_model") if key in last] or "bundled")
    models = find_models(names, progress)
    settings: dict[str, JsonValue] = dict(zip(("model", "late_model"), names, strict=False))
    results.remember("segment", settings)
    movie, voxel_size = results.movie(), results.voxel_size
    assert results.manifest.movie
    reading = digest(voxel_size, results.manifest.movie.channel)

    def label(t: int) -> Callable[[], Labelled]:
        return partial(segment_frame, movie.frames[t], voxel_size, models[0])

    if len(models) == 2:
        notes = label_with_pair(results, movie.frames, models[0], models[1], reading, workers, progress)
    else:
        forget_pair(results)
        notes = label_frames(
            results, movie.frames, label, digest(models[0].key, reading), "Segmenting", workers, progress
        )
    update_detections(results, list(movie.frames), settings, [*movie.notes, *notes], progress)
