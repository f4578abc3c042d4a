"""Whole commands with their defaults on real images, scored by the tools that come with the data."""

import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import MORULA, REAL_DATA, timed_command
from morula.segment import find_model

TOOLS = REAL_DATA.parent / "tools"


def held_out_embryos() -> list[Path]:
    record = json.loads((find_model().folder / "training.json").read_text(encoding="utf-8"))
    return [REAL_DATA / "mouse_stacks" / name.split()[-1] for name in record["held_out"]]


def score_stacks(embryos: list[Path], *options: str) -> dict[str, float]:
    path = f"PATH={Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return _figures(timed_command("env", path, sys.executable, TOOLS / "score_stacks.py", *embryos, *options).output)


def score_worm() -> tuple[dict[str, float], float]:
    """And the processor's seconds for the whole run."""
    worm = REAL_DATA / "worm_movie"
    with tempfile.TemporaryDirectory() as folder:
        before = sum(os.times()[2:4])
        timed_command(*MORULA, "run", worm / "images", "-o", folder, "--voxel-size", "1", "0.44", "0.44")
        seconds = sum(os.times()[2:4]) - before
        scored = timed_command(sys.executable, TOOLS / "score_movie.py", worm / "truth.csv", f"{folder}/nuclei.csv")
    return _figures(scored.output), seconds


def _figures(output: str) -> dict[str, float]:
    return {name.strip(): float(value) for name, value in re.findall(r"([\w ]+) (\d\.\d+)", output.splitlines()[-1])}


def run(quick: bool) -> Iterator[dict[str, object]]:
    held = held_out_embryos()
    yield {"mouse embryos": "held out", "model": "bundled", **score_stacks(held)}
    if not quick:
        learnt = sorted(set(held[0].parent.iterdir()) - set(held))
        yield {"mouse embryos": "held out", "model": "bundled-1", **score_stacks(held, "--model", "bundled-1")}
        yield {"mouse embryos": "learnt from", "model": "bundled", **score_stacks(learnt)}
        scores, seconds = score_worm()
        yield {"movie": "worm", **scores, "processor seconds": seconds}
