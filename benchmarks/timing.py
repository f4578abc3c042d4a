"""Timing a whole command, as a user would run it."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

REAL_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
MORULA = [sys.executable, "-m", "morula"]


@dataclass(frozen=True)
class Cost:
    """Of one process, start-up included."""

    seconds: float
    peak_gb: float
    output: str


def durations(work: Callable[[], object], repeats: int) -> list[float]:
    """The seconds that each of some calls takes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return times


def timed_command(*command: str | Path) -> Cost:
    """Run a command to its end."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{output}")
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, output)
