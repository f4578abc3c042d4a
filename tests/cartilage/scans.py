"""Small simulated scans: a thin bright shell in dim tissue."""

import numpy as np
import pytest
import safetensors.numpy

from morula.images import write_planes

SIZE = (6.0, 6.0, 6.0)
QUICK = {"depth": 1, "steps": 4, "patch": 16}
STRAY = np.s_[:, 15:35, 62:66]


def shell(seed=0, shape=(8, 50, 70), zoom=1.0, shift=0.0):
    """The image and the mask. `zoom` makes the pixels smaller; `shift` moves the shell along x, in its radii."""
    z, y, x = np.indices(shape) - (np.array(shape) - 1).reshape(3, 1, 1, 1) / 2
    radius = np.sqrt(z**2 + (y / zoom) ** 2 + (x / zoom - 16 * shift) ** 2)
    mask = abs(radius - 16) < 2
    return np.random.default_rng(seed).normal(5000 + 1500 * (radius < 23) + 6000 * mask, 250).astype(np.uint16), mask


def saved(path, voxels, size=SIZE):
    calibration = {"pixel_size": size[1:], "step": size[0]} if size else {}
    write_planes(path, voxels, len(voxels), **calibration)
    return path


def pair(folder, seed=0):
    """The files of a scan and of its mask."""
    image, mask = shell(seed)
    return saved(folder / f"scan{seed}.tif", image), saved(folder / f"drawn{seed}.tif", mask)


def weights_of(folder):
    """A model's, if there is one."""
    files = [safetensors.numpy.load_file(path) for path in folder.glob("network-*")]
    return [value for arrays in files for name in sorted(arrays) for value in arrays[name].ravel().tolist()]


def nearly(weights):
    """TensorFlow does not sum in the same order in every training."""
    return pytest.approx(weights, abs=1e-6)


def with_stray_piece():
    """A shell's image, with a bar beside it that looks the same; and the shell's mask."""
    image, mask = shell(5)
    image[STRAY] += 7500
    return image, mask
