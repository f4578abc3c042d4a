"""Frame numbers and the interval, from the times that other programs give their nuclei."""

import numpy as np
import pandas as pd

from morula.images import calibration

PLACEHOLDER_MIN = calibration.minutes(1, "s")
"""ImageJ, TrackMate and Imaris give an interval of one second to a movie that states none."""
ON_THE_BEAT = 0.01
"""Times within this share of an interval from its multiples were computed from frame numbers, and not a clock."""


def stated_interval(step: float | str | None, unit: str | None) -> float | None:
    """The minutes of one step; None if the unit is no time, or the step is a placeholder."""
    interval = calibration.minutes(step, unit)
    return None if interval == PLACEHOLDER_MIN else interval


def time_step(frames: pd.Series, times: pd.Series) -> float | None:
    """The usual time from one frame number to the next. Medians pass over pauses, and spots that were added later."""
    clock = times.groupby(frames.to_numpy()).median().dropna()
    return float(np.median(np.diff(clock) / np.diff(clock.index))) if len(clock) > 1 else None


def frames_of(times: pd.Series) -> pd.Series:
    """The frame numbers of nuclei that have only a time. Frames without nuclei keep their places."""
    clock, place = np.unique(times, return_inverse=True)
    if len(clock) < 2:
        return pd.Series(0, times.index)
    usual = np.quantile(np.diff(clock), 0.5, method="lower")
    first = clock[0] / usual
    start = round(first) if first > 0 and abs(first - round(first)) < ON_THE_BEAT else 0
    steps = np.maximum(np.round(np.diff(clock) / usual), 1)
    return pd.Series(np.cumsum([start, *steps])[place], times.index).astype("int64")
