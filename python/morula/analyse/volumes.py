"""How nuclei grow in a cycle, and how daughters' volumes compare with their mother's."""

import numpy as np
import pandas as pd

from morula.analyse.embryo import MeasuredEmbryo
from morula.arrays import Floats

PEAK_WINDOW_MIN = 90.0
"""The minutes before its largest volume over which a nucleus's peak volume is averaged."""
SPIKE = 1.35
"""A volume this many times the median of the five frames around it is a segmentation error, and no peak."""
SWELLING_MIN = 60.0
"""The minutes after mitosis in which a nucleus swells, before it grows linearly."""


def describe_volumes(embryo: MeasuredEmbryo, cells: pd.DataFrame) -> pd.DataFrame:
    """For cells that were seen to divide: the peak volume and the growth before it, and the daughters' peaks.

    With peaks M, D1 and D2, `daughters_sum_ratio` is (D1 + D2) / M and `daughters_asymmetry` is |D1 - D2| / M.
    """
    measured = embryo.nuclei.dropna(subset="volume_um3")
    t, volume = measured["t"].to_numpy(float), measured["volume_um3"].to_numpy(float)
    dividing = set(cells.index[cells["division_t"].notna()])
    tracks = measured.groupby("track").indices
    peaks = {track: _peak(t[rows], volume[rows], embryo) for track, rows in tracks.items() if track in dividing}
    columns = ["peak_t", "peak_volume_um3", "growth_um3_per_min"]
    table = pd.DataFrame(list(peaks.values()), list(peaks), columns, float).reindex(cells.index)
    daughters = table["peak_volume_um3"].groupby(cells["mother_track"]).agg(["min", "max", "count"])
    daughters = daughters[daughters["count"] == 2].reindex(cells.index)
    table["daughters_sum_um3"] = daughters["max"] + daughters["min"]
    table["daughters_difference_um3"] = daughters["max"] - daughters["min"]
    table["daughters_sum_ratio"] = table["daughters_sum_um3"] / table["peak_volume_um3"]
    table["daughters_asymmetry"] = table["daughters_difference_um3"] / table["peak_volume_um3"]
    return table


def _peak(t: Floats, volume: Floats, embryo: MeasuredEmbryo) -> tuple[float, float, float]:
    """The peak's frame, the mean from 90 minutes before it up to it, and the slope; NaN if too little was seen."""
    around = np.lib.stride_tricks.sliding_window_view(np.pad(volume, 2, "edge"), 5)
    sound = volume <= SPIKE * np.median(around, axis=1)
    t, volume = t[sound], volume[sound]
    peak, window = t[volume.argmax()], embryo.frames_in(PEAK_WINDOW_MIN)
    if peak - t[0] < window / 2:
        return np.nan, np.nan, np.nan
    growing = (t >= t[0] + embryo.frames_in(SWELLING_MIN)) & (t <= peak)
    slope = np.polyfit(t[growing] - peak, volume[growing], 1)[0] if growing.sum() > max(window, 2) else np.nan
    return peak, volume[(t >= peak - window) & (t <= peak)].mean(), slope / (embryo.interval or np.nan)
