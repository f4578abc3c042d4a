"""Large masks for the thickness benchmark. Each is a small smooth field, enlarged slice by slice and cut at 0."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tifffile
from scipy import ndimage

from benchmarks.timing import REAL_DATA

COCHLEA = REAL_DATA / "microct" / "bat-cochlea-volume.tif"


def cochlea() -> np.ndarray:
    """A real shape: coiled tubes."""
    return ndimage.gaussian_filter((tifffile.imread(COCHLEA) > 0).astype(np.float32), 0.7) - 0.5


def walls() -> np.ndarray:
    """Curled sheets in an ellipsoid, thickening from one end to the other, like the scrolls of a nasal capsule."""
    z, y, x = np.ogrid[-1:1:175j, -1:1:250j, -1:1:150j]
    a, b, c = 7 * z, 10 * y, 6 * x
    gyroid = np.sin(a) * np.cos(b) + np.sin(b) * np.cos(c) + np.sin(c) * np.cos(a)
    return np.minimum(0.2 + 0.1 * y - np.abs(gyroid), 4 * (0.85 - z * z - y * y - x * x)).astype(np.float32)


def blob() -> np.ndarray:
    """One solid lump that nearly fills the scan."""
    z, y, x = np.ogrid[-1:1:70j, -1:1:100j, -1:1:60j]
    return (0.8 + 0.08 * np.sin(9 * z) * np.sin(11 * y) * np.sin(7 * x) - z * z - y * y - x * x).astype(np.float32)


def write_mask(path: Path, field: np.ndarray, shape: tuple[int, int, int]) -> None:
    """A compressed 8-bit stack of 0 and 255, which ImageJ opens."""
    description = f"ImageJ=1.53t\nimages={shape[0]}\nslices={shape[0]}\n"
    options = {"compression": "zlib", "metadata": None, "description": description, "photometric": "minisblack"}
    tifffile.imwrite(path, _enlarged(field, shape), shape=shape, dtype=np.uint8, **options)


def _enlarged(field: np.ndarray, shape: tuple[int, int, int]) -> Iterator[np.ndarray]:
    down, across, along = (
        np.maximum(1 - np.abs(np.linspace(0, old - 1, new)[:, None] - np.arange(old)), 0).astype(np.float32)
        for old, new in zip(field.shape, shape, strict=True)
    )
    for shares in down:
        near = np.flatnonzero(shares)
        yield (across @ np.tensordot(shares[near], field[near], 1) @ along.T > 0) * np.uint8(255)
