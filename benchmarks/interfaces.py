"""Each feature of the mouse pipeline through the command line, Python and Fiji's menu, on a movie and on ten times it.

A command's time has its start-up; Python's is a call in a process that has used the feature before. The menu is that of
Debian's ImageJ under Xvfb, which has started. It has no command for a single stage, for which its cell is empty.
"""

import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import get_args
from unittest import mock

import morula
from benchmarks.corrector import screen
from benchmarks.timing import MORULA, durations, timed_command
from morula.export.command import Format
from morula.images.tiff import write_tiff
from morula.simulate import Microscope, lineage_in_frame, render, simulate_embryo
from morula.tables import write_table
from tests.fiji.desktop import ImageJ

MICROSCOPE = Microscope(shape=(60, 144, 144))
FRAMES = (7, 70)
START_CELLS = 24
HELP_REPEATS = 5
STAGES = ("segment", "track", "measure", "report")
"""What `run` does."""


@dataclass(frozen=True)
class Feature:
    """One piece of work, as each interface asks for it."""

    name: str
    arguments: list[str | Path]
    call: Callable[[], object]
    menu: tuple[str, str] | None = None


def run(quick: bool) -> Iterator[dict[str, object]]:
    for words in ([], ["run"], ["fiji"], ["stage"], ["cartilage"], ["zygote"]):
        times = [timed_command(*MORULA, *words, "--help").seconds for _ in range(1 if quick else HELP_REPEATS)]
        yield {"command": " ".join(["morula", *words, "--help"]), "median_s": statistics.median(times), "goal_s": 0.3}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "xdg-open").symlink_to(shutil.which("true"))  # No browser opens.
        build(folder / "first", 3)
        for feature in features(folder / "first", "python"):
            feature.call()
        with mock.patch.dict(os.environ, PATH=f"{folder}{os.pathsep}{os.environ['PATH']}"), screen(folder) as imagej:
            for frames in (4,) if quick else FRAMES:
                nuclei = build(folder / str(frames), frames)
                for row in compare(folder / str(frames), imagej):
                    yield {"data": f"simulated, {frames} x {MICROSCOPE.shape}, {nuclei} nuclei", **row}


def build(folder: Path, frames: int) -> int:
    """Write two channels and the true lineage, and count its nuclei."""
    embryo = simulate_embryo(seed=21, frames=frames, start_cells=START_CELLS)
    for t in range(frames):
        rendering = render(embryo, t, MICROSCOPE)
        write_tiff(folder / f"histone/t{t}.tif", rendering.image, MICROSCOPE.voxel_size)
        write_tiff(folder / f"signal/t{t}.tif", rendering.signal, MICROSCOPE.voxel_size)
    write_table(folder / "truth.csv", lineage_in_frame(embryo, MICROSCOPE).nuclei)
    return len(embryo.lineage.nuclei)


def features(folder: Path, interface: str) -> Iterator[Feature]:
    """In an order in which each finds what it needs."""
    movie, signal, truth = folder / "histone", folder / "signal", folder / "truth.csv"
    results = folder / interface / "results"
    menu_run = "Run Pipeline...", f"movie=[{movie}] results=[{results}] interval=15 name1=Cdx2 signal1=[{signal}]"
    yield Feature(
        "segment",
        ["segment", movie, "-o", results, "--interval", "15"],
        lambda: morula.segment_movie(movie, results, interval=15),
    )
    yield Feature("track", ["track", results], lambda: morula.track_nuclei(results))
    yield Feature(
        "measure",
        ["measure", results, "--signal", f"Cdx2={signal}"],
        lambda: morula.measure_nuclei(results, signals={"Cdx2": signal}),
    )
    yield Feature("report", ["report", results, "--no-movie"], lambda: morula.write_report(results, movie=False))
    yield Feature("run", [], lambda: None, menu_run)
    yield Feature("run, up to date", ["run", movie, "-o", results], lambda: morula.run(movie, results), menu_run)
    (results / "overlay.gif").unlink(missing_ok=True)  # `run` has drawn it, if the movie is short.
    yield Feature(
        "report, with the overlay movie",
        ["report", results],
        lambda: morula.write_report(results),
        ("Open Report...", f"results=[{results}] overlay"),
    )
    pooled = folder / interface / "pooled"
    yield Feature(
        "analyse",
        ["analyse", results, "-o", pooled],
        lambda: morula.analyse_embryos(results, pooled),
        ("Analyse Embryos...", f"embryos=[{results}] output=[{pooled}]"),
    )
    for kind in get_args(Format):
        output = folder / interface / kind
        yield Feature(
            f"export {kind}",
            ["export", results, "--format", kind, "-o", output],
            lambda kind=kind, output=output: morula.export_results(results, output, format=kind),
            ("Export...", f"results=[{results}] format={kind} output=[{output}]"),
        )
    yield Feature("evaluate", ["evaluate", results, "--truth", truth], lambda: morula.evaluate_results(results, truth))


def compare(folder: Path, imagej: ImageJ) -> Iterator[dict[str, object]]:
    """The row `run` sets the menu's command beside the sum of the stages."""
    seconds: dict[str, tuple[float, float]] = {}
    for command, python, menu in zip(*(features(folder, each) for each in ("cli", "python", "fiji")), strict=True):
        if command.arguments:
            times = timed_command(*MORULA, *command.arguments).seconds, durations(python.call, 1)[0]
        else:
            times = sum(seconds[stage][0] for stage in STAGES), sum(seconds[stage][1] for stage in STAGES)
        seconds[command.name] = times
        yield {
            "feature": command.name,
            "command_s": times[0],
            "python_s": times[1],
            "fiji_s": timed_menu(imagej, *menu.menu) if menu.menu else "",
        }


def timed_menu(imagej: ImageJ, command: str, options: str) -> float:
    start = time.perf_counter()
    if imagej.run(f'run("{command}", getArgument()); return "finished";', options) != "finished":
        raise SystemExit(f"{command} failed: {imagej.output}")
    return time.perf_counter() - start
