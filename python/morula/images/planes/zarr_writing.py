"""A 2D movie written as it comes, as OME-Zarr 0.4: the version that Fiji, napari and QuPath all open."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from morula.atomic import replacing_folder
from morula.images.movie import PixelSize

COMPRESSOR: dict[str, Any] = {"id": "blosc", "cname": "zstd", "clevel": 1, "shuffle": 1}
CHUNK_BYTES = 2**19
MAX_CHUNK_FRAMES = 32
"""Frames share a chunk, or a plate of small embryos would be millions of files."""


@contextmanager
def writing_zarr(
    path: Path,
    count: int,
    shape: tuple[int, int],
    dtype: DTypeLike,
    *,
    pixel_size: PixelSize | None = None,
    interval: float | None = None,
) -> Iterator[Callable[[NDArray[Any]], None]]:
    """Give a function that appends a frame. The movie appears at `path` when the block ends with `count` frames."""
    import zarr

    frames = max(1, min(count, MAX_CHUNK_FRAMES, CHUNK_BYTES // (shape[0] * shape[1] * np.dtype(dtype).itemsize)))
    waiting = np.empty((frames, 1, 1, *shape), dtype)
    done = 0

    def append(plane: NDArray[Any]) -> None:
        nonlocal done
        if done == count or plane.shape != tuple(shape):
            raise ValueError(f"frame {done} of {plane.shape} does not fit {count} frames of {shape}")
        waiting[done % frames, 0, 0] = plane
        done += 1
        if done % frames == 0 or done == count:
            start = (done - 1) // frames * frames
            array[start:done] = waiting[: done - start]

    with replacing_folder(path, r"0|\.zattrs|\.zgroup", ".zattrs") as partial:
        group = zarr.create_group(partial, zarr_format=2, attributes=_metadata(path.stem, pixel_size, interval))
        array = group.create_array(
            "0",
            shape=(count, *waiting.shape[1:]),
            chunks=waiting.shape,
            dtype=waiting.dtype,
            compressors=COMPRESSOR,
            chunk_key_encoding={"name": "v2", "separator": "/"},
            fill_value=0,
            config={"write_empty_chunks": True},
        )
        yield append
        if done < count:
            raise ValueError(f"{path} got {done} of its {count} frames")


def _metadata(name: str, pixel_size: PixelSize | None, interval: float | None) -> dict[str, Any]:
    """An axis whose size is unknown has the scale 1 and no unit."""
    space = {"type": "space"} | ({"unit": "micrometer"} if pixel_size else {})
    axes = [
        {"name": "t", "type": "time"} | ({"unit": "second"} if interval else {}),
        {"name": "c", "type": "channel"},
        {"name": "z", "type": "space"},
        {"name": "y"} | space,
        {"name": "x"} | space,
    ]
    scale = [float(size) for size in (interval * 60 if interval else 1, 1, 1, *(pixel_size or (1, 1)))]
    dataset = {"path": "0", "coordinateTransformations": [{"type": "scale", "scale": scale}]}
    return {"multiscales": [{"version": "0.4", "name": name, "axes": axes, "datasets": [dataset]}]}
