"""`morula fiji batch`: the pipeline, then a user's macro, on many movies."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from morula.arguments import Paths, paths
from morula.errors import MorulaError
from morula.experiment.many import run_embryos
from morula.experiment.movies import name_movies
from morula.fiji.gateway import start_imagej
from morula.fiji.macros import read_macro, run_macro
from morula.folders.batch import progress_of, run_each
from morula.folders.guard import guarding
from morula.images import VoxelSize
from morula.pipeline.settings import RunSettings, read_settings
from morula.progress import Progress, silent
from morula.tables import write_table

TABLE = "macro.csv"


@dataclass(frozen=True)
class Batch:
    """What became of the movies, by name."""

    rows: pd.DataFrame
    """The macro's Results tables, with the columns `embryo` and `t`."""
    finished: tuple[str, ...]
    failed: dict[str, str]
    """The error message of each movie that failed."""
    verdicts: dict[str, str]
    """The verdict's line for each movie that the pipeline finished."""


def run_batch(
    movies: Paths,
    output: str | Path,
    macro: str | Path,
    *,
    voxel_size: VoxelSize | None = None,
    interval: float | None = None,
    fiji: str | Path | None = None,
    download: bool = False,
    progress: Progress = silent,
) -> Batch:
    """Run the pipeline on each movie into `output/NAME`, then `run_macro`; all rows go to `output/macro.csv`.

    For signals, models and other options, give one settings file of `morula.run_many` in place of the movies.
    A movie that fails does not stop the others, and a repeated call resumes the pipeline.
    """
    sources = paths(movies)
    has_settings = any(source.suffix.lower() == ".toml" for source in sources)
    if not sources or (has_settings and (len(sources) > 1 or voxel_size or interval)):
        raise MorulaError("Give either movies, or one settings file that holds all their options.")
    output = Path(output)
    read_macro(macro)  # A wrong macro or Fiji should stop the batch now, not after hours of segmenting.
    start_imagej(fiji, download=download)
    if has_settings:
        embryos = read_settings(sources[0])
    else:
        options = {"voxel_size": voxel_size, "interval": interval}
        embryos = {
            name: RunSettings.model_construct(None, movie=movie, **options)
            for name, movie in name_movies(sources, output).items()
        }
    many = run_embryos(embryos, output, None, None, progress)
    macros = run_each(
        many.finished, lambda name: run_macro(output / name, macro, fiji=fiji, progress=progress_of(name, progress))
    )
    tables, failed = macros.done, many.failed | macros.failed
    rows = pd.DataFrame(columns=["embryo", "t"])
    if tables:
        rows = pd.concat(tables, names=["embryo"]).reset_index("embryo").reset_index(drop=True)
        with guarding(output, [TABLE]):
            write_table(output / TABLE, rows)
    return Batch(rows, tuple(tables), failed, {name: one.verdict_line for name, one in many.finished.items()})
