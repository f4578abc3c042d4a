"""The segment step: the labels of each frame."""

from collections.abc import Callable
from functools import partial

from pydantic import JsonValue

from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.pipeline.detections import update_detections
from morula.pipeline.importing import import_labels
from morula.pipeline.labelling import Labelled, label_frames
from morula.pipeline.model_pair import forget_pair, label_with_pair
from morula.pipeline.segment_jobs import segment_frame
from morula.pipeline.workers import Workers
from morula.progress import Progress
from morula.results import Results
from morula.segment import ModelChoice, find_models, model_names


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
