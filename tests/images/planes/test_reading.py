"""Every format gives the same planes, in any order."""

import pickle
import tracemalloc
from dataclasses import replace

import nibabel
import numpy as np
import pytest
import tifffile
import zarr
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from morula.errors import MorulaError
from morula.images import PlanesSource, find_planes, open_planes, other_focal_planes, write_planes
from tests.images.nd2_files import write_nd2
from tests.images.planes.formats import PLANES, WRITERS
from tests.images.videos import write_video
from tests.images.volumes import noise

COLOURED = noise((3, 16, 24, 3), np.uint8)
LEVELS = np.arange(5, 250, 6, dtype=np.uint8)[:, None, None] * np.ones((32, 48), np.uint8)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats") / "l'été [1] 50%d"
    folder.mkdir()
    for name, write in WRITERS.items():
        write(folder / name, PLANES)
    return folder


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=5)
@given(st.lists(st.integers(-12, 11), max_size=8))
def test_any_planes_in_any_order(written, name, indices):
    planes = pickle.loads(pickle.dumps(open_planes(written / name)))
    assert (len(planes), planes.shape, planes.places) == (12, (16, 24), tuple(range(12)))
    np.testing.assert_array_equal(planes.read(indices), PLANES[indices])
    np.testing.assert_array_equal(list(open_planes(planes.source)), PLANES)
    np.testing.assert_array_equal(open_planes(planes.source, colour=True)[3], np.dstack([PLANES[3]] * 3))


@pytest.mark.parametrize("name", sorted(set(WRITERS) - {"a.nd2"}))
def test_no_calibration_is_made_up(written, name):
    planes = open_planes(written / name)
    assert (planes.pixel_size, planes.step, planes.interval) == (None, None, None)


@pytest.mark.parametrize("name", ["png", "tif", "plain.tif", "rgb.avi"])
def test_colour_is_grey_unless_asked_for(tmp_path, name):
    write = WRITERS.get(name, lambda path, planes: write_video(path, planes, "png", "rgb24"))
    write(tmp_path / name, COLOURED)
    np.testing.assert_array_equal(open_planes(tmp_path / name, colour=True).read(), COLOURED)
    np.testing.assert_array_equal(open_planes(tmp_path / name, channel=2).read(), COLOURED[..., 1])
    np.testing.assert_allclose(open_planes(tmp_path / name).read(), COLOURED @ [0.299, 0.587, 0.114], atol=1)


@pytest.mark.parametrize(
    ("palette", "expected"),
    [([0, 0, 0, 255, 0, 0], 1), (np.arange(255, -1, -1).repeat(3).tolist(), 1), ([0, 0, 0, 90, 90, 90], 90)],
    ids=["labels", "inverted", "packed grey"],
)
def test_a_palette_that_only_displays_is_passed_over(tmp_path, palette, expected):
    picture = Image.new("P", (4, 4), 1)
    picture.putpalette(palette)
    picture.save(tmp_path / "a.png")
    assert open_planes(tmp_path / "a.png")[0][0, 0] == expected


@pytest.mark.parametrize("name", ["png", "a.mkv"])
def test_sixteen_bits_are_kept(tmp_path, name):
    deep = PLANES.astype(np.uint16) * 500
    (WRITERS[name] if name == "png" else lambda *given: write_video(*given, form="gray16le"))(tmp_path / name, deep)
    np.testing.assert_array_equal(open_planes(tmp_path / name).read(), deep, strict=True)


@pytest.mark.parametrize(
    ("name", "codec", "form"),
    [
        ("a.mp4", "h264", "yuv420p"),
        ("a.avi", "h264", "yuv420p"),
        ("a.mkv", "mpeg4", "yuv420p"),
        ("a.avi", "mpeg4", "yuv420p"),
        ("a.avi", "mjpeg", "yuvj420p"),
        ("a.wmv", "wmv2", "yuv420p"),
    ],
)
def test_a_seek_in_a_lossy_video_finds_its_frame(tmp_path, name, codec, form):
    options = {"g": "7", "qmax": "2"} | ({"bf": "2"} if codec in ("h264", "mpeg4") else {})
    write_video(tmp_path / name, LEVELS, codec, form, options)
    planes, order = open_planes(tmp_path / name), [30, 31, 8, 40, 0, 7, 6, 6, 22]
    np.testing.assert_allclose(planes.read(), LEVELS, atol=2)
    np.testing.assert_array_equal(planes.read(order), planes.read()[order])
    assert planes.notes == ()


def test_a_playlist_named_like_a_video_is_not_followed(tmp_path):
    write_video(tmp_path / "other.mkv", PLANES)
    (tmp_path / "a.avi").write_text("ffconcat version 1.0\nfile other.mkv\n")
    with pytest.raises(MorulaError, match=r"a\.avi"):
        open_planes(tmp_path / "a.avi").read()


def test_a_time_lapse_with_focal_planes_gives_the_middle_one(tmp_path):
    stated = {"axes": "TZYX", "unit": "um", "spacing": 5, "finterval": 300}
    tifffile.imwrite(tmp_path / "a.tif", PLANES.reshape(4, 3, 16, 24), imagej=True, resolution=(2, 4), metadata=stated)
    planes = open_planes(tmp_path / "a.tif")
    np.testing.assert_array_equal(planes.read(), PLANES[1::3])
    assert (planes.pixel_size, planes.step, planes.interval) == ((0.25, 0.5), None, 5)
    assert "3 focal planes" in planes.notes[0]
    np.testing.assert_array_equal([other.read() for other in other_focal_planes(planes)], [PLANES[::3], PLANES[2::3]])


@pytest.mark.parametrize("layout", [("a/F-15", "a/F0", "a/F15"), ("set_F-15/a", "set/a", "set_F15/a")])
def test_focal_planes_in_other_folders_are_found_again_after_a_move(tmp_path, layout):
    for depth, folder in enumerate(layout):
        (tmp_path / "old" / folder).mkdir(parents=True)
        for t, plane in enumerate(PLANES[depth::3]):
            tifffile.imwrite(tmp_path / "old" / folder / f"t{t}.tif", plane)
    (source,) = find_planes(tmp_path / "old").values()
    (tmp_path / "old").rename(tmp_path / "new")
    planes = open_planes(replace(source, path=str(tmp_path / "new" / layout[1])))
    assert "3 focal planes" in planes.notes[0]
    np.testing.assert_array_equal([other.read() for other in other_focal_planes(planes)], [PLANES[::3], PLANES[2::3]])


def test_a_channel_is_never_picked_for_the_user(tmp_path):
    zarr.create_array(tmp_path / "a.zarr", data=PLANES.reshape(6, 2, 1, 16, 24))
    with pytest.raises(MorulaError, match="2 channels"):
        open_planes(tmp_path / "a.zarr")
    np.testing.assert_array_equal(open_planes(tmp_path / "a.zarr", channel="2").read(), PLANES[1::2])


def test_positions_of_an_nd2_that_was_stopped_early(tmp_path):
    write_nd2(tmp_path / "plate.nd2", PLANES.reshape(4, 3, 16, 24), ["B10", "B2", ""], taken=11)
    found = find_planes(tmp_path)
    assert {name: source.position for name, source in found.items()} == {"B2": 1, "B10": 0, "position3": 2}
    for name, source in found.items():
        planes = open_planes(source)
        np.testing.assert_array_equal(planes.read(), PLANES[source.position : 11 : 3])
        assert (planes.name, planes.pixel_size, planes.interval) == (name, (0.65, 0.65), 5)
    assert planes.notes == ("plate.nd2 stops after 3 of its 4 frames.",)
    assert len({open_planes(source).fingerprint() for source in found.values()}) == 3
    with pytest.raises(MorulaError, match="3 positions"):
        open_planes(tmp_path / "plate.nd2")
    with pytest.raises(MorulaError, match="no position 4"):
        open_planes(PlanesSource(str(tmp_path / "plate.nd2"), position=3))


def test_a_plane_that_an_nd2_has_lost_is_not_read_as_black(tmp_path):
    write_nd2(tmp_path / "a.nd2", PLANES[:, None], ["A1"], lost=[5])
    with pytest.raises(MorulaError, match="missing"):
        open_planes(tmp_path / "a.nd2").read()
    write_nd2(tmp_path / "black.nd2", 0 * PLANES[:, None], ["A1"])
    assert not open_planes(tmp_path / "black.nd2").read().any()


@pytest.mark.parametrize(("unit", "size"), [("mm", (9, 7, 6)), ("micron", (0.009, 0.007, 0.006)), ("unknown", None)])
def test_a_scaled_big_endian_nifti_and_its_units(tmp_path, unit, size):
    header = nibabel.Nifti1Header(endianness=">")
    scan = nibabel.Nifti1Image(PLANES.T * 10.5 - 1000, np.diag([-0.006, 0.007, 0.009, 1]), header, dtype=np.int16)
    scan.header.set_xyzt_units(unit)
    scan.to_filename(tmp_path / "a.nii.gz")
    planes = open_planes(tmp_path / "a.nii.gz")
    np.testing.assert_allclose(planes.read(), nibabel.load(tmp_path / "a.nii.gz").get_fdata().T, atol=1e-3)
    np.testing.assert_allclose(planes.affine, scan.affine)
    assert (planes.voxel_size, bool(planes.notes)) == (size, size is None)


def test_a_picture_of_another_size_is_named(tmp_path):
    WRITERS["png"](tmp_path / "a", PLANES)
    Image.new("L", (5, 5)).save(tmp_path / "a/f7.PNG")
    with pytest.raises(MorulaError, match=r"f7\.PNG has 5 x 5"):
        open_planes(tmp_path / "a").read()


@pytest.mark.parametrize("name", ["a.tif", "a.nii.gz"])
def test_a_scan_is_written_and_read_without_being_held(tmp_path, name):
    write_planes(tmp_path / name, PLANES, len(PLANES))
    tracemalloc.start()
    write_planes(tmp_path / name, (np.full((300, 300), z, np.uint8) for z in range(200)), 200)
    total = sum(int(plane[0, 0]) for plane in open_planes(tmp_path / name))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == sum(range(200))
    assert peak < 200 * 300 * 300 / 4


def test_real_movies_and_scans(data):
    zygote, field = open_planes(data / "zygote"), open_planes(data / "zebrafish")
    assert (zygote.name, zygote.numbers, zygote.pixel_size) == ("AA83-7", tuple(range(1, 111)), None)
    assert (field.numbers[:2], field.places[-1], field.notes) == ((1, 4), 239, ())
    scan = open_planes(path := data / "microct/mouse_head/KK.HlJ_.nii.gz")
    np.testing.assert_array_equal(scan.read(), np.asarray(nibabel.load(path).dataobj).T)
    assert scan.voxel_size == (141.333, 141.113, 141.113)
    assert open_planes(data / "formats/nd2/example-timelapse.nd2").pixel_size == (0.325, 0.325)
