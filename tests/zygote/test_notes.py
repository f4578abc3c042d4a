import numpy as np
import pandas as pd

from morula.zygote.notes import notes_on
from morula.zygote.records import Settings


def notes(states, area=9500):
    """A state is a count of pronuclei, or a flag."""
    rows = [{"flag": each} if isinstance(each, str) else {"flag": "", "pn_count": each} for each in states]
    frames = pd.DataFrame(rows).reindex(columns=["flag", "pn_count"])
    frames = frames.assign(t=frames.index + 1, time_min=np.nan, cm_size_um2=area)
    return list(notes_on(frames, 0.572, Settings(), None))


def test_an_ordinary_movie_needs_no_note():
    assert notes([0, 2, 2, "blurred", 0, "cleaved"]) == []


def test_an_event_after_many_lost_frames_is_called_vague():
    (note,) = notes([2, 2, *["empty"] * 5, 0, 0])
    assert note.startswith("Pronuclei fade between frames 2 and 8")


def test_a_movie_without_measurements_says_why():
    assert notes(["empty", "cleaved", "cleaved"]) == ["No frame could be measured. After the first cleavage."]


def test_an_unusual_size_points_to_the_pixel_size():
    (note,) = notes([0, 0], area=16000)
    assert "pixel size" in note
