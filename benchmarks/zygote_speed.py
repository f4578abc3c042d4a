"""`morula zygote measure` as a whole command: start-up, reading, network, masks, tables and report."""

import shutil
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.timing import MORULA, REAL_DATA, timed_command

MOVIE = REAL_DATA / "zygote" / "AA83-7"
PAPER_MS = 10  # on a GTX 1080 Ti, for the network alone
COHORT = 4


def run(quick: bool) -> Iterator[dict[str, object]]:
    """The real movie, then again with its masks in place, then copies of it as a cohort."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        outputs = [folder / f"run{number}" for number in range(1 if quick else 3)]
        yield _row("one embryo", MOVIE, outputs)
        yield _row("measured again", MOVIE, outputs)
        if not quick:
            for number in range(COHORT):
                shutil.copytree(MOVIE, folder / "movies" / f"embryo{number}")
            yield _row(f"{COHORT} embryos", folder / "movies", [folder / "cohort"])


def _row(job: str, source: Path, outputs: list[Path]) -> dict[str, object]:
    costs = [timed_command(*MORULA, "zygote", "measure", source, "-o", out, "--pixel-size", "0.572") for out in outputs]
    seconds, frames = statistics.median(cost.seconds for cost in costs), len(pd.read_csv(outputs[0] / "frames.csv"))
    embryo = pd.read_csv(outputs[0] / "embryos.csv").iloc[0]
    return {
        "data": "real",
        "job": job,
        "frames": frames,
        "seconds": round(seconds, 2),
        "ms a frame": round(1000 * seconds / frames, 1),
        "times the paper's GPU": round(1000 * seconds / frames / PAPER_MS, 1),
        "peak GB": round(max(cost.peak_gb for cost in costs), 2),
        "fading (annotated: 89)": embryo["pn_fading_t"],
        "cleavage (98)": embryo["cleavage_t"],
        "cytoplasm um2": round(embryo["cm_size_um2"]),
        "zona um": round(embryo["zp_thickness_um"], 1),
    }
