"""Telling a plain stack of frames times planes from one deep stack: its planes repeat."""

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.axes import MAX_CHANNELS
from morula.images.movie import Frame, Movie
from morula.images.readers import stored_frame
from morula.mentions import option

GRID = 4
"""A plane is reduced to so many cells along each side. They are wide enough to hide that an embryo turns."""
LEAST_REPEATS = 3
"""Two nuclei may lie above each other, and look like two frames."""
LEAST_LIKENESS = 0.5
"""The correlation of planes that are one period apart, and its rise from those in between."""
NEARLY = 0.9
"""A period's multiples fit about as well as it does."""
THICKEST_LAYER_UM = 30
"""A shorter period might be that of regular layers of nuclei."""


def check_one_stack(movie: Movie, z_step: float, *, labels: bool) -> list[str]:
    """Refuse a lone stack whose planes repeat, as those of several frames do. Return a note if it might be right."""
    frame, depth = next(iter(movie.frames.values())), movie.shape[0]
    if len(movie.all_frames) > 1 or not stored_frame(frame.path).TAKES_AXES:
        return []
    if not (peak := _period(_reduced(frame, labels))):
        return []
    # A drift along z moves the peak by a plane or two.
    period = next((peak + step for step in (0, 1, -1, 2, -2) if peak + step > 1 and not depth % (peak + step)), peak)
    channels = f", ZC{period} for channels in turn" if period <= MAX_CHANNELS else ""
    text = (
        f"{frame.path} is saved as one stack of {depth} planes, but its picture repeats every {period} planes. Say "
        f"what it holds: {option('axes', f'TZ{period}')} for frames of {period} planes{channels}, or ZYX for one "
        "stack."
    )
    if period * z_step > THICKEST_LAYER_UM:
        raise MorulaError(text)
    return [text]


def _reduced(frame: Frame, labels: bool) -> NDArray[np.float64]:
    """Return a row of coarse pixels for each plane."""
    rows = []
    with frame.open() as volume:
        for z in range(volume.shape[0]):
            volume.release(keep=(region := (slice(z, z + 1), slice(None), slice(None))))
            plane = volume.read(region)[0]
            plane = plane > plane.min() if labels else plane
            for axis in 1, 0:
                starts = np.arange(0, plane.shape[axis], max(plane.shape[axis] // GRID, 1))
                plane = np.add.reduceat(plane, starts, axis, dtype=float)
            rows.append(plane.ravel())
    return np.nan_to_num(rows, posinf=0, neginf=0)


def _period(planes: NDArray[np.float64]) -> int | None:
    """Return the first clear peak of the planes' correlation along the stack."""
    count = len(planes)
    if count < 2 * LEAST_REPEATS or not np.ptp(planes, axis=0).any():
        return None
    power = (np.abs(np.fft.rfft(planes - planes.mean(axis=0), 2 * count, axis=0)) ** 2).sum(axis=1)
    products = np.fft.irfft(power)[:count] / np.arange(count, 0, -1)
    alike = products / products[0]
    peaks = [
        lag
        for lag in range(2, count // LEAST_REPEATS + 1)
        if alike[lag - 1] < alike[lag] >= alike[lag + 1]
        if min(alike[lag], alike[lag] - alike[:lag].min()) >= LEAST_LIKENESS
    ]
    return next((lag for lag in peaks if alike[lag] >= NEARLY * alike[peaks].max()), None)
