"""The segment step: the labels of each frame."""

from collections.abc import Callable
from functools import partial
from typing import cast

from pydantic import JsonValue

from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.mentions import option
from morula.pipeline.detections import update_detections
from morula.pipeline.label_import import import_labels
from morula.pipeline.labelling import FrameLabels, label_frames
from morula.pipeline.model_pair import forget_pair, label_with_pair
from morula.pipeline.segment_jobs import segment_frame
from morula.pipeline.workers import Workers
from morula.progress import Progress
from morula.results import Results
from morula.segment import ModelChoice, check_nucleus_size, find_models, model_names
from morula.segment.models import EARLIER

BUNDLED_VERSION = 2
"""This number is recorded with the models' names, since `bundled` meant another model in a folder without it."""


def update_labels(
    results: Results,
    model: ModelChoice | None,
    nucleus_size: float | None,
    workers: Workers,
    progress: Progress,
    *,
    mend: bool | None = None,
) -> None:
    """Bring the segment step up to date. Options left out stay as they were; a `nucleus_size` of 0 has it found.

    `mend` is only recorded here.
    """
    if results.manifest.labels:
        if model is not None or nucleus_size or mend:
            given = option("model" if model is not None else "nucleus_size" if nucleus_size else "mend")
            raise MorulaError(
                f"{results.path} takes its labels from {results.manifest.labels.path}, so {given} has no use. "
                "Leave it out, or segment into another folder."
            )
        forget_pair(results)
        import_labels(results, workers, progress)
        return
    last = results.step("segment").settings
    names = model_names(model or _last_models(last) or "bundled")
    models = find_models(names, progress)
    size = cast(float | None, last.get("nucleus_size_um") if nucleus_size is None else nucleus_size or None)
    for each in models:
        check_nucleus_size(size, each)
    settings: dict[str, JsonValue] = dict(zip(("model", "late_model"), names, strict=False))
    settings["bundled_version"] = BUNDLED_VERSION
    settings["mend"] = _last_mend(last, names) if mend is None else mend
    if size:
        settings["nucleus_size_um"] = size = float(size)
    results.remember("segment", settings)
    movie, voxel_size = results.movie(), results.voxel_size
    assert results.manifest.movie
    reading = digest(voxel_size, results.manifest.movie.channel, *[size] * bool(size))

    def label(t: int) -> Callable[[], FrameLabels]:
        return partial(segment_frame, movie.frames[t], voxel_size, models[0], size)

    if len(models) == 2:
        notes = label_with_pair(results, movie.frames, models[0], models[1], size, reading, workers, progress)
    else:
        forget_pair(results)
        method, is_earlier = digest(models[0].key, reading), names == [EARLIER]
        notes = label_frames(
            results, movie.frames, label, method, "Segmenting", workers, progress, keep_copies=is_earlier
        )
    if EARLIER in names:
        notes.append(
            "These labels are from the model of Morula 0.1.0. For today's, which is far better on real images, give "
            f"{option('model', 'bundled')}: corrected frames stay as they are."
        )
    update_detections(results, list(movie.frames), settings, [*movie.notes, *notes], progress)


def _last_mend(settings: dict[str, JsonValue], names: list[str]) -> JsonValue:
    """Whether to mend, as last time. Labels from before there was mending give None, or no, while their model stays."""
    if settings.get("mend") is None:
        return None if names == _last_models(settings) else True
    return settings["mend"]


def _last_models(settings: dict[str, JsonValue]) -> list[str]:
    names = [str(settings[key]) for key in ("model", "late_model") if key in settings]
    return names if "bundled_version" in settings else [EARLIER if name == "bundled" else name for name in names]
