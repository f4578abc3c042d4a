import tracemalloc

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st

from morula.errors import MorulaError
from morula.images import Labels, open_frames, open_movie, read_labels, write_labels
from morula.images.tiff import TiffFrame, write_tiff
from tests.images.imagej import in_imagej
from tests.images.volumes import SHAPES, full_frame, label_arrays, noise, regions

SIZE = (2.0, 0.208, 0.25)
STACK = noise((5, 40, 50))
HYPERSTACK = noise((3, 5, 2, 20, 30))
STORAGE = {
    "plain": {},
    "bare": {"metadata": None},
    "big-endian": {"byteorder": ">"},
    "bigtiff": {"bigtiff": True},
    "lzw": {"compression": "lzw", "predictor": True, "rowsperstrip": 7},
    "big-endian zlib": {"compression": "zlib", "byteorder": ">"},
    "tiles": {"tile": (16, 32)},
    "zstd tiles": {"compression": "zstd", "tile": (16, 16)},
    "imagej": {"imagej": True, "metadata": {"axes": "ZYX"}},
    "imagej with one directory": {"imagej": True, "truncate": True, "metadata": {"axes": "ZYX"}},
    "ome": {"ome": True, "metadata": {"axes": "ZYX"}},
}


@given(label_arrays())
def test_labels_read_back_and_always_give_the_same_bytes(tmp_path, voxels):
    write_labels(tmp_path / "a.tif", Labels.from_array(voxels), SIZE)
    labels = read_labels(frame := TiffFrame(tmp_path / "a.tif"))
    np.testing.assert_array_equal(labels.read(), voxels)
    np.testing.assert_array_equal(tifffile.imread(frame.path).reshape(voxels.shape), voxels)
    assert frame.contents().voxel_size == SIZE
    write_labels(tmp_path / "b.tif", Labels(voxels.astype(np.uint64), (0, 0, 0), voxels.shape), SIZE)
    assert (tmp_path / "b.tif").read_bytes() == frame.path.read_bytes()


@given(SHAPES | st.tuples(*[st.integers(1, 4)] * 3), st.sampled_from(["u1", "u2", "f4"]))
def test_images_read_back_with_axes_of_any_length(tmp_path, shape, dtype):
    write_tiff(path := tmp_path / "a.tif", voxels := noise(shape, dtype), SIZE)
    np.testing.assert_array_equal(TiffFrame(path).read(), voxels, strict=True)


@pytest.mark.parametrize("storage", STORAGE)
@settings(max_examples=8)
@given(regions(STACK.shape))
def test_every_storage_gives_any_region(tmp_path, storage, region):
    tifffile.imwrite(tmp_path / "a.tif", STACK, **STORAGE[storage])
    np.testing.assert_array_equal(open_movie(tmp_path / "a.tif").frames[0].read(region), STACK[region], strict=True)


@pytest.mark.parametrize("storage", STORAGE)
@pytest.mark.parametrize("share", [0, 0.001, 0.3, 0.6, 0.85])
def test_a_truncated_file_is_never_read_as_a_shorter_stack(tmp_path, storage, share, capfd):
    tifffile.imwrite(path := tmp_path / "a.tif", STACK, **STORAGE[storage])
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(MorulaError, match=r"a\.tif is damaged"):
        TiffFrame(path).read()
    assert capfd.readouterr() == ("", "")


def test_an_uncompressed_frame_is_not_copied(tmp_path):
    write_tiff(tmp_path / "a.tif", STACK)
    assert not TiffFrame(tmp_path / "a.tif").read().flags.writeable


def test_a_full_frame_of_labels_is_written_and_read_without_its_empty_part(tmp_path):
    tracemalloc.start()
    write_labels(tmp_path / "a.tif", full_frame(), SIZE)
    labels = read_labels(TiffFrame(tmp_path / "a.tif"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(labels.voxels, full_frame().voxels)
    assert (labels.offset, labels.shape) == (full_frame().offset, full_frame().shape)
    assert peak < 30e6
    assert (tmp_path / "a.tif").stat().st_size < 1e6


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("kind", ["imagej", "ome"])
def test_a_hyperstack_gives_its_frames_channel_and_calibration(tmp_path, kind, compression):
    metadata = {"axes": "TZCYX", "unit": "nm", "spacing": 2000, "finterval": 900}
    if kind == "ome":
        metadata = {"axes": "TZCYX", "TimeIncrement": 900, "Channel": {"Name": ["Cdx2", "H2B"]}}
        metadata |= dict(zip(["PhysicalSizeZ", "PhysicalSizeY", "PhysicalSizeX"], SIZE, strict=True))
    options = {kind: True, "metadata": metadata, "compression": compression, "resolution": (1 / 250, 1 / 208)}
    tifffile.imwrite(path := tmp_path / "a7.tif", HYPERSTACK, **options)
    movie = open_movie(path, channel="h2b" if kind == "ome" else 2)
    assert (list(movie.frames), movie.voxel_size, movie.interval) == ([0, 1, 2], SIZE, 15)
    np.testing.assert_array_equal(movie.frames[2].read(), HYPERSTACK[2, :, 1])
    assert movie.frames[2].fingerprint() != open_movie(path, channel=1).frames[2].fingerprint()
    for channel in None, 0, 3, "GFP":
        with pytest.raises(MorulaError, match="Choose with `channel=` from: 1"):
            open_movie(path, channel=channel)


@pytest.mark.parametrize("planes", [3, 4])
@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_stack_of_three_or_four_planes_is_not_colour(tmp_path, planes, compression):
    options = {"photometric": "rgb", "planarconfig": "separate", "compression": compression}
    tifffile.imwrite(tmp_path / "a.tif", STACK[:planes], **options)
    np.testing.assert_array_equal(open_movie(tmp_path / "a.tif").frames[0].read(), STACK[:planes])


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_colour_stack_has_three_channels(tmp_path, compression):
    voxels = noise((5, 20, 30, 3), np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", voxels, photometric="rgb", compression=compression)
    np.testing.assert_array_equal(open_movie(tmp_path / "a.tif", channel=2).frames[0].read(), voxels[..., 1])


@pytest.mark.parametrize("axes", ["TYX", "CYX"])
def test_depth_saved_under_another_name_is_depth(tmp_path, axes):
    voxels = noise((12, 20, 30))
    for t in 1, 2:
        tifffile.imwrite(tmp_path / f"t{t}.tif", voxels, imagej=True, metadata={"axes": axes})
    movie = open_movie(tmp_path)
    np.testing.assert_array_equal(movie.frames[2].read(), voxels)
    assert "read as depth" in movie.notes[0]


def test_unnamed_axes_are_time_and_depth_and_say_so(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", voxels := noise((2, 1, 6, 20, 30)))
    movie = open_movie(tmp_path / "a.tif")
    np.testing.assert_array_equal(movie.frames[1].read(), voxels[1, 0])
    assert "2 frames of 6 planes" in movie.notes[0]
    np.testing.assert_array_equal(open_movie(tmp_path / "a.tif", channel=2).frames[0].read(), voxels[1, 0])


def test_planes_that_a_script_appended_are_one_stack(tmp_path):
    for plane in STACK:
        tifffile.imwrite(tmp_path / "a.tif", plane, append=True)
    np.testing.assert_array_equal(TiffFrame(tmp_path / "a.tif").read(), STACK)


@pytest.mark.parametrize("axes", ["YX", "TYX"])
def test_planes_open_only_as_2d_frames(tmp_path, axes):
    tifffile.imwrite(tmp_path / "a.tif", STACK if "T" in axes else STACK[0], imagej=True, metadata={"axes": axes})
    with pytest.raises(MorulaError, match=r"a\.tif is a 2D image"):
        open_movie(tmp_path / "a.tif")
    np.testing.assert_array_equal(open_frames(tmp_path / "a.tif").frames[0].read(), STACK[:1])


@pytest.mark.parametrize(
    "metadata", [{}, {"unit": "um"}, {"unit": "pixel", "spacing": 2}, {"unit": "inch", "spacing": 1}]
)
def test_a_voxel_size_that_is_not_really_stated_is_none(tmp_path, metadata):
    tifffile.imwrite(tmp_path / "a.tif", STACK, imagej=True, resolution=(4, 4), metadata={"axes": "ZYX", **metadata})
    assert open_movie(tmp_path / "a.tif").voxel_size is None


def test_several_positions_are_refused(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.ome.tif") as tiff:
        for _ in range(2):
            tiff.write(STACK, metadata={"axes": "ZYX"})
    with pytest.raises(MorulaError, match="2 positions"):
        open_movie(tmp_path / "a.ome.tif")


@pytest.mark.parametrize("dtype", ["f4", "i4", "i8", "u1", "?"])
def test_labels_of_any_type_become_unsigned(tmp_path, dtype):
    tifffile.imwrite(tmp_path / "a.tif", (STACK > 100).astype(dtype))
    np.testing.assert_array_equal(
        read_labels(TiffFrame(tmp_path / "a.tif")).read(), (STACK > 100).astype("u2"), strict=True
    )


@pytest.mark.parametrize(
    ("voxels", "cause"),
    [
        (STACK / 7, "whole"),
        (STACK * np.nan, "whole"),
        (-STACK.astype(int), "negative"),
        (noise((2, 200, 200)), "microscope"),
    ],
)
def test_what_is_not_labels_is_refused(tmp_path, voxels, cause):
    tifffile.imwrite(tmp_path / "a.tif", voxels)
    with pytest.raises(MorulaError, match=cause):
        read_labels(TiffFrame(tmp_path / "a.tif"))


def test_imagej_opens_labels_along_z_and_we_open_what_it_saves(tmp_path):
    cases = {"a": (3, 7), "b": (5, 70_000), "c": (4, 0)}
    for name, (planes, label) in cases.items():
        voxels = np.zeros((planes, 300, 700), np.uint32)
        voxels[1:3, 80:210, 30:40] = label
        write_labels(tmp_path / f"{name}.tif", Labels.from_array(voxels), SIZE)
    lines = in_imagej([tmp_path / f"{name}.tif" for name in cases])
    assert lines == [f"c=1 z={planes} t=1 2.000 0.208 0.250 um" for planes, _ in cases.values()]
    for name in cases:
        saved = TiffFrame(tmp_path / f"{name}.tif.saved.tif")
        np.testing.assert_array_equal(read_labels(saved).read(), TiffFrame(tmp_path / f"{name}.tif").read())
        assert saved.contents().voxel_size == SIZE
