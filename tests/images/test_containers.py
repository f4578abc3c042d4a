"""Luxendo, ND2 and OME-Zarr."""

import json

import h5py
import nd2
import numpy as np
import pytest
import zarr

from morula.errors import MorulaError
from morula.images import open_frames, open_movie
from tests.images.volumes import noise

MOVIE = noise((4, 2, 5, 20, 30))
REGION = np.s_[1:4, 3:17, 10:29]


def write_luxendo(path, voxels, minute=0, **storage):
    path.parent.mkdir(parents=True, exist_ok=True)
    stated = {
        "voxel_size_um": {"width": 0.208, "height": 0.25, "depth": 2},
        "acquisition": [{"time_stamps": [f"2021-04-19T14:{minute:02d}:38.073876Z"]}],
    }
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("Data", data=voxels, **storage)
        file["metadata"] = json.dumps({"processingInformation": stated})


def write_zarr(path, version):
    group = zarr.open_group(path, mode="w", zarr_format=3 if version == "0.5" else 2)
    group.create_array("s0", data=MOVIE, chunks=(1, 1, 2, 8, 16))
    axes = [{"name": "t", "type": "time", "unit": "second"}, {"name": "c", "type": "channel"}]
    axes += [{"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"]
    level = {"path": "s0", "coordinateTransformations": [{"type": "scale", "scale": [900, 1, 2, 0.25, 0.208]}]}
    ome = {
        "multiscales": [{"axes": axes, "datasets": [level]}],
        "omero": {"channels": [{"label": "a"}, {"label": "H2B"}]},
    }
    group.attrs.update({"ome": ome} if version == "0.5" else ome)
    return group["s0"]


@pytest.mark.parametrize(
    "storage", [{}, {"chunks": (2, 8, 8)}, {"chunks": (4, 8, 8), "dtype": ">u2"}, {"compression": "gzip"}]
)
def test_a_luxendo_experiment(tmp_path, storage):
    for t, channel in np.ndindex(4, 2):
        path = tmp_path / f"raw/stack_0-x00-y01_channel_{channel}_obj_left/Cam_left_{t:05d}.lux.h5"
        write_luxendo(path, MOVIE[t, channel], (0, 20, 35, 50)[t], **storage)
    h5py.File(tmp_path / "main_raw.lux.h5", "w").close()
    movie = open_movie(tmp_path, channel=1)
    assert (list(movie.frames), movie.voxel_size, movie.interval) == ([0, 1, 2, 3], (2, 0.25, 0.208), 15)
    np.testing.assert_array_equal(movie.frames[2].read(REGION), MOVIE[2, 1][REGION], strict=True)
    with pytest.raises(MorulaError, match=r"has 2 channels. Choose with `channel=` from: 0 \(stack_0.*\), 1 \("):
        open_movie(tmp_path)
    with pytest.raises(MorulaError, match="main file"):
        open_movie(tmp_path / "main_raw.lux.h5")


def test_a_truncated_luxendo_frame_fails_only_when_it_is_read(tmp_path):
    for t in 0, 1:
        write_luxendo(path := tmp_path / f"Cam_left_{t}.lux.h5", MOVIE[t, 0])
    path.write_bytes(path.read_bytes()[:5000])
    frame = open_movie(tmp_path).frames[1]
    with pytest.raises(MorulaError, match=r"Cam_left_1\.lux\.h5 is damaged"):
        frame.read()


@pytest.mark.parametrize(("version", "inside"), [("0.4", ""), ("0.5", ""), ("0.4", "0")])
def test_ome_zarr(tmp_path, version, inside):
    zarr.open_group(path := tmp_path / "a.ome.zarr", mode="w", zarr_format=2)
    array = write_zarr(path / inside, version)
    movie = open_movie(path, channel="H2B")
    assert (list(movie.frames), movie.voxel_size, movie.interval) == ([0, 1, 2, 3], (2, 0.25, 0.208), 15)
    np.testing.assert_array_equal(movie.frames[2].read(REGION), MOVIE[2, 1][REGION], strict=True)
    before = [frame.fingerprint() for frame in movie.frames.values()]
    array[2, 1, 4] = 0
    assert [frame.fingerprint() == before[t] for t, frame in movie.frames.items()] == [True, True, False, True]


def test_a_folder_of_plain_zarr_arrays(tmp_path):
    for t in 3, 4:
        zarr.create_array(tmp_path / f"t{t}.zarr", data=MOVIE[t - 3, 0], chunks=(2, 8, 8), shards=(4, 16, 16))
    movie = open_movie(tmp_path)
    np.testing.assert_array_equal(movie.frames[4].read(), MOVIE[1, 0])
    assert movie.voxel_size is None


def test_a_damaged_zarr_chunk(tmp_path):
    write_zarr(tmp_path / "a.zarr", "0.4")
    (tmp_path / "a.zarr/s0/1.0.0.0.0").write_bytes(b"cut")
    with pytest.raises(MorulaError, match="damaged"):
        open_movie(tmp_path / "a.zarr", channel=1).frames[1].read()


def test_real_nd2(data):
    path = data / "formats/nd2/pims_cluster.nd2"
    movie = open_movie(path, channel="FM 4-64/2% CHAPS")
    assert (list(movie.frames), movie.voxel_size) == ([0, 1, 2], (0.5, 0.167809, 0.167809))
    np.testing.assert_array_equal(movie.frames[2].read(REGION), nd2.imread(path)[2, :, 1][REGION])


def test_real_2d_nd2(data):
    path = data / "formats/nd2/example-timelapse.nd2"
    with pytest.raises(MorulaError, match="2D image"):
        open_movie(path)
    np.testing.assert_array_equal(open_frames(path).frames[52].read()[0], nd2.imread(path)[52])


def test_a_truncated_nd2(data, tmp_path):
    (tmp_path / "a.nd2").write_bytes((data / "formats/nd2/pims_cluster.nd2").read_bytes()[:300_000])
    with pytest.raises(MorulaError, match=r"a\.nd2 is damaged"):
        open_movie(tmp_path / "a.nd2", channel=1).frames[2].read()
