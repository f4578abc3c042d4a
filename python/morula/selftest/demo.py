"""`morula demo`: every step, run on a small simulated embryo."""

from pathlib import Path

from morula.errors import MorulaError
from morula.folders.guard import guarding
from morula.images.tiff import write_tiff
from morula.mentions import option
from morula.pipeline.run import run
from morula.pipeline.summary import Summary
from morula.progress import Progress, counted, silent
from morula.results import writing
from morula.simulate import Microscope, lineage_in_frame, render, simulate_embryo
from morula.tables import write_table

TRUTH = "true_lineage.csv"
SEED = 2
FRAMES = 30
INTERVAL_MIN = 15.0
MICROSCOPE = Microscope(shape=(56, 144, 144))


def demo(output: str | Path = "morula-demo", *, progress: Progress = silent) -> Summary:
    """Simulate an embryo from 8 to 16 cells, and run everything on it.

    Its two channels and its true lineage are put in `simulated/` inside the results folder.
    """
    folder = Path(output).resolve() / "simulated"
    with writing(output, create=True) as results:
        source = results.manifest.movie or results.manifest.labels or results.manifest.table
        if source and source.relative != "simulated/histone":
            raise MorulaError(
                f"{output} holds the results of {source.path}. Give the demo another folder with {option('output')}."
            )
        embryo = simulate_embryo(seed=SEED, frames=FRAMES, interval=INTERVAL_MIN)
        # The signal is written last, so its file marks a frame that an earlier demo finished.
        missing = [t for t in range(FRAMES) if not (folder / "Cdx2" / _name(t)).exists()]
        for t in counted(missing, "Simulating", progress):
            rendering = render(embryo, t, MICROSCOPE)
            write_tiff(folder / "histone" / _name(t), rendering.image, MICROSCOPE.voxel_size)
            write_tiff(folder / "Cdx2" / _name(t), rendering.signal, MICROSCOPE.voxel_size)
        with guarding(folder, [TRUTH]):
            write_table(folder / TRUTH, lineage_in_frame(embryo, MICROSCOPE).nuclei)
    return run(folder / "histone", output, interval=INTERVAL_MIN, signals={"Cdx2": folder / "Cdx2"}, progress=progress)


def _name(t: int) -> str:
    return f"t{t:03d}.tif"
