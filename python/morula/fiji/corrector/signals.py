"""A measured channel as the window shows it: on the nuclei's grid, and on one scale for the whole movie."""

from contextlib import suppress
from typing import cast

import numpy as np
from numpy.typing import NDArray

from morula.correct.frames import RecentFrames
from morula.errors import MorulaError
from morula.fiji.corrector.contrast import HEADROOM, Contrast, choose_contrast
from morula.images import Labels, Region
from morula.measure.camera_mirror import MIRRORS, Mirrored
from morula.results import Results

BRIGHT_QUANTILE = 0.95


class ShownSignal:
    """One signal on one scale. With a scale for each slice, the noise of a frame without any signal would look like
    one."""

    def __init__(self, results: Results, name: str, keep: int) -> None:
        self.recent = RecentFrames(results.labels, results.open(results.manifest.signals[name]).frames, keep)
        measured = results.step("measure").settings
        self._shift = (0, *cast(dict[str, list[int]], measured.get("applied_shift_yx_px", {})).get(name, [0, 0]))
        self._mirror = cast(dict[str, str | None], measured.get("applied_mirror", {})).get(name)
        self._contrast: Contrast | None = None
        with suppress(MorulaError):
            mean, net = results.nuclei().reindex(columns=[f"{name}_mean", f"{name}_net"]).to_numpy(float).T
            if np.isfinite(net).any() and (bright := float(np.nanquantile(net, BRIGHT_QUANTILE))) > 0:
                black = float(np.nanmedian(mean - net))
                self._contrast = Contrast(black, black + HEADROOM * bright, 0)

    def read(self, t: int, region: Region, labels: Labels) -> NDArray[np.float32]:
        """Give a region of a frame that has the signal, from 0 for black to 1 for white."""
        low, high = np.array([(part.start, part.stop) for part in region]).T + self._shift
        shown = np.zeros(high - low, np.float32)
        with self.recent.volume(t) as volume:
            first, last = np.clip([low, high], 0, volume.shape)
            if (last <= first).any():
                return shown
            z, y, x = map(slice, first.tolist(), last.tolist())
            seen = (Mirrored(volume, MIRRORS[self._mirror]) if self._mirror else volume).read((z, y, x))
        inside = tuple(map(slice, first - low, last - low))
        scale = self._contrast = self._contrast or choose_contrast(seen[0], labels.read(region)[inside][0])[0]
        shown[inside] = (seen.astype(np.float32) - scale.black) / (scale.white - scale.black)
        return np.nan_to_num(shown, copy=False)
