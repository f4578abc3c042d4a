"""A light-sheet microscope: its optics and its sCMOS camera."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.arrays import AnyFloats
from morula.images import Region, Shape, VoxelSize

HAZE_UM = (9.0, 6.0, 6.0)
"""Standard deviation of the scattered light around its source."""
HOT_PIXEL_NOISE = (2.0, 6.0)
"""A hot pixel's noise, as multiples of the read noise."""
ROW_STRIPES = 0.4
"""The rows' offsets vary by this share of the columns'."""


@dataclass(frozen=True)
class Microscope:
    """The defaults give a small frame of fair contrast that holds a blastocyst. The embryo is in the middle."""

    shape: Shape = (72, 192, 192)
    voxel_size: VoxelSize = (2.0, 0.832, 0.832)
    brightness: float = 60.0
    """Counts above the background in a typical nucleus; 7 is as dim as real movies get."""
    background: float = 118.0
    """The camera's offset, in counts."""
    read_noise: float = 3.4
    """The standard deviation of a dark pixel, in counts."""
    gain: float = 0.5
    """Counts for each photoelectron, which sets the shot noise."""
    blur_um: VoxelSize = (1.4, 0.4, 0.4)
    """Standard deviations of the point spread function."""
    haze: float = 0.15
    """The share of the light that is scattered."""
    fading_um: float = 200.0
    """The depth over which the signal falls by a factor of e."""
    stripes: float = 0.7
    """Standard deviation of the columns' offsets, in counts."""
    hot_pixels: float = 0.004
    """The share of the sensor's pixels that are hot."""
    signal_brightness: float = 100.0
    """Counts above the background in the second channel, for a `signal` of 1."""
    signal_shift_um: VoxelSize = (0.0, 0.0, 0.0)
    """Where the second camera sees what the first sees at the origin."""

    @property
    def centre_um(self) -> AnyFloats:
        """The middle of the frame, measured from its first voxel."""
        return np.asarray((np.array(self.shape) - 1) / 2 * self.voxel_size)

    def focus(self, density: AnyFloats) -> AnyFloats:
        """The light that reaches the camera from a stack of fluorophores: faded with depth, blurred and hazy."""
        depth = (np.arange(len(density), dtype=np.float32) - len(density) / 2) * self.voxel_size[0]
        faded = density * np.exp(-depth / self.fading_um)[:, None, None]
        light = ndimage.gaussian_filter(faded, np.divide(self.blur_um, self.voxel_size), mode="constant", truncate=3)
        if self.haze:
            light *= 1 - self.haze
            light += self.haze * wide_blur(faded, np.divide(HAZE_UM, self.voxel_size))
        return np.asarray(light)

    def expose(self, counts: AnyFloats, region: Region, sensor: int, rng: np.random.Generator) -> NDArray[np.uint16]:
        """A whole frame, whose `region` gets `counts` on average. `sensor` seeds the camera's fixed pattern."""
        _, height, width = self.shape
        area = height * width
        pattern = np.random.default_rng(sensor)
        stripes = pattern.normal(size=width) + ROW_STRIPES * pattern.normal(size=(height, 1))
        offsets = self.background + self.stripes * stripes
        noise = np.full(area, self.read_noise, np.float32)
        hot = pattern.integers(area, size=round(self.hot_pixels * area))
        noise[hot] *= pattern.uniform(*HOT_PIXEL_NOISE, len(hot))
        # Half a count turns the truncation to integers into rounding. A hot pixel is brighter as well as noisier.
        offsets = (offsets + 0.5 + (noise - self.read_noise).reshape(height, width) / 2).astype(np.float32)
        # Drawing fresh noise for each voxel would take most of a full frame's time; planes are windows on one pool.
        pool = rng.standard_normal(2 * area + 65536, np.float32)
        image = np.empty(self.shape, np.uint16)
        lit = range(self.shape[0])[region[0]]
        for z, (start, shot_start) in enumerate(rng.integers(len(pool) - area, size=(len(image), 2))):
            plane = (pool[start : start + area] * noise).reshape(height, width)
            plane += offsets
            if z in lit:
                light = counts[z - lit.start]
                shot = pool[shot_start : shot_start + light.size].reshape(light.shape)
                plane[region[1:]] += light + shot * np.sqrt(np.maximum(light, 0) * self.gain)
            image[z] = np.clip(plane, 0, np.iinfo(np.uint16).max, out=plane)
        return image


def wide_blur(voxels: AnyFloats, sigmas: AnyFloats) -> AnyFloats:
    """A Gaussian blur of many voxels, through a coarse grid: its cost does not grow with its width."""
    kernels = []
    for sigma, size in zip(sigmas, voxels.shape, strict=True):
        knots = np.arange(-3 * sigma, size + 3 * sigma, max(sigma, 1))
        weights = np.exp(-(((np.arange(size) - knots[:, None]) / max(sigma, 1)) ** 2))
        kernels.append((weights / np.sqrt(np.pi * max(sigma, 1))).astype(np.float32))
    z, y, x = kernels
    coarse = np.tensordot(z, y @ (voxels @ x.T), 1)
    return np.asarray(y.T @ np.tensordot(z.T, coarse, 1) @ x)
