"""Measuring one signal channel of a results folder: pairing its frames, aligning its camera, reading its nuclei."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from morula.errors import MorulaError
from morula.images import Frame, Labels, VoxelSize
from morula.measure.runs import Floats
from morula.measure.signals import INTENSITIES, Shift, measure_signal
from morula.pipeline.measured import Measured
from morula.pipeline.workers import Workers
from morula.progress import Progress, counted
from morula.results import Results, digest, file_digest
from morula.results.sources import open_source

AUTO, OFF = "auto", "off"
SHIFT_SETTING = re.compile(r"(?:(?P<name>.+)=)?\s*(?P<value>auto|off|[-+]?\d{1,6}\s*,\s*[-+]?\d{1,6})", re.IGNORECASE)


def parse_camera_shifts(text: str, names: list[str]) -> dict[str, str]:
    """The setting of each signal that `text` covers: `auto`, `off` or `Y,X`, with `NAME=` for one; `;` joins them."""
    settings: dict[str, str] = {}
    for part in text.split(";"):
        if not (found := SHIFT_SETTING.fullmatch(part.strip())):
            raise MorulaError(f"--camera-shift {part} is not understood. Give auto, off, or whole pixels as Y,X.")
        if found["name"] and found["name"] not in names:
            raise MorulaError(f"--camera-shift names {found['name']}, which is no signal. Use a name from --signal.")
        settings |= dict.fromkeys([found["name"]] if found["name"] else names, "".join(found["value"].lower().split()))
    return settings


@dataclass
class SignalChannel:
    """A results folder stays usable away from its movies: what was measured is kept, and the rest is left empty."""

    results: Results
    name: str
    camera_shift: str

    def __post_init__(self) -> None:
        self.notes: list[str] = []
        self.shift: Shift = (0, 0)

    @cached_property
    def frames(self) -> Mapping[int, Frame] | None:
        """Those that pair with a frame of labels, by number. None where the movie cannot be reached."""
        source, numbers = self.results.manifest.signals[self.name], self.results.manifest.frames
        if (movie := open_source(source, self.results.path)) is None:
            self.notes.append(f"{source.path} cannot be reached: {self.name} is empty in any frame that has changed.")
            return None
        paired = {t: movie.frames[t] for t in numbers if t in movie.frames}
        if len(paired) < len(numbers):
            self.notes.append(f"{self.name} was imaged in {len(paired)} of {len(numbers)} frames; the rest are empty.")
        return paired

    @cached_property
    def versions(self) -> Mapping[int, str | None]:
        """For each frame, text that changes with the signal's file; None where that cannot be reached."""
        if self.frames is None:
            return dict.fromkeys(self.results.manifest.frames)
        source = self.results.manifest.signals[self.name]
        return {t: digest(source.path, source.channel, frame.fingerprint()) for t, frame in self.frames.items()}

    def measure(self, measured: Measured, workers: Workers, progress: Progress) -> dict[int, Floats]:
        """For each frame that has the signal, the rows of `measure_signal`."""
        results = self.results
        self.shift = self._choose_shift(measured, progress)
        names = {
            t: digest(self.name, t, results.labels.digest(t), self.shift, results.voxel_size) for t in self.versions
        }
        found = {t: measured.get(names[t], version) for t, version in self.versions.items()}
        frames = self.frames or {}
        todo = [t for t in frames if found[t] is None]

        def job(t: int) -> Callable[[], Floats]:
            return partial(_measure_frame, results.labels.read(t), frames[t], self.shift, results.voxel_size)

        for t, future in zip(
            counted(todo, f"Measuring {self.name}", progress), workers.run(map(job, todo)), strict=True
        ):
            found[t] = rows = future.result()
            measured.put(names[t], str(self.versions[t]), rows)
        nothing = np.empty((0, 1 + len(INTENSITIES)))
        return {t: nothing if (kept := found.get(t)) is None else kept for t in results.manifest.frames}

    def _choose_shift(self, measured: Measured, progress: Progress) -> Shift:
        if self.camera_shift == OFF:
            self.notes.append(f"{self.name}: camera alignment is turned off.")
            return 0, 0
        if self.camera_shift != AUTO:
            y, x = map(int, self.camera_shift.split(","))
            self.notes.append(f"{self.name}: a camera shift of {y} pixels in y and {x} in x was set and applied.")
            return y, x
        y, x, agreeing, tried, applied = map(int, self._align(measured, progress)[0])
        evidence = f"{agreeing} of {tried} frames tried agree"
        if not applied:
            self.notes.append(
                f"{self.name}: no camera shift was applied, as no clear one was found in several frames. If the "
                "cameras are offset, give --camera-shift Y,X."
            )
        elif y or x:
            self.notes.append(f"{self.name}: a camera shift of {y} pixels in y and {x} in x was applied ({evidence}).")
        else:
            self.notes.append(f"{self.name}: the cameras are aligned ({evidence}).")
        return y, x

    def _align(self, measured: Measured, progress: Progress) -> Floats:
        """Against the uncorrected labels, so that a correction never moves the shift, and with it every measurement."""
        results, frames = self.results, self.frames
        name = digest("shift", self.name)
        computed = [file_digest(results.labels.uncorrected_path(t)) for t in self.versions]
        version = digest(self.versions, computed, results.voxel_size)
        if (kept := measured.get(name, version if frames else None)) is not None or not frames:
            return np.zeros((1, 5)) if kept is None else kept
        from morula.measure.alignment import agree_on_shift, estimate_shift, frames_to_try

        def estimates() -> Iterator[Floats | None]:
            for t in frames_to_try(list(frames)):
                labels = results.labels.read(t, uncorrected=True)
                with frames[t].open() as volume:
                    _check_shape(frames[t], volume.shape, labels)
                    yield estimate_shift(labels, volume, results.voxel_size)

        progress(f"Aligning {self.name}", 0, 1)
        found = agree_on_shift(estimates(), results.voxel_size)
        row = np.array([[*(found.shift or (0, 0)), found.agreeing, found.tried, found.shift is not None]], float)
        measured.put(name, version, row)
        progress(f"Aligning {self.name}", 1, 1)
        return row


def _measure_frame(labels: Labels, frame: Frame, shift: Shift, voxel_size: VoxelSize) -> Floats:
    with frame.open() as volume:
        _check_shape(frame, volume.shape, labels)
        return measure_signal(labels, volume, shift, voxel_size)


def _check_shape(frame: Frame, shape: tuple[int, ...], labels: Labels) -> None:
    if tuple(shape) != tuple(labels.shape):
        raise MorulaError(
            f"{frame.path} has the shape {shape}, and the labels {labels.shape}. Give the signal on the same grid, "
            "or drop it with `morula measure RESULTS --forget NAME`."
        )
