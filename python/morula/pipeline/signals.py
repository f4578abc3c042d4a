"""Measuring one signal channel of a results folder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import pandas as pd

from morula.folders.digests import digest, file_digest
from morula.folders.sources import open_source
from morula.images import Frame, Labels, VoxelSize
from morula.images.fiji.pipe import UnreachableError
from morula.measure.background import cut_edges
from morula.measure.signals import INTENSITIES, measure_signal
from morula.mentions import option
from morula.pipeline.cameras import AUTO, Camera, align_camera, found_camera, set_camera
from morula.pipeline.workers import Workers
from morula.progress import Progress, counted
from morula.results import Results

COLUMNS = ["label", *INTENSITIES]


@dataclass
class SignalChannel:
    """A results folder stays usable away from its movies: what was measured is kept, and the rest is left empty."""

    results: Results
    name: str
    camera_shift: str

    def __post_init__(self) -> None:
        self.source = self.results.manifest.signals[self.name]
        self.notes: list[str] = []
        self.camera = Camera()
        self._kind = f"signal-{digest(self.name)}"

    @cached_property
    def frames(self) -> Mapping[int, Frame] | None:
        """The signal's frames that pair with a frame of labels, by number. None where its movie cannot be reached."""
        numbers = self.results.manifest.frames
        try:
            movie = open_source(self.source, self.results.path)
        except UnreachableError as error:
            self.notes.append(f"{self.name} is empty in any frame that has changed. {error}")
            return None
        if movie is None:
            self.notes.append(
                f"{self.source.path} cannot be reached, or now holds other images: {self.name} is empty in any frame "
                f"that has changed. Connect its drive, or give {option('signals')} again."
            )
            return None
        paired = {t: movie.frames[t] for t in numbers if t in movie.frames}
        if len(paired) < len(numbers):
            self.notes.append(f"{self.name} was imaged in {len(paired)} of {len(numbers)} frames; the rest are empty.")
        return paired

    @cached_property
    def versions(self) -> Mapping[int, str]:
        """For each frame, text that changes with the signal's file; empty where that cannot be reached."""
        if self.frames is None:
            return dict.fromkeys(self.results.manifest.frames, "")
        return {t: digest(self.source, frame.fingerprint()) for t, frame in self.frames.items()}

    def measure(self, workers: Workers, progress: Progress) -> dict[int, pd.DataFrame]:
        """For each frame, the `COLUMNS` of its nuclei; no rows where it lacks the signal."""
        results, frames = self.results, self.frames or {}
        self.camera, note = self._align(progress) if self.camera_shift == AUTO else set_camera(self.camera_shift)
        self.notes.append(f"{self.name}: {note}")
        # Without the file's version, a key matches whichever was measured last.
        keys = {
            t: f"{digest(self.source.sample, results.labels.digest(t), self.camera, results.voxel_size)} {version}"
            for t, version in self.versions.items()
        }
        found = {t: results.cache.get(self._kind, t, key.strip()) for t, key in keys.items()}
        todo = [t for t in frames if found[t] is None]

        def job(t: int) -> Callable[[], pd.DataFrame]:
            return partial(_measure_frame, results.labels.read(t), frames[t], self.camera, results.voxel_size)

        futures = workers.run(map(job, todo))
        for t, future in zip(counted(todo, f"Measuring {self.name}", progress), futures, strict=True):
            found[t] = table = future.result()
            results.cache.put(self._kind, t, keys[t], table)
        if frames and cut_edges(results.labels.read(max(frames))).all():
            self.notes.append(
                f"{self.name}: the nuclei reach all four edges of the images, so {self.name}_net is above the level "
                f"between them, which includes any signal in the cytoplasm. {self.name}_mean does not depend on that."
            )
        nothing = pd.DataFrame(columns=COLUMNS, dtype=float)
        return {t: nothing if (kept := found.get(t)) is None else kept for t in results.manifest.frames}

    def _align(self, progress: Progress) -> tuple[Camera, str]:
        results, kind, key = self.results, f"{self._kind}-camera", digest(self.source.sample)
        if self.frames is not None:
            computed = [file_digest(results.labels.uncorrected_path(t)) for t in self.frames]
            key += f" {digest(self.versions, computed, results.voxel_size)}"
        if (aligned := results.cache.get(kind, 0, key)) is None and self.frames:
            results.cache.put(kind, 0, key, aligned := align_camera(results, self.name, self.frames, progress))
        return found_camera(aligned)


def _measure_frame(labels: Labels, frame: Frame, camera: Camera, voxel_size: VoxelSize) -> pd.DataFrame:
    with camera.open(frame, labels) as volume:
        return pd.DataFrame(measure_signal(labels, volume, (camera.y, camera.x), voxel_size), columns=COLUMNS)
