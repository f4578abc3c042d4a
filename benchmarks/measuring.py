"""Measuring, analysing and reporting, all on simulated embryos: speed, and accuracy against their truth."""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

import morula
from morula.images import ArrayVolume, Labels, write_labels
from morula.images.tiff import TiffFrame, write_tiff
from morula.lineage import KEY, POSITION
from morula.measure.camera_shift import agree_on_shift, estimate_shift
from morula.measure.geometry import describe_nuclei
from morula.measure.shape import describe_shapes
from morula.pipeline.measure import update_measurements
from morula.results import writing
from morula.simulate import Microscope, SimulatedEmbryo, lineage_in_frame, render, simulate_embryo
from morula.simulate.body import Body
from morula.simulate.painting import Grid, paint_labels
from tests.report.browser import browser_page

FULL_SIZE = Microscope(shape=(80, 2048, 2048), voxel_size=(2.0, 0.208, 0.208))
SMALL = Microscope(shape=(72, 184, 184))
GRID_PX = 100
GRID_SAMPLE = 100
"""Shifts of the paper's grid that are timed. Each costs the same, so the whole grid's time is scaled from them."""

Row = dict[str, object]


def run(quick: bool) -> Iterator[Row]:
    for part in (_full_size, _shifts, _accuracy, _long_movie):
        with tempfile.TemporaryDirectory() as folder:
            for what, value in part(Path(folder), quick):
                yield {"data": "simulated", "what": what, "value": value}


def _shifted(microscope: Microscope, pixels: tuple[float, float]) -> Microscope:
    return replace(microscope, signal_shift_um=(0.0, *np.multiply(pixels, microscope.voxel_size[1:])))


def _film(folder: Path, embryo: SimulatedEmbryo, microscope: Microscope, *, histone: bool = True) -> None:
    for t in range(len(embryo.bodies)):
        frame = render(embryo, t, microscope)
        write_labels(folder / "labels" / f"{t}.tif", frame.labels, microscope.voxel_size)
        write_tiff(folder / "signal" / f"{t}.tif", frame.signal, microscope.voxel_size)
        if histone:
            write_tiff(folder / "histone" / f"{t}.tif", frame.image, microscope.voxel_size)


def _full_size(folder: Path, quick: bool) -> Iterator[tuple[str, str]]:
    frames, shift = 3, (100, -73)
    microscope = replace(FULL_SIZE, shape=(80, 1024, 1024)) if quick else FULL_SIZE
    _film(folder, simulate_embryo(seed=11, frames=frames, start_cells=60), _shifted(microscope, shift), histone=False)
    morula.track_nuclei(folder / "labels", folder / "out")
    results, size = morula.open_results(folder / "out"), "x".join(map(str, microscope.shape))

    start = time.perf_counter()
    labels = [results.labels.read(t) for t in range(frames)]
    signals = [ArrayVolume(TiffFrame(folder / "signal" / f"{t}.tif").read()) for t in range(frames)]
    reading, start = time.perf_counter() - start, time.perf_counter()
    estimates = map(estimate_shift, labels, signals, [microscope.voxel_size] * frames)
    found, ours = agree_on_shift(estimates, microscope.voxel_size).shift, time.perf_counter() - start

    # The paper's search, written to be as quick as it can: one frame in memory, and only the nuclei's voxels.
    signal = np.array(TiffFrame(folder / "signal" / "0.tif").read()).ravel()
    inside, start = np.flatnonzero(results.labels.read(0).read()), time.perf_counter()
    for x in range(GRID_SAMPLE):
        signal.take(inside + x).mean()
    theirs = (time.perf_counter() - start) / GRID_SAMPLE * (2 * GRID_PX + 1) ** 2
    yield f"camera shift {shift}, {size}, 3 frames", f"{found} in {ours:.3f} s, after {reading:.2f} s of reading"
    yield "the paper's grid on 1 frame in memory, scaled from a sample", f"{theirs:.0f} s"
    yield "times faster", f"{theirs / ours:.0f}; {theirs / (ours + reading):.0f} if only Morula's reading is counted"

    start = time.perf_counter()
    morula.measure_nuclei(folder / "out", signals={"Cdx2": folder / "signal"}, camera_shift="100,-73")
    yield f"measuring one {size} TIFF frame and channel", f"{(time.perf_counter() - start) / frames:.2f} s"


def _shifts(_: Path, quick: bool) -> Iterator[tuple[str, str]]:
    rng, errors, false = np.random.default_rng(12), [], 0
    for seed in range(20, 22 if quick else 28):
        shift = tuple(rng.uniform(-GRID_PX, GRID_PX, 2))
        microscope = Microscope((64, 520, 520), (2.0, 0.416, 0.416), signal_brightness=(7, 100)[seed % 2])
        embryo = simulate_embryo(seed=seed, frames=3, start_cells=(8, 16, 32, 60)[seed // 2 % 4])
        frames = [render(embryo, t, _shifted(microscope, shift)) for t in range(3)]
        for negative in (False, True):
            # The negative of a nuclear signal is one that is everywhere else.
            signals = (ArrayVolume(~frame.signal if negative else frame.signal) for frame in frames)
            each = map(estimate_shift, (frame.labels for frame in frames), signals, [microscope.voxel_size] * 3)
            found = agree_on_shift(each, microscope.voxel_size).shift
            if negative:
                false += found is not None
            else:
                errors.append(np.abs(np.subtract(found or np.inf, shift)).max())
    yield f"shift error, {len(errors)} embryos, dim and bright", f"at most {max(errors):.2f} px"
    yield "shifts from a signal outside the nuclei", f"{false} of {len(errors)}"


def _accuracy(folder: Path, quick: bool) -> Iterator[tuple[str, str]]:
    embryo = simulate_embryo(seed=13, frames=2 if quick else 8, start_cells=64)
    microscope = _shifted(Microscope((72, 400, 400), (2.0, 0.416, 0.416)), (9, -14))
    _film(folder, embryo, microscope)
    truth = lineage_in_frame(embryo, microscope).nuclei.query("t == 0 and status == 'ok'")
    ideal = render(embryo, 0, replace(microscope, read_noise=0, gain=0, stripes=0, signal_shift_um=(0, 0, 0)))
    voxels, bodies = ideal.labels.read(), {body.label: body for body in embryo.bodies[0]}
    truth["Cdx2_mean"] = [ideal.signal[voxels == label].mean() for label in truth["label"]]
    truth["Cdx2_net"] = truth["Cdx2_mean"] - microscope.background
    truth["aspect_ratio"] = [_true_aspect(bodies[label]) for label in truth["label"]]
    for name, labels in (("true labels", folder / "labels"), ("bundled model", None)):
        out = folder / name
        morula.run(folder / "histone", out, labels=labels, signals={"Cdx2": folder / "signal"}, interval=15)
        nuclei = morula.open_results(out).nuclei().query("t == 0")
        found = nuclei.iloc[KDTree(nuclei[POSITION]).query(truth[POSITION])[1]]
        for column in ("Cdx2_mean", "Cdx2_net", "aspect_ratio"):
            errors = np.abs(found[column].to_numpy() / truth[column] - 1)
            spread = f"median {errors.median():.1%}, 95% within {errors.quantile(0.95):.1%}, worst {errors.max():.1%}"
            yield f"{column} error, {len(truth)} nuclei, {name}", spread
        fates = found["track"].map(pd.read_csv(out / "analysis" / "cells.csv", index_col="track")["fate"])
        yield f"fates right at 64 cells, {name}", f"{(fates.to_numpy() == truth['fate']).mean():.1%}"


def _true_aspect(body: Body) -> float:
    """Of the lumpy body itself, on a fine grid with equal sides."""
    size = (0.25, 0.25, 0.25)
    voxels = paint_labels([body], Grid((120, 120, 120), size, tuple(body.centre - 15)))
    return describe_shapes(describe_nuclei(Labels.from_array(voxels), size), size)[0, 0]


def _long_movie(folder: Path, quick: bool) -> Iterator[tuple[str, str]]:
    embryo = simulate_embryo(seed=14, frames=70 if quick else 200)
    _film(folder, embryo, SMALL)
    out, truth = folder / "out", embryo.lineage
    morula.run(folder / "histone", out, labels=folder / "labels", signals={"Cdx2": folder / "signal"}, interval=15)
    cells, tracks = pd.read_csv(out / "analysis" / "cells.csv"), truth.tracks.query("divides and parent_track > 0")
    births = truth.nuclei.groupby("track")[KEY].first().loc[tracks.index].set_axis(["first_t", "first_label"], axis=1)
    exact = births.merge(cells, how="left")["cycle_min"].to_numpy() == 15 * (tracks["last_t"] - tracks["first_t"] + 1)
    yield "cycle lengths exact, tracked from true labels", f"{exact.sum()} of {len(exact)}"

    size = f"{len(embryo.bodies)} frames, {len(embryo.bodies[-1])} nuclei"
    (out / "report.html").unlink()
    for task, movie in (("report and figures", False), ("the same with the overlay movie", True)):
        start = time.perf_counter()
        report = morula.write_report(out, movie=movie)
        yield f"{task}, {size}", f"{time.perf_counter() - start:.1f} s, {report.stat().st_size / 1e6:.1f} MB"
    with browser_page() as (page, faults):
        start = time.perf_counter()
        page.goto(report.as_uri())
        page.wait_for_selector("#tree-canvas[data-zoom]")
        yield "opening it in Chromium", f"{time.perf_counter() - start:.2f} s, {len(faults)} errors or requests"

    with writing(out) as results:
        labels = results.labels.read(60)
        results.labels.write_corrected(60, replace(labels, voxels=labels.voxels[:, :, 1:]), results.voxel_size)
        start = time.perf_counter()
        update_measurements(results)
        yield "measuring again after one frame is corrected", f"{time.perf_counter() - start:.2f} s"
