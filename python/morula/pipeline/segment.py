"""`morula segment`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from morula.errors import MorulaError
from morula.images import Frame, VoxelSize
from morula.measure.geometry import describe_nuclei
from morula.pipeline.detections import update_detections
from morula.pipeline.inputs import attach_images
from morula.pipeline.labelling import Labelled, import_labels, label_frames, sample_digest
from morula.pipeline.summary import Summary, summarise
from morula.pipeline.workers import Workers, start_workers
from morula.progress import Progress, silent
from morula.results import Results, digest, writing
from morula.segment import Model, find_model, segment_volume


def segment_movie(
    movie: str | Path,
    output: str | Path,
    *,
    voxel_size: VoxelSize | None = None,
    interval: float | None = None,
    channel: int | str | None = None,
    model: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Summary:
    """Find the nuclei of each frame that is not yet done. The options are those of `morula.run`."""
    with writing(output, create=True) as results:
        attach_images(results, movie=movie, channel=channel, voxel_size=voxel_size, interval=interval)
        with start_workers(workers, scheduler) as started:
            update_labels(results, model, started, progress)
        return summarise(results)


def update_labels(results: Results, model: str | Path | None, workers: Workers, progress: Progress) -> None:
    """Bring the segment stage up to date. Without a `model`, the labels come from where they last came."""
    if results.manifest.labels:
        if model is not None:
            raise MorulaError(
                f"{results.path} takes its labels from {results.manifest.labels.path}, so --model has no use. "
                "Leave it out, or segment into another folder."
            )
        import_labels(results, workers, progress)
        return
    name = str(model or results.stage("segment").settings.get("model", "bundled"))
    found = find_model(name)
    settings = {"model": str(Path(name).resolve()) if Path(name).is_dir() else name}
    results.remember("segment", settings)
    movie, voxel_size = results.movie(), results.voxel_size
    assert results.manifest.movie

    def label(t: int) -> Callable[[], Labelled]:
        return partial(_segment_frame, movie.frames[t], voxel_size, found)

    method = digest(found.key, voxel_size, results.manifest.movie.channel)
    notes = label_frames(results, movie.frames, label, method, "Segmenting", workers, progress)
    update_detections(results, list(movie.frames), settings, [*movie.notes, *notes], progress)


def _segment_frame(frame: Frame, voxel_size: VoxelSize, model: Model) -> Labelled:
    with frame.open() as volume:
        labels = segment_volume(volume, voxel_size, model).trimmed()
        image = volume.read(labels.region) if labels.voxels.size else None
        return Labelled(labels, describe_nuclei(labels, voxel_size, image), sample_digest(volume, labels))
