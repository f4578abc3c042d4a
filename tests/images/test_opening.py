import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula.errors import MorulaError
from morula.images import open_movie
from morula.images.tiff import write_tiff
from tests.images.klb_files import write_klb

STACK = np.ones((2, 5, 6), np.uint16)


def folder_of(root, *names):
    for name in names:
        (write_klb if name.endswith(".klb") else write_tiff)(root / name, STACK)
    return root


def chosen(source, **options):
    return {t: frame.path.name for t, frame in open_movie(source, **options).frames.items()}


TEMPLATES = [
    "{0}.tif",
    "t{0}.TIFF",
    "H9_{0:03d}.tif",
    "002-Ch1-T{0:04d}.tif",
    "embryo 3 é [a] {0} 8cell.tif",
    "stack_{0}.tif",
    "embryo_{0}.tif",
    "2024-03-01_pos2_t{0}_ch1.ome.tif",
    "img_{0:04d}_{1}ms.tif",
    "SPM00_TM{0:06d}_CM00_CHN01.klb",
    "folder_Cam_Long_{0:05d}.lux/klbOut_Cam_Long_{0:05d}.lux.klb",
    "embryo_{0:03d}_ch1.tif",
    "TM{0:05d}/image.klb",
]


@pytest.mark.parametrize("template", TEMPLATES)
def test_frames_are_numbered_by_name_and_in_order(tmp_path, template):
    names = {t: template.format(t, 900_000 * t + 13) for t in (1, 2, 10, 100)}
    movie = open_movie(folder_of(tmp_path, *names.values()))
    assert [(t, frame.path) for t, frame in movie.frames.items()] == [(t, tmp_path / name) for t, name in names.items()]
    assert "3-9, 11-99" in movie.notes[-1]
    assert pickle.loads(pickle.dumps(movie)) == movie


@given(st.sets(st.integers(0, 999_999), min_size=2, max_size=4), st.sampled_from(TEMPLATES[:7]))
def test_any_frame_numbers(tmp_path_factory, numbers, template):
    folder = folder_of(tmp_path_factory.mktemp("movie"), *map(template.format, numbers))
    assert list(chosen(folder)) == sorted(numbers)


@pytest.mark.parametrize(
    ("name", "t"), [("8_cell.tif", 0), ("Cam_Long_00012.lux.klb", 12), ("e_T7_ch2.tif", 7), ("ch2.tif", 0)]
)
def test_the_number_of_a_lone_volume(tmp_path, name, t):
    assert chosen(folder_of(tmp_path, name) / name) == {t: name}


def test_stray_files_are_left_out(tmp_path):
    folder_of(tmp_path, "t1.tif", "t2.tif", "t2 copy.tif", "MAX_projection.tif", "older/t3.tif")
    for name in ".DS_Store", "._t1.tif", "Thumbs.db", "notes.txt", "t1.json", ".partial-1-t3.tif":
        (tmp_path / name).write_text("not an image")
    assert chosen(tmp_path) == {1: "t1.tif", 2: "t2.tif"}
    assert "MAX_projection.tif, t2 copy.tif" in open_movie(tmp_path).notes[0]


@pytest.mark.parametrize("twin", ["t001.tif", "t1.klb"])
def test_two_files_for_one_frame_are_named(tmp_path, twin):
    with pytest.raises(MorulaError, match=rf"{twin} and t1\.tif are both frame 1"):
        open_movie(folder_of(tmp_path, "t1.tif", "t2.tif", twin))


@pytest.mark.parametrize("tail", [".lux", ".crop", ".lux.crop", "", "_ch1"])
@pytest.mark.parametrize("pattern", ["", "*.label.klb", "Cam_*.label.*"])
def test_corrected_labels_win(tmp_path, pattern, tail):
    corrected = {2: f"Cam_00002{tail}_SegmentationCorrected.tif", 3: f"Cam_00003{tail}_SegmentationCorrected.klb"}
    folder_of(tmp_path, f"Cam_00001{tail}.label.klb", f"Cam_00002{tail}.label.klb", *corrected.values())
    assert chosen(tmp_path / pattern) == {1: f"Cam_00001{tail}.label.klb", **corrected}


def test_corrected_labels_replace_labels_of_any_name_but_no_image(tmp_path):
    folder_of(tmp_path, "t1.tif", "t2.tif", "t2_SegmentationCorrected.tif")
    assert chosen(tmp_path) == {1: "t1.tif", 2: "t2_SegmentationCorrected.tif"}
    folder_of(tmp_path, "t1.label.tif", "t2.label.tif")
    assert chosen(tmp_path / "t*.tif") == {1: "t1.tif", 2: "t2.tif"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Cam_Long_{}.lux.klb", "Cam_Short_{}.lux.klb"),
        ("Cam_{:05d}.lux.klb", "Cam_{:05d}.lux.label.klb"),
        ("t{}.tif", "t{}_masks.tif"),
        ("embryo1_{}.tif", "embryo2_{}.tif"),
        ("a_1_{}.tif", "a_2_{}.tif"),
        ("images/{}.tif", "labels/{}.tif"),
        ("raw/stack_0_channel_1/Cam_{:05d}.klb", "raw/stack_1_channel_1/Cam_{:05d}.klb"),
    ],
)
def test_two_movies_in_one_folder_give_a_pattern_that_works(tmp_path, first, second):
    folder_of(tmp_path, *(template.format(t) for template in (first, second) for t in (1, 2, 3)))
    with pytest.raises(MorulaError, match="holds 2 movies") as caught:
        open_movie(tmp_path)
    frames = open_movie(str(caught.value).split('"')[1]).frames
    assert {t: frame.path for t, frame in frames.items()} == {t: tmp_path / first.format(t) for t in (1, 2, 3)}


@pytest.mark.parametrize(
    "names",
    [
        ("pos1.tif", "pos2.tif"),
        ("t1_ch1.tif", "t1_ch2.tif"),
        ("e1_t1.tif", "e1_t2.tif", "e2_t3.tif", "e2_t4.tif"),
        ("t1_c1.tif", "t2_c1.tif", "t1_c2.tif"),
    ],
)
def test_embryos_and_channels_are_never_taken_for_frames(tmp_path, names):
    with pytest.raises(MorulaError, match=r"holds 2 movies|has 2 channels"):
        open_movie(folder_of(tmp_path, *names))


def test_a_channel_is_chosen_by_the_file_names_and_keeps_its_own_frame_numbers(tmp_path):
    folder_of(tmp_path, "t1_ch0.tif", "t2_ch0.tif", "t3_ch0.tif", "t1_ch1.tif", "t3_ch1.tif")
    assert chosen(tmp_path, channel="1") == chosen(tmp_path, channel="CH1") == {1: "t1_ch1.tif", 3: "t3_ch1.tif"}
    with pytest.raises(MorulaError, match=r"has no channel 2. Choose with `channel=` from: 0 \(t\*_ch0.tif\), 1"):
        open_movie(tmp_path, channel=2)


def test_a_damaged_later_frame_fails_only_when_it_is_read(tmp_path):
    (folder_of(tmp_path, "t1.tif") / "t2.tif").write_bytes(b"II*\0")
    movie = open_movie(tmp_path)
    assert movie.frames[1].read().shape == STACK.shape
    with pytest.raises(MorulaError, match=r"t2\.tif is damaged"):
        movie.frames[2].read()


def test_a_glob_below_a_folder_with_brackets(tmp_path):
    folder_of(tmp_path, "run [1]/a1.tif", "run [1]/a2.tif", "run [1]/b1.tif")
    assert chosen(tmp_path / "run [1]" / "a*.tif") == {1: "a1.tif", 2: "a2.tif"}


@pytest.mark.parametrize(
    ("name", "cause"), [("", "no images"), ("x*", "no images"), ("x", "not exist"), ("a.oib", "[Ff]ormat")]
)
def test_what_is_no_movie(tmp_path, name, cause):
    (tmp_path / "a.oib").touch()
    with pytest.raises(MorulaError, match=cause):
        open_movie(tmp_path / name)
