"""The microscopes' own formats: whole, cut short and long."""

import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile

from morula.errors import MorulaError
from morula.images import open_movie
from tests.images import microscopes
from tests.images.microscopes import FORMATS, WITH_POSITIONS


def movie_of(times=3, plane=(20, 30), seed=0):
    return np.random.default_rng(seed).integers(0, 2**16, (times, 2, 6, *plane), np.uint16)


def voxels(movie):
    return np.array([frame.read() for frame in movie.frames.values()])


@pytest.mark.parametrize("name", FORMATS)
def test_voxels_and_calibration(tmp_path, name):
    (write, voxel_size, interval), stored = FORMATS[name], movie_of()
    path = write(tmp_path, stored)
    with pytest.raises(MorulaError, match="`channel="):
        open_movie(path)
    movie = pickle.loads(pickle.dumps(open_movie(path, channel=2)))
    np.testing.assert_array_equal(voxels(movie), stored[:, 1])
    assert (movie.voxel_size, movie.interval) == (voxel_size, interval)
    part = open_movie(path, channel=1, frames=list(movie.frames)[1:], crop=np.s_[1:4, 5:, :17])
    np.testing.assert_array_equal(voxels(part), stored[1:, 0, 1:4, 5:, :17])


@pytest.mark.parametrize("name", WITH_POSITIONS)
def test_a_position_is_chosen_and_never_taken_for_time(tmp_path, name):
    path = FORMATS[name][0](tmp_path, movie_of(), second := movie_of(seed=1))
    with pytest.raises(MorulaError, match="`position="):
        open_movie(path, channel=1)
    with pytest.raises(MorulaError, match="no position 3"):
        open_movie(path, channel=1, position=3)
    np.testing.assert_array_equal(voxels(open_movie(path, channel=1, position=2)), second[:, 0])


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_that_is_cut_short_gives_one_line_or_a_note(tmp_path, name):
    path = FORMATS[name][0](tmp_path, stored := movie_of())
    files = sorted(file for file in tmp_path.rglob("*.*") if "thumb" not in file.name and file.suffix != ".nd")
    noticed = 0
    for file in {files[0], files[len(files) // 2], files[-1]}:
        sound = file.read_bytes()
        for share in 0, 0.01, 0.3, 0.6, 0.9, 0.99:
            file.write_bytes(sound[: int(share * len(sound))])
            for channel in 0, 1:
                try:
                    found = voxels(movie := open_movie(path, channel=channel + 1))
                except MorulaError as error:
                    assert str(tmp_path) in str(error) and "\n" not in str(error)
                    noticed += 1
                else:
                    np.testing.assert_array_equal(found, stored[: len(found), channel, : found.shape[1]])
                    assert found.shape == stored[:, 0].shape or movie.notes, (file.name, share)
        file.write_bytes(sound)
    assert noticed


@pytest.mark.parametrize("name", FORMATS)
def test_ten_times_the_frames_take_little_more_memory(tmp_path, name):
    peaks = []
    for times in 2, 20:
        (folder := tmp_path / str(times)).mkdir()
        path = FORMATS[name][0](folder, stored := movie_of(times, (128, 128)))
        tracemalloc.start()
        for frame in open_movie(path, channel=1).frames.values():
            frame.read().max()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < stored.nbytes / 4


def test_threads_read_compressed_hdf5_side_by_side(tmp_path):
    path = FORMATS["ilastik"][0](tmp_path, stored := movie_of(8, (128, 128)))
    frames = list(open_movie(path, channel=2).frames.values())
    with ThreadPoolExecutor(4) as pool:
        read = list(pool.map(lambda frame: frame.read(), 10 * frames))
    np.testing.assert_array_equal(read, np.concatenate(10 * [stored[:, 1]]))


@pytest.mark.parametrize("kind", ["zarr", "zlib", None])
@pytest.mark.parametrize("order", ["TCXYZ", "ZTCYX", "XYZCT"])
def test_stated_axes_in_any_order(tmp_path, order, kind):
    path = microscopes.stated_axes(tmp_path, stored := movie_of(5, (7, 9)), order, kind)
    np.testing.assert_array_equal(voxels(open_movie(path, channel=2)), stored[:, 1])


@pytest.mark.parametrize(
    "name",
    [
        "img_channel00{c}_position000_time{t:09}_z{z:03}.tif",
        "img_{t:09}_ch{c}_{z:03}.tif",
        "e_C00{c}Z{z:03}T{t:03}.tif",
        "e_ch{c}-t{t:03}-p{z:02}.tif",
        "T{t}/c{c}_slice{z}.tif",
        "e_z{z}t{t}c{c}.tif",
    ],
)
def test_a_file_for_each_plane(tmp_path, name):
    microscopes.plane_files(tmp_path, stored := movie_of(), name)
    np.testing.assert_array_equal(voxels(open_movie(tmp_path, channel=2)), stored[:, 1])
    (tmp_path / name.format(t=1, c=2, z=3)).unlink()
    with pytest.raises(MorulaError, match="lacks plane 3"):
        open_movie(tmp_path, channel=2)


@pytest.mark.parametrize("name", ["e_s{z}_t{t}.tif", "e_{t:03}_fov{z}.tif", "e_t{t}_48{z}nm.tif"])
def test_positions_and_wavelengths_of_a_flat_movie_are_no_planes(tmp_path, name):
    microscopes.plane_files(tmp_path, movie_of()[:, :1], name)
    with pytest.raises(MorulaError, match=r"holds \d+ movies"):
        open_movie(tmp_path)


@pytest.mark.parametrize("name", ["Tile_{:03}.tif", "e_scene{:03}.tif", "stack_{}/Cam_Front_00000.tif"])
def test_numbered_positions_are_no_frames(tmp_path, name):
    for at, stack in enumerate(stored := movie_of()[:, 0], 1):
        (path := tmp_path / name.format(at)).parent.mkdir(exist_ok=True)
        tifffile.imwrite(path, stack)
    with pytest.raises(MorulaError, match="holds 3 movies"):
        open_movie(tmp_path)
    np.testing.assert_array_equal(voxels(open_movie(tmp_path, position=2)), stored[1:2])


@pytest.mark.parametrize("codec", list(microscopes.CZI_CODECS)[1:])
def test_a_compressed_czi(tmp_path, codec):
    path = microscopes.czi(tmp_path, stored := movie_of(), codec=codec)
    np.testing.assert_array_equal(voxels(open_movie(path, channel=2)), stored[:, 1])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(MorulaError, match="cut short"):
        open_movie(path, channel=2)


def test_any_file_of_an_ome_set_stands_for_all_and_a_run_may_stop_early(tmp_path):
    microscopes.ome_set(tmp_path, stored := movie_of(), planned=10)
    movie = open_movie(tmp_path / "a_2.ome.tif", channel=2)
    np.testing.assert_array_equal(voxels(movie), stored[:, 1])
    assert "stops after 3 of its 10 frames" in movie.notes[0]


def test_stacks_may_gain_planes(tmp_path):
    stored = movie_of(4)[:, 0]
    for t, depth in enumerate([5, 5, 6, 6]):
        tifffile.imwrite(tmp_path / f"t{t}.tif", stored[t, :depth])
    found = voxels(movie := open_movie(tmp_path))
    np.testing.assert_array_equal(found[:, :5], stored[:, :5])
    np.testing.assert_array_equal(found[2:], stored[2:])
    assert (found[0, 5] == int(np.median(stored[0, 4]))).all() and "filled up" in movie.notes[0]


@pytest.mark.parametrize("name", ["czi", "ndtiff", "ome set"])
def test_too_many_listed_planes_are_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr("morula.images.limits.MAX_LISTED_PLANES", 10)
    with pytest.raises(MorulaError, match="the limit is 10"):
        open_movie(
            microscopes.ome_set(tmp_path, movie_of()) if name == "ome set" else FORMATS[name][0](tmp_path, movie_of()),
            channel=1,
        )


@pytest.mark.parametrize("name", FORMATS)
def test_too_large_a_plane_is_refused_from_its_header(tmp_path, monkeypatch, name):
    monkeypatch.setattr("morula.images.limits.MAX_PLANE_PIXELS", 100)
    with pytest.raises(MorulaError, match="the limit is 100 in a plane"):
        open_movie(FORMATS[name][0](tmp_path, movie_of()), channel=1)
