"""The corrector's real window, in Debian's ImageJ under Xvfb, on a long movie of full-size frames.

Every frame has its own labels. The image files are hard links to one late frame, which is where the edits are made.
A second movie has 400 nuclei in each frame, and shows a second channel over them.
Times run from a key to the paint that shows its outcome.
"""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import psutil

from benchmarks import corrector_crowd as crowd
from morula.fiji import install
from morula.folders.sources import record_source
from morula.images import Labels
from morula.images.tiff import write_tiff
from morula.measure.geometry import describe_nuclei
from morula.pipeline.detections import remember_geometry, update_detections
from morula.pipeline.inputs import attach_images
from morula.pipeline.measure import update_measurements
from morula.pipeline.track import update_tracking
from morula.progress import silent
from morula.results import writing
from morula.results.labels import Origin
from morula.simulate import Microscope, render, simulate_embryo
from tests.fiji.conftest import DEBIAN_IJ
from tests.fiji.corrector.window import Window
from tests.fiji.desktop import ImageJ, is_running, wait_for
from tests.images.klb_files import write_klb

SHAPE, FINE = (80, 2048, 2048), 4
MIDDLE = Microscope(shape=(80, 768, 768), voxel_size=(2.0, 0.208, 0.208), brightness=20)
"""The part of the frame around the embryo. The rest is flat, which is quicker to write and is never read."""
COARSE = replace(MIDDLE, shape=(80, 192, 192), voxel_size=(2.0, 0.832, 0.832))
CORNER = (SHAPE[1] - MIDDLE.shape[1]) // 2
LOOK_SECONDS = 0.1
"""A person's pause between two keys."""
GOALS = {"open": 5000, "slice": 50, "edit": 1000}

Timing = tuple[float, float]
"""Milliseconds by the clock, and of CPU in ImageJ and its Pythons together."""


def run(quick: bool) -> Iterator[dict[str, object]]:
    frames, crowded = (30, 20) if quick else (200, 100)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        t, place = build(folder, frames, ["tif"] if quick else ["tif", "klb"])
        with screen(folder) as imagej:
            for movie in sorted(folder.glob("movie-*"), reverse=True):
                with writing(folder / "results") as results:
                    results.manifest.movie = record_source(movie, results.path)
                    results.save()
                data = f"simulated, {frames} x {SHAPE}, {movie.name[-3:]}"
                yield from rows(data, use(imagej, folder / "results", t, place))
            t, place = crowd.build(folder / "crowd", crowded)
            data = f"simulated, {crowded} x {crowd.SHAPE}, {crowd.CELLS} nuclei, 2 channels"
            yield from rows(data, use(imagej, folder / "crowd/results", t, place))


def rows(data: str, timings: Iterator[tuple[str, str, list[Timing]]]) -> Iterator[dict[str, object]]:
    for action, goal, times in timings:
        yield {
            "data": data,
            "action": action,
            "times": len(times),
            "median_ms": round(np.median(times, axis=0)[0]),
            "worst_ms": round(max(times)[0]),
            "median_cpu_ms": round(np.median(times, axis=0)[1]),
            "goal_ms": GOALS.get(goal, ""),
        }


def build(folder: Path, frames: int, kinds: list[str]) -> tuple[int, tuple[float, ...]]:
    """Returns the frame whose image is true, and the centre of a nucleus in it."""
    embryo, late = simulate_embryo(seed=0, frames=frames), frames - 10
    rendering = render(embryo, late, MIDDLE)
    image = np.full(SHAPE, MIDDLE.background, np.uint16)
    image[:, CORNER:-CORNER, CORNER:-CORNER] = rendering.image
    for kind in kinds:
        movie = folder / f"movie-{kind}"
        {"tif": write_tiff, "klb": write_klb}[kind](movie / f"f0.{kind}", image, MIDDLE.voxel_size)
        for t in range(1, frames):
            os.link(movie / f"f0.{kind}", movie / f"f{t}.{kind}")
    with writing(folder / "results", create=True) as results:
        attach_images(results, movie=folder / "movie-tif", interval=15)
        for t in range(frames):
            coarse = render(embryo, t, COARSE)
            z, y, x = coarse.labels.offset
            voxels = coarse.labels.voxels.repeat(FINE, 1).repeat(FINE, 2)
            labels = Labels(voxels, (z, CORNER + FINE * y, CORNER + FINE * x), SHAPE)
            results.labels.write_computed(t, labels, MIDDLE.voxel_size, Origin(method="", fingerprint="", sample=""))
            geometry = describe_nuclei(coarse.labels, COARSE.voxel_size, coarse.image[coarse.labels.region])
            geometry[["y_um", "x_um"]] += (CORNER + (FINE - 1) / 2) * MIDDLE.voxel_size[1]
            remember_geometry(results, t, geometry)
        update_detections(results, list(range(frames)), {}, [], silent)
        update_tracking(results)
        update_measurements(results)
    centres = rendering.labels.centres()[1]
    central = centres[np.linalg.norm((centres - centres.mean(axis=0)) * MIDDLE.voxel_size, axis=1).argmin()]
    return late, tuple(central + np.array([0, CORNER, CORNER]))


def use(imagej: ImageJ, results: Path, t: int, place: tuple[float, ...]) -> Iterator[tuple[str, str, list[Timing]]]:
    def cpu_ms() -> float:
        processes = [psutil.Process(imagej.process.pid), *imagej.children()]
        return 1000 * sum(sum(process.cpu_times()[:2]) for process in processes)

    def timed(call: str, argument: object) -> Timing:
        before = cpu_ms()
        return float(imagej.run(f"return call({call}, getArgument());", argument)), cpu_ms() - before

    def press(keys: str, part: str, pattern: str, pause: float = LOOK_SECONDS) -> Timing:
        time.sleep(pause)
        return timed(f'"Stopwatch.press", "{keys}", "{part}"', pattern)

    yield "open", "open", [timed('"Stopwatch.open"', results)]
    window = Window(imagej)
    imagej.xdotool("key", "--repeat", t // 10, "shift+Right")
    wait_for(lambda: window.position[0] == t // 10 * 10)
    window.go(t)
    imagej.xdotool("key", "q")  # It shows the second channel, if there is one.
    window.key("w", "")
    window.go(t, place[0] - 10)
    z = window.position[1]
    yield "next slice", "slice", [press("DOWN", "ImageView", f".*slice {z + k + 2}") for k in range(20)]
    window.click(t, place, "Nucleus")
    steps = [*(("RIGHT", t + k + 1) for k in range(4)), *(("LEFT", t + 3 - k) for k in range(4))]
    yield "next frame, following", "", [press(key, "ImageView", f"frame {to},.*", 0.5) for key, to in steps]
    times: dict[str, list[Timing]] = {}
    for _ in range(3):
        for name, key in (("split", "S"), ("delete", "DELETE"), ("unlink", "U")):
            window.click(t, place, "Nucleus")
            times.setdefault(name, []).append(press(key, "Banner", ".*1 edit saved", 1))
            times.setdefault("undo", []).append(press("CONTROL Z", "Banner", ".*0 edits saved", 1))
    yield from ((f"{name}, tracked again", "edit", each) for name, each in times.items())
    children = imagej.children()
    imagej.run("close();")
    wait_for(lambda: not any(map(is_running, children)))


@contextmanager
def screen(folder: Path) -> Iterator[ImageJ]:
    """An ImageJ that has started, on a screen of 1600 x 1000."""
    program, classes = folder / "ImageJ", folder / "classes"
    program.mkdir()
    shutil.copyfile(DEBIAN_IJ, program / "ij.jar")
    with mock.patch("platformdirs.user_config_path", return_value=folder):  # The user's own Fiji stays the chosen one.
        install(program)
    sources = [Path(__file__).with_name("Stopwatch.java"), Path(__file__).parents[1] / "tests/fiji/Driver.java"]
    subprocess.run(["javac", "-Xlint:all", "-Werror", "-cp", DEBIAN_IJ, "-d", classes, *sources], check=True)
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        imagej = ImageJ(program, classes, folder, f":{server.stdout.readline().strip()}")
        try:
            imagej.window("ImageJ")
            yield imagej
        finally:
            imagej.kill()
            server.terminate()
