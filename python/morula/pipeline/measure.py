"""`morula measure`."""

from morula import __version__
from morula.lineage import KEY
from morula.measure.shape import SHAPE, describe_shapes
from morula.pipeline.detections import detections
from morula.pipeline.workers import Workers
from morula.progress import Progress, silent
from morula.results import NUCLEI, Results, digest


def update_measurements(results: Results, progress: Progress = silent, workers: Workers | None = None) -> None:
    """Bring the measurements in `nuclei.csv` up to date."""
    key = digest(__version__, results.stage("track").key)
    if results.is_current("measure", key, NUCLEI):
        return
    results.begin("measure")
    if not results.manifest.table:
        geometry = detections(results, progress)
        shapes = geometry[KEY].join(describe_shapes(geometry))
        results.write_nuclei(results.nuclei().drop(columns=SHAPE, errors="ignore").merge(shapes, on=KEY, how="left"))
    results.finish("measure", key, {})
