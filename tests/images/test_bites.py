"""What has gone wrong in other tools, tried on every format of the mouse pipeline."""

import h5py
import numpy as np
import psutil
import pytest
import tifffile
import zarr

from morula.images import Labels, open_frames, open_movie, read_labels, write_labels
from tests.images.klb_files import write_klb
from tests.images.strays import scatter
from tests.images.volumes import noise


def write_luxendo(path, voxels):
    with h5py.File(path, "w") as file:
        file.create_dataset("Data", data=voxels, chunks=True, compression="gzip" if voxels.size < 1000 else None)


WRITERS = {
    ".tif": lambda path, voxels: tifffile.imwrite(path, voxels, photometric="minisblack"),
    ".TIFF": lambda path, voxels: write_labels(path, Labels.from_array(voxels), None),
    ".klb": write_klb,
    ".lux.h5": write_luxendo,
    ".zarr": lambda path, voxels: zarr.create_array(path, data=voxels),
}


@pytest.fixture(params=WRITERS)
def movie_of(request, tmp_path):
    def write(frames):
        (folder := tmp_path / "l'embryon n° 3 [é] 100%").mkdir()
        for t, voxels in frames.items():
            WRITERS[request.param](folder / f"día_t{t}{request.param}", voxels)
        scatter(folder)
        return folder

    return write


@pytest.mark.parametrize("shape", [(3, 5, 6), (4, 5, 6), (5, 6, 3), (2, 1, 6), (1, 5, 6)])
def test_order_and_axes_survive_short_axes_accents_and_stray_files(movie_of, shape):
    frames = {t: noise(shape, seed=t) for t in (1, 2, 10, 100)}
    movie = open_frames(movie_of(frames))
    assert list(movie.frames) == list(frames)
    np.testing.assert_array_equal([frame.read() for frame in movie.frames.values()], list(frames.values()), strict=True)


def test_large_labels_are_not_wrapped_and_an_empty_frame_is_no_error(movie_of):
    voxels = np.zeros((3, 5, 6), np.uint32)
    voxels[1, 2, 2:5] = 1, 65_537, 2**32 - 1
    movie = open_movie(movie_of({0: voxels, 1: voxels * 0}))
    np.testing.assert_array_equal([read_labels(frame).read() for frame in movie.frames.values()], [voxels, voxels * 0])


def test_nothing_is_kept_from_frame_to_frame(movie_of):
    voxels = np.ones((8, 512, 512), np.uint16)
    frame, process = open_movie(movie_of({0: voxels})).frames[0], psutil.Process()

    def after_reading(count):
        assert all(frame.read().all() for _ in range(count))
        return process.memory_info().rss, len(process.open_files())

    (memory, files), (later_memory, later_files) = after_reading(5), after_reading(40)
    assert later_memory - memory < 10 * voxels.nbytes and later_files <= files
