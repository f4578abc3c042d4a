"""Searching the image for an expected nucleus: where its ellipsoid stands out most from the shell around it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from morula.arrays import Bools, Floats
from morula.images import VoxelSize
from morula.mend.expected import Expected
from morula.segment.resampling import binned, interpolated
from morula.segment.survey import MAD_TO_SD

WORKING_STEP = 0.15
"""Finer voxels are averaged to about this size, in radii of the expected nucleus. So are the lengths below."""
SEARCH = 1.1
"""How far from the expected place its middle may lie."""
BLUR = 0.11
"""The standard deviation of the blur that takes out noise."""
SHELL = (1.15, 1.6)
"""The inner and outer radius of the shell. The gap inside it holds the nucleus's blurred edge."""
FLATTEST = 6.0
"""The most that one axis of the ellipsoid may be times another."""
SIZE_STEP = 1.5
"""The least factor between two volumes that are tried."""
FAR_LOSS, OVERLAP_LOSS = 0.25, 1.5
"""The share of its merit that a place loses at the end of the search, and if it lies wholly in other nuclei."""
FAINTEST = 1e-6
"""The least noise, as a share of the image's range, so that rounding errors are no contrast."""


@dataclass(frozen=True, eq=False)
class EllipsoidFit:
    """A place and a size for the ellipsoid."""

    place_um: Floats
    volume_um3: float
    shell: float
    """The mean light of the shell."""
    contrast: float
    """The mean light inside, less that."""
    merit: float
    """The contrast over its standard error, if the noise were 1, less the losses."""


class Surroundings:
    """A part of a frame, in voxels that suit the nucleus. Other labels' voxels are no evidence."""

    def __init__(self, free: Bools, image: NDArray[Any] | None, voxel_size: VoxelSize, expected: Expected) -> None:
        z, y, x = np.clip(WORKING_STEP * expected.radius_um // np.array(voxel_size), 1, free.shape).astype(int).tolist()
        self._expected, self._shape, self._bins = expected, free.shape, (z, y, x)
        step = np.multiply(self._bins, voxel_size)
        self.free = binned(free.astype(np.float32), self._bins)
        """The share of each voxel that has no label."""
        self._light = np.zeros_like(self.free)
        if image is not None:
            light = binned(np.nan_to_num(image.astype(np.float32), posinf=0, neginf=0), self._bins)
            # A hot pixel becomes its brightest neighbour.
            self._light = np.minimum(light, ndimage.rank_filter(light, -2, (1, 3, 3))) - np.median(light)
        rises = np.abs(np.diff(self._light, axis=2, prepend=0))
        self.noise = MAD_TO_SD * float(np.median(rises)) / np.sqrt(2) + FAINTEST * float(np.ptp(self._light))
        self._blur = BLUR * expected.radius_um / step
        self.blurred_noise = self.noise / float(np.sqrt(np.prod(np.maximum(2 * np.sqrt(np.pi) * self._blur, 1))))
        self._places = np.moveaxis(np.indices(self.free.shape), 0, -1) * step + (step - voxel_size) / 2
        variances, directions = np.linalg.eigh(expected.covariance_um2)
        axes = np.sqrt(variances.clip(variances.max() / FLATTEST**2))
        self._to_ball = directions * np.cbrt(axes.prod()) / axes

    def blurred(self) -> Floats:
        """The light with less noise."""
        return np.asarray(ndimage.gaussian_filter(self._light, self._blur))

    def distance(self, place_um: Floats, volume_um3: float) -> Floats:
        """Each voxel's distance from a place, in radii of the ellipsoid with this volume."""
        ball = (self._places - place_um) @ self._to_ball
        return np.asarray(np.linalg.norm(ball, axis=-1) / np.cbrt(volume_um3 * 0.75 / np.pi))

    def on_frame(self, values: Floats) -> NDArray[np.float32]:
        """Values of these voxels, interpolated for the frame's own."""
        fine = values.astype(np.float32)
        for axis, size in enumerate(self._shape):
            fine = interpolated(fine, axis, (np.arange(size) + 0.5) / self._bins[axis] - 0.5)
        return fine

    def best_match(self) -> EllipsoidFit:
        """The best fit among the places near the expected one, and the volumes that the cell may have."""
        least, most = self._expected.volumes_um3
        steps = max(int(np.log(most / least) / np.log(SIZE_STEP)), 1)
        away = np.linalg.norm(self._places - self._expected.place_um, axis=-1) / self._expected.radius_um / SEARCH
        near, middle = away <= max(1, away.min()), np.array(self.free.shape) // 2
        padded = [fft.next_fast_len(int(size), real=True) for size in self.free.shape + middle]
        spectra = fft.rfftn(np.stack([self._light * self.free, self.free, np.ones_like(self.free)]), padded)

        def sums(part: Bools) -> Floats:
            """The part's free light, free voxels and voxels, when it is moved from the middle to each near voxel."""
            moved = fft.irfftn(spectra * fft.rfftn(part.astype(np.float32), padded).conj(), padded)
            return np.asarray(moved[:, *(np.argwhere(near) - middle).T], float)

        def match(volume: float) -> EllipsoidFit:
            distance = self.distance(self._places[*middle], volume)
            (light, count, room), (glow, around, _) = sums(distance <= 1), sums(np.digitize(distance, SHELL) == 1)
            has_voxels, count, around = (count > 0.5) & (around > 0.5), count.clip(0.5), around.clip(0.5)
            contrast = (light / count - glow / around) * has_voxels
            merit = contrast.clip(0) / np.sqrt(1 / count + 1 / around) * (1 - FAR_LOSS * away[near] ** 2)
            merit *= (1 - OVERLAP_LOSS * (1 - count / room.clip(0.5))).clip(0)
            at = int(merit.argmax())
            return EllipsoidFit(self._places[near][at], volume, glow[at] / around[at], contrast[at], merit[at])

        volumes = least * (most / least) ** ((np.arange(steps) + 0.5) / steps)
        return max(map(match, volumes.tolist()), key=lambda each: each.merit)
