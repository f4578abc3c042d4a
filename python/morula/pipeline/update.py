"""The order of the steps. No step calls another."""

from contextlib import nullcontext
from threading import Lock

from morula.pipeline.detections import detections, store_detections
from morula.pipeline.embryos import Given
from morula.pipeline.measure import update_measurements
from morula.pipeline.mend import update_mending
from morula.pipeline.report import update_report
from morula.pipeline.segment import update_labels
from morula.pipeline.track import TrackingMethod, update_tracking
from morula.pipeline.verdict import update_verdict
from morula.pipeline.workers import Workers, start_workers
from morula.progress import Progress, silent
from morula.results import Results
from morula.results.manifest import STEPS, StepName
from morula.segment import ModelChoice

_DRAWING = Lock()  # Matplotlib's settings are global, so embryos take turns at it.


def update(
    results: Results,
    *,
    through: StepName,
    start: StepName = "segment",
    model: ModelChoice | None = None,
    nucleus_size: float | None = None,
    mend: bool | None = None,
    method: TrackingMethod | None = None,
    embryo: int | None = None,
    camera_shift: str | None = None,
    given: Given | None = None,
    movie: bool | None = None,
    workers: Workers | None = None,
    progress: Progress = silent,
) -> None:
    """Run the steps from `start` through `through`, each only where it is out of date.

    Before `start`, no frame is segmented and no folder is tracked for the first time, but the nuclei and their
    lineage follow labels and corrections that have changed, as after an edit in another program.

    `model`, `nucleus_size` and `mend` are for segmenting, `method` and `embryo` for tracking, `camera_shift` for
    measuring, and `given` and `movie` for the report. A step keeps its last settings where its options are left out.
    Labels are mended only on the way from segmenting to tracking.
    """
    steps = STEPS[STEPS.index(start) : STEPS.index(through) + 1]
    if "segment" in steps:
        with nullcontext(workers) if workers else start_workers() as started:
            update_labels(results, model, nucleus_size, started, progress, mend=mend)
    if through == "segment":
        update_verdict(results)
        return
    if "segment" in steps:
        update_mending(results, progress, embryo=embryo)
    if "track" in steps or results.has_step("track"):
        update_tracking(results, progress, method=method, embryo=embryo)
    elif not results.manifest.table:
        last = results.step("segment")
        store_detections(results, results.manifest.frames, detections(results, progress), last.settings, last.notes)
    update_verdict(results)
    if "report" in steps:
        results.lineage()  # Says so if it is not tracked, before any time goes into measuring.
    if "measure" in steps:
        update_measurements(results, progress, workers, camera_shift=camera_shift)
    if "report" in steps:
        with _DRAWING:
            update_report(results, progress, given=given, movie=movie)
