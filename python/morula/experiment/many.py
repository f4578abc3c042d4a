"""`morula run SETTINGS.toml`: many embryos, and their pooled analysis."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from morula.errors import MorulaError
from morula.experiment.analyse import analyse_embryos
from morula.folders.batch import progress_of, run_each
from morula.folders.guard import guarding, is_other_kind
from morula.mentions import in_plain_words
from morula.pipeline.run import run_steps
from morula.pipeline.settings import POOLED, RunSettings, read_settings
from morula.pipeline.summary import Summary
from morula.pipeline.workers import Cluster, start_workers
from morula.progress import Progress, silent
from morula.results import is_results
from morula.tables import write_table

EMBRYOS_AT_ONCE = 4
"""Where there are workers, this many embryos run at once, so that those stay busy while one is tracked and drawn."""
SUMMARY, SPARE_SUMMARY = "summary.csv", "morula_summary.csv"
COUNTS = ("frames", "nuclei", "cells_first", "cells_last", "tracks", "divisions", "doubts")


@dataclass(frozen=True)
class ManySummary:
    """What became of each embryo, by name."""

    finished: dict[str, Summary]
    failed: dict[str, str]
    """The message for each embryo that failed."""
    report: Path | None
    """The report of the pooled analysis, or None where no embryo finished."""
    notes: tuple[str, ...] = ()


def run_many(
    settings: str | Path,
    output: str | Path,
    *,
    workers: int | None = None,
    scheduler: str | Cluster | None = None,
    progress: Progress = silent,
) -> ManySummary:
    """Run each embryo of a TOML settings file into `output/NAME`. One that fails does not stop the others.

    `output/summary.csv` gets a row for each, and `output/pooled` their analysis.
    """
    return run_embryos(read_settings(Path(settings)), Path(output), workers, scheduler, progress)


def run_embryos(
    embryos: Mapping[str, RunSettings],
    output: Path,
    workers: int | None,
    scheduler: str | Cluster | None,
    progress: Progress,
) -> ManySummary:
    """Do what `run_many` does, with settings that are already read."""
    if is_results(output):
        raise MorulaError(f"{output} is one embryo's results folder. Choose another for several embryos.")
    with start_workers(workers, scheduler) as started:
        outcomes = run_each(
            embryos,
            lambda name: run_steps(embryos[name], output / name, started, progress_of(name, progress)),
            at_once=EMBRYOS_AT_ONCE if workers or scheduler else 1,
        )
    finished, failed = outcomes.done, outcomes.failed
    rows = [
        {"embryo": name, "group": embryo.group}
        | {count: getattr(finished.get(name), count, None) for count in COUNTS}
        | {
            "error": in_plain_words(failed[name]) if name in failed else None,
            "verdict": getattr(finished.get(name), "verdict", None),
        }
        for name, embryo in embryos.items()
    ]
    notes = _write_summary(output, pd.DataFrame(rows).astype(dict.fromkeys(COUNTS, "Int64")))
    if not finished:
        return ManySummary(finished, failed, None, notes)
    groups = {name: group for name in finished if (group := embryos[name].group)}
    pooled = analyse_embryos([output / name for name in finished], output / POOLED, groups=groups, progress=progress)
    return ManySummary(finished, failed, pooled.report, notes)


def _write_summary(output: Path, table: pd.DataFrame) -> tuple[str, ...]:
    """An experiment's folder may have a summary of the user's own, which stays where it is."""
    taken = is_other_kind(output / SUMMARY, ",".join(table.columns[:3]))
    with guarding(output, [name := SPARE_SUMMARY if taken else SUMMARY]) as notes:
        write_table(output / name, table)
    return (f"{output / SUMMARY} is not Morula's, so the summary is in {name}.",) * taken + tuple(notes)
