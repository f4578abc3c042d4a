"""`morula segment` beside stock StarDist, on simulated frames. Stock needs about 14 GB.

Morula's times are whole commands, start-up included, divided by the frames. So are stock's on the small stack. Stock
gets one full frame, with 8 nuclei, and there its start-up is left out: its network's time does not depend on the
content, and more nuclei only add to its suppression. The other full frames are compared with that time, and for the
same nuclei with stock on a crop. `segmentation_headline` is the main rows alone.
"""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.timing import MORULA, REAL_DATA, timed_command
from morula.evaluate.labels import LabelScore, score_labels
from morula.images import Labels, read_labels
from morula.images.tiff import TiffFrame

PAPER = REAL_DATA / "models" / "paper_architecture"
STOCK_TILES = 7
"""Along y and x: with fewer, stock StarDist does less work twice, but needs still more memory."""
CROP_TILES = 2
CROP_MARGIN, CROP_ALIGNMENT = np.array((4, 48, 48)), np.array((4, 16, 16))
SAME_IOU = 0.9
PROCESSORS = {
    "as it is": ("MORULA_FLOAT32=0",),
    "float32": ("MORULA_FLOAT32=1",),
    "AVX2": ("MORULA_FLOAT32=1", "ONEDNN_MAX_CPU_ISA=AVX2"),
}
"""The variables that make this processor stand in for a plainer one. Stock always has all of it."""


@dataclass(frozen=True)
class Stock:
    """A run of stock StarDist."""

    seconds: float
    peak_gb: float
    basis: str
    labels: list[Labels]
    cropped: bool


def run(quick: bool, *, headline: bool = False) -> Iterator[dict[str, object]]:
    shape, frames = ((32, 320, 320), 1) if quick else ((80, 2048, 2048), 3)
    small = (24, 128, 128) if quick else (32, 320, 320)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        bench.simulate(8, "tif", 2 * frames, small)
        for model in (PAPER, "bundled"):  # Numba compiles once after installing; that is not timed.
            bench.segment(model)
        if not headline:
            stock = bench.stock(2 * frames, 1)
            yield bench.row(PAPER, stock, stock)

        bench.simulate(8, "tif", 1 if headline else frames, shape)
        stock = bench.stock(1, 1 if quick else STOCK_TILES)
        if not headline:
            yield bench.row(PAPER, stock, stock)
            yield bench.row("bundled", stock)

        bench.simulate(60, "tif", frames, shape)
        yield bench.row("bundled", stock)
        same = bench.stock_on_crops(1)
        for processor in PROCESSORS:
            yield bench.row(PAPER, stock, same, processor)
        if not quick:  # The real shapes need a full frame.
            bench.simulate("blastocyst_labels", "tif", 2, shape)
            same = bench.stock_on_crops(2)
            for processor in ("as it is", "AVX2"):
                yield bench.row(PAPER, stock, same, processor)
        if headline:
            return

        if not quick:
            bench.simulate(110, "tif", frames, shape)
            yield bench.row(PAPER, stock, bench.stock_on_crops(1))
            yield bench.row("bundled", stock)
        for kind in ("klb", "lux.h5"):
            bench.simulate(60, kind, min(frames, 2), shape)
            yield bench.row(PAPER, stock)
            yield bench.row("bundled", stock)
        bench.simulate("full", "tif", 1, shape)
        yield bench.row(PAPER, stock)
        yield bench.row("bundled", stock)


class Bench:
    """One movie at a time on disk."""

    def __init__(self, folder: Path) -> None:
        self.movie, self.results, self.stock_labels = folder / "movie", folder / "results", folder / "stock"

    def simulate(self, nuclei: int | str, kind: str, frames: int, shape: tuple[int, ...]) -> None:
        shutil.rmtree(self.movie, ignore_errors=True)
        timed_command(
            sys.executable, "-m", "benchmarks.speed_frames", self.movie, *map(str, (nuclei, kind, frames, *shape))
        )
        self.content = f"{nuclei} cells" if isinstance(nuclei, int) else nuclei.replace("full", "full field")
        self.kind, self.frames, self.shape = kind, frames, shape

    def segment(self, model: Path | str, processor: str = "as it is") -> tuple[float, float]:
        shutil.rmtree(self.results, ignore_errors=True)
        options = ("-o", self.results, "--voxel-size", "2", "0.208", "0.208", "--model", model)
        cost = timed_command("env", *PROCESSORS[processor], *MORULA, "segment", self.movie, *options)
        return cost.seconds / self.frames, cost.peak_gb

    def found(self) -> list[Labels]:
        return [read_labels(TiffFrame(path)) for path in sorted((self.results / "labels").iterdir())]

    def stock_on_crops(self, frames: int) -> Stock:
        """On one box of the first frames, around all that Morula finds in them."""
        self.segment(PAPER)
        return self.stock(frames, CROP_TILES, self.found()[:frames])

    def stock(self, frames: int, tiles: int, around: Sequence[Labels] = ()) -> Stock:
        start, box = np.zeros(3, int), "all"
        if around:
            low = np.min([one.offset for one in around], axis=0)
            high = np.max([np.add(one.offset, one.voxels.shape) for one in around], axis=0)
            start = np.maximum(low - CROP_MARGIN, 0) // CROP_ALIGNMENT * CROP_ALIGNMENT
            stop = -(-(high + CROP_MARGIN) // CROP_ALIGNMENT) * CROP_ALIGNMENT
            box = ",".join(map(str, np.column_stack([start, stop]).ravel()))
        files = [self.movie / f"t{t}.tif" for t in range(frames)]
        script = Path(__file__).with_name("stock_stardist.py")
        cost = timed_command(sys.executable, script, PAPER, self.stock_labels, str(tiles), box, *files)
        labels = [read_labels(TiffFrame(self.stock_labels / file.name)) for file in files]
        placed = [Labels(one.voxels, tuple((start + one.offset).tolist()), self.shape) for one in labels]
        basis = f"{frames} frame{'s' * (frames > 1)} of {self.content}, {tiles}x{tiles} tiles, "
        basis += "whole command" if frames > 1 else "no start-up"
        seconds = next(float(line.split()[0]) for line in cost.output.splitlines() if line.endswith(" s in all"))
        return Stock((cost.seconds if frames > 1 else seconds) / frames, cost.peak_gb, basis, placed, bool(around))

    def row(
        self, model: Path | str, stock: Stock, same: Stock | None = None, processor: str = "as it is"
    ) -> dict[str, object]:
        seconds, peak_gb = self.segment(model, processor)
        found = self.found()
        parity = "not compared"
        if same:
            pairs = zip(found, same.labels, strict=False)
            score = sum((score_labels(ours, theirs, SAME_IOU) for ours, theirs in pairs), LabelScore())
            parity = f"{score.f1:.3f} on {score.true} nuclei{' (stock on a crop)' * same.cropped}"
        return {
            "simulated input": f"{self.content}, {'x'.join(map(str, self.shape))}, {self.kind}",
            "model": Path(model).name,
            "processor": processor,
            "frames": self.frames,
            "nuclei in the first": int(found[0].voxels.max(initial=0)),
            "s a frame": seconds,
            "peak GB": peak_gb,
            "stock s a frame": stock.seconds,
            "stock GB": stock.peak_gb,
            "stock timed on": stock.basis,
            "times faster": stock.seconds / seconds,
            f"F1 against stock at IoU {SAME_IOU}": parity,
        }
