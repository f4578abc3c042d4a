"""`morula report`: one embryo's report, figures and tables."""

from collections.abc import Mapping
from pathlib import Path

from morula.errors import MorulaError
from morula.experiment.analyse import analyse_elsewhere
from morula.images import VoxelSize
from morula.mentions import option
from morula.pipeline.embryos import Given
from morula.pipeline.inputs import set_interval, set_specimen
from morula.pipeline.update import update
from morula.progress import Progress, silent
from morula.results import REPORT, is_results, writing
from morula.specimen import Specimen


def write_report(
    source: str | Path,
    output: str | Path | None = None,
    *,
    interval: float | None = None,
    voxel_size: VoxelSize | None = None,
    intensities: Mapping[str, str | Path] | None = None,
    start_stage: int | None = None,
    specimen: Specimen | None = None,
    movie: bool = True,
    progress: Progress = silent,
) -> Path:
    """Analyse one embryo, write its report, figures and tables, and return the path of `report.html`.

    `source` is a results folder, which is brought up to date and reported on in place, or a lineage file, for which
    `output` is made. `movie` adds the registered overlay movie, for which every frame is read once more. The other
    options are those of `morula.analyse_embryos`.
    """
    given = Given(interval, voxel_size, start_stage, None, intensities or {}, specimen)
    if not is_results(source):
        return analyse_elsewhere({Path(source): given}, output, progress).report
    if output is not None and Path(output).resolve() != Path(source).resolve():
        raise MorulaError(f"{source} is a results folder, which holds its own report. Leave {option('output')} out.")
    with writing(source) as results:
        set_specimen(results, specimen)
        set_interval(results, interval)
        update(results, start="measure", through="report", given=given, movie=movie, progress=progress)
        return results.path / REPORT
