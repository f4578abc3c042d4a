"""The KLB reader in Java, on the same files as the one in Python."""

import contextlib

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st

from morula import MorulaError
from morula.fiji import from_imagej
from morula.fiji.java import java_class
from morula.images import open_frames
from morula.images.formats import klb
from morula.images.formats.klb import HEADER, KlbFrame
from tests.fiji.desktop import wait_for
from tests.images.klb_files import write_klb
from tests.images.test_klb import spelled_out
from tests.images.volumes import SEEDS, SHAPES, noise


@contextlib.contextmanager
def opened(path, names=None):
    try:
        yield java_class("morula.klb.OpenKlb").open(str(path), names)
    except java_class("java.lang.RuntimeException") as error:
        refused = isinstance(error, java_class("morula.MorulaException"))
        message = str(error.getMessage() if refused else java_class("morula.Errors").take())
        raise (MorulaError(message) if message else AssertionError(error.stacktrace())) from None


def read(path, names=None):
    with opened(path, names) as image:
        assert image.getStack().isVirtual()
        return from_imagej(image)


def read_plane(path, z, frame):
    with opened(path) as image:
        plane = image.getStack().getProcessor(image.getStackIndex(1, z + 1, frame + 1))
        return np.array(plane.getPixels()).reshape(plane.getHeight(), -1), int(image.getNFrames())


@pytest.mark.parametrize("dtype", klb.DTYPES, ids=str)
@settings(max_examples=4)
@given(SHAPES, SEEDS)
def test_every_pixel_type(in_plain, tmp_path, dtype, shape, seed):
    voxels = noise(shape, dtype, seed)
    write_klb(tmp_path / "a.klb", voxels, (2, 0.208, 0.208))
    image = in_plain(read, tmp_path / "a.klb")
    np.testing.assert_array_equal(
        image.voxels, voxels if dtype.str[1:] in ("u1", "u2") else voxels.astype("f4"), strict=True
    )
    assert image.voxel_size == (2, 0.208, 0.208)


@given(st.tuples(*[st.integers(1, 5)] * 5), st.integers(0, 2))
def test_times_channels_and_codecs(in_plain, tmp_path, steps, codec):
    voxels = noise((3, 3, 4, 6, 7))
    (tmp_path / "a.klb").write_bytes(spelled_out(voxels, steps, codec))
    image = in_plain(read, tmp_path / "a.klb")
    np.testing.assert_array_equal(image.voxels, voxels)
    assert (image.axes, image.voxel_size) == ("tczyx", None)


@pytest.mark.parametrize("longest_run", [1, 5, 300])
def test_a_block_of_several_bzip2_blocks_with_runs_of_any_length(in_plain, tmp_path, longest_run):
    random = np.random.default_rng(0)
    values = random.geometric(0.05, 600_000).astype("u2") * 257
    voxels = values[: 2_400_000 // longest_run].repeat(
        random.integers(1, longest_run + 1, min(600_000, 2_400_000 // longest_run))
    )
    voxels = voxels[:600_000].reshape(1, 1, 6, 250, 400)
    (tmp_path / "a.klb").write_bytes(spelled_out(voxels, voxels.shape, klb.BZIP2))
    np.testing.assert_array_equal(in_plain(read, tmp_path / "a.klb").voxels, voxels[0, 0])


def test_the_keller_labs_file_equals_its_tiff(in_either, data):
    expected = tifffile.imread(data / "formats/klb/img.tif")
    np.testing.assert_array_equal(in_either(read, data / "formats/klb/img.klb").voxels, expected)


def test_a_real_movie_has_its_corrected_frame_in_place(in_plain, data):
    expected = open_frames(data / "mouse_8cell/labels").frames[19].read(np.s_[40:41, :, :])[0]
    plane, frames = in_plain(read_plane, data / "mouse_8cell/labels", 40, 19 - 6)
    np.testing.assert_array_equal(plane, expected)
    assert frames == 15 and plane.any()


def write_numbered(folder, names):
    for number, name in enumerate(names):
        write_klb(folder / f"{name}.klb", np.full((1, 1, 1), number, "u2"))


def order(reader, folder):
    """Which file each frame came from; None where the folder is refused."""
    with contextlib.suppress(MorulaError):
        return [int(number) for number in reader(folder)]


WORDS = st.sampled_from(["t", "_TM", "Cam_", "_ch", "stack_", "embryo", "_", "é x", "/f", "_8cell_", "z", "rawT"])
NAMED = [
    ["f10", "f9", "f100", "._f9", "overview"],
    [f"folder_Cam_Long_{t:05d}.lux/klbOut_Cam_Long_{t:05d}.lux" for t in (12, 3, 7)],
    ["a_1.lux.label", "a_2.lux.label", "a_2.lux_SegmentationCorrected"],
    ["a_1.crop.label", "a_2.crop.label", "a_2.crop_SegmentationCorrected"],
    ["SPM00_TM000002_CM00_CHN01", "SPM00_TM000001_CM00_CHN01"],
    ["2024_0310_t2", "2024_0450_t1"],
    ["Cam_Long_1", "Cam_Long_2", "Cam_Short_1", "Cam_Short_2"],
    ["t1", "t01"],
    ["Cam_00012", "Cam_00003"],
]


@st.composite
def names(draw):
    words = draw(st.lists(WORDS, min_size=1, max_size=3))
    numbers = st.tuples(*[st.integers(8, 8 + draw(st.sampled_from([0, 1, 9]))) for _ in words])
    rows = draw(st.lists(numbers, min_size=1, max_size=4, unique=True))
    return ["n" + "".join(f"{word}{number}" for word, number in zip(words, row, strict=True)) for row in rows]


@settings(max_examples=120)
@given(st.sampled_from(NAMED) | names() | names())
def test_a_folder_is_the_same_movie_as_in_python(in_plain, tmp_path_factory, names):
    write_numbered(folder := tmp_path_factory.mktemp("movie"), names)
    in_python = order(lambda path: [frame.read().item() for frame in open_frames(path).frames.values()], folder)
    assert order(lambda path: in_plain(read, path).voxels.ravel(), folder) == in_python


def test_one_of_two_cameras_is_chosen_by_name(in_plain, tmp_path):
    write_numbered(tmp_path, ["Cam_Long_1", "Cam_Long_2", "Cam_Short_1", "Cam_Short_2"])
    with pytest.raises(MorulaError, match=r"2 movies.*Cam_Long_\*.*Cam_Short_\*"):
        in_plain(read, tmp_path)
    assert in_plain(read, tmp_path, "short").voxels.ravel().tolist() == [2, 3]


@pytest.mark.parametrize(
    ("sizes", "steps", "codec", "message"),
    [
        ((60_000, 60_000, 60_000, 1, 1), (96, 96, 8, 1, 1), 1, "the limit is"),
        ((2**32 - 1,) * 5, (1,) * 5, 1, "it claims"),
        ((60_000, 60_000, 1, 1, 1), (96, 96, 8, 1, 1), 1, "too large"),
        ((2000, 2000, 1000, 1, 1), (2000, 2000, 1000, 1, 1), 1, "too large"),
        ((2000, 2000, 1000, 1, 1), (1, 1, 1, 1, 1), 1, "blocks a frame"),
        ((2000, 2000, 1000, 1, 999_999), (96, 96, 8, 1, 1), 1, "list of blocks"),
        ((9, 9, 9, 1, 1), (9, 0, 9, 1, 1), 1, "not that of KLB"),
        ((9, 9, 9, 1, 1), (9, 9, 9, 1, 1), 4, "codec 4"),
    ],
)
def test_impossible_headers_are_refused(in_plain, tmp_path, sizes, steps, codec, message):
    (tmp_path / "a.klb").write_bytes(HEADER.pack(2, *sizes, *[1.0] * 5, 1, codec, b"", *steps) + bytes(99))
    with pytest.raises(MorulaError, match=message):
        in_plain(read, tmp_path / "a.klb")


FUZZED = noise((1, 1, 4, 6, 7))
PLACES = st.integers(0, 42) | st.integers(HEADER.size - 20, 1200)


@settings(max_examples=400)
@given(st.integers(0, 2), st.dictionaries(PLACES, st.integers(0, 255), max_size=3), st.none() | PLACES)
def test_a_damaged_file_is_refused_or_read_as_python_reads_it(in_plain, tmp_path, codec, changes, cut):
    stored = bytearray(spelled_out(FUZZED, (1, 1, 3, 4, 4), codec))
    for place, value in changes.items():
        stored[place % len(stored)] = value
    (path := tmp_path / "a.klb").write_bytes(stored[:cut])
    try:
        voxels = in_plain(read, path).voxels
    except MorulaError as error:
        assert str(path) in str(error) and (changes or cut is not None)
    else:
        if voxels.ndim == 3:
            np.testing.assert_array_equal(voxels, KlbFrame(path).read().astype(voxels.dtype))


def test_a_damaged_frame_gives_a_dialog_and_the_others_still_show(start_imagej, tmp_path):
    for t in range(3):
        write_klb(tmp_path / f"f{t}.klb", np.full((2, 200, 300), 7 + t, "u2"))
    (tmp_path / "f1.klb").write_bytes((tmp_path / "f1.klb").read_bytes()[:-9])
    imagej = start_imagej()
    opening = imagej.start('run("Open KLB...", "open=[" + getArgument() + "]"); return "on";', tmp_path / "f1.klb")
    assert "f1.klb is damaged" in imagej.text("Morula")
    imagej.answer("Morula", "OK")
    assert opening.result(10) != "on" and imagej.run('return "" + nImages;') == "0"

    imagej.run('run("Open KLB...", "open=[" + getArgument() + "]");', tmp_path)
    slider = [part for part in imagej.window(f"{tmp_path.name}.*") if part.kind == "Scrollbar"][-1]
    next_frame = slider._replace(x=slider.x + slider.width - 10, width=10)
    imagej.click(next_frame)
    assert "f1.klb is damaged" in imagej.text("Morula")
    imagej.answer("Morula", "OK")
    assert imagej.run('return getInfo("slice.label");') == "UNREADABLE f1"
    imagej.click(next_frame)
    wait_for(lambda: imagej.run('return "" + getPixel(0, 0);') == "9")
