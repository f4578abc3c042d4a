"""The user's frames, crop and axes, and names whose numbers count no frames."""

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st

from morula.errors import MorulaError
from morula.images import open_movie
from morula.images.selection import Selection, crop_region, frame_spans
from tests.images.volumes import noise

MOVIE = noise((4, 2, 6, 20, 30))


@settings(derandomize=True)
@given(st.sets(st.integers(0, 40), min_size=1), st.tuples(*[st.tuples(st.integers(0, 9), st.integers(11, 20))] * 3))
def test_numbers_and_slices_survive_as_text(numbers, ends):
    chosen = Selection.of(frames=list(numbers), crop=(region := tuple(slice(*each) for each in ends)))
    assert {t for span in frame_spans(chosen.frames) for t in span} == numbers
    assert crop_region(chosen.crop, (20, 20, 20)) == region


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize(("axes", "order"), [("TC2Z6", (0, 1, 2)), ("t4, z, c2", (0, 2, 1)), ("C2Z6TYX", (1, 2, 0))])
def test_a_plain_stack_of_frames_times_planes(tmp_path, axes, order, compression):
    tifffile.imwrite(tmp_path / "a.tif", MOVIE.transpose(*order, 3, 4).reshape(-1, 20, 30), compression=compression)
    movie = open_movie(tmp_path / "a.tif", axes=axes, channel=2)
    np.testing.assert_array_equal([frame.read() for frame in movie.frames.values()], MOVIE[:, 1])


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({"axes": "TZ7"}, "does not fit"),
        ({"axes": "TZ"}, "does not fit"),
        ({"axes": "TTZ"}, "does not name axes"),
        ({"frames": "5-9"}, "has the frames 0 to 0"),
        ({"frames": "9-5"}, "not a list of frames"),
        ({"crop": "x=10-30"}, "runs from 0 to 29"),
        ({"crop": "10,10,5,5"}, "not a crop"),
        ({"position": 2}, "no position 2"),
    ],
)
def test_what_cannot_be_right_is_refused_on_opening(tmp_path, choice, cause):
    tifffile.imwrite(tmp_path / "a.tif", MOVIE.reshape(-1, 20, 30))
    with pytest.raises(MorulaError, match=cause):
        open_movie(tmp_path / "a.tif", **choice)


@pytest.mark.parametrize(("name", "frame"), [("Cdx2", 0), ("e_Gata6", 0), ("t2", 2), ("Cam_Long_00012", 12)])
def test_a_number_that_ends_a_word_is_no_frame(tmp_path, name, frame):
    tifffile.imwrite(tmp_path / f"{name}.tif", MOVIE[0, 0])
    assert list(open_movie(tmp_path / f"{name}.tif").frames) == [frame]


def test_clock_times_in_names_are_neither_frames_nor_movies(tmp_path):
    for t, c in np.ndindex(4, 2):
        name = f"e_ch{c}_stack{t:04}_{488 + 72 * c}nm_{t * 900000:07}msec_{t * 900000 + 55 * c:010}msecAbs.tif"
        tifffile.imwrite(tmp_path / name, MOVIE[t, c])
    frames = open_movie(tmp_path, channel=1).frames
    np.testing.assert_array_equal([frames[t].read() for t in range(4)], MOVIE[:, 1])


def test_numbered_embryos_are_no_movie_unless_a_pattern_says_so(tmp_path):
    for number in 1, 2:
        tifffile.imwrite(tmp_path / f"embryo_{number}.tif", MOVIE[number, 0])
    with pytest.raises(MorulaError, match="holds 2 movies"):
        open_movie(tmp_path)
    (frame,) = open_movie(tmp_path, position=2).frames.values()
    assert frame.path.name == "embryo_2.tif"
    assert list(open_movie(tmp_path / "embryo_*.tif").frames) == [1, 2]
