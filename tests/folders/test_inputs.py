"""The folders that many inputs get."""

import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morula.errors import MorulaError
from morula.folder_names import Input
from morula.folders.inputs import EarlierResults, name_inputs

ROOT, OTHER_DRIVE = (Path(name).resolve() for name in ("/nowhere", "/elsewhere"))
RESERVED = ("pooled", "volumes.csv")
# Few words, so that most examples hold namesakes, and names that look like those that namesakes get.
WORDS = st.sampled_from(
    ["a", "A", "a.", "b", "a_b", "b_a", "a_2", "a_tif", "a:b", "a?b", "\u00e9", "e\u0301", "Pooled", "volumes.csv"]
)


def file(path, position=None, root=ROOT):
    return Input(Path(path).stem, root / path, position)


INPUTS = st.lists(
    st.builds(
        lambda folders, name, ending, position: Input(name, ROOT.joinpath(*folders, name + ending), position),
        st.lists(st.sampled_from(["a", "A", "b", "b 1", "..."]), max_size=3),
        WORDS,
        st.sampled_from(["", ".tif", ".TIF", ".avi", "/t*.png"]),
        st.sampled_from([None, None, 0, 1]),
    ),
    min_size=1,
    max_size=12,
    unique_by=lambda each: (each.path, each.position),
)
many_examples = settings(max_examples=150)


def named(inputs, earlier=()):
    return name_inputs({each: each for each in inputs}, earlier, RESERVED)


def results_of(folders):
    """As a run leaves them. An input's pixels are told by its path below its drive."""

    def pixels(each):
        return each.path.parts[2:], each.position

    return [
        EarlierResults(name, [old.path], lambda new, old=old: pixels(new) == pixels(old), old.position)
        for name, old in folders.items()
    ]


@many_examples
@given(INPUTS, st.integers(0, 12))
def test_no_two_inputs_share_a_folder_on_any_system(inputs, run_before):
    folders = named(inputs, results_of(named(inputs[:run_before])))
    assert list(folders.values()) == inputs
    seen = [unicodedata.normalize("NFC", name).upper().rstrip(". ") for name in (*folders, *RESERVED)]
    assert len(set(seen)) == len(seen)
    assert all(name and name[0] != "." and not set(name) & set('<>:"/\\|?*') for name in folders)


@many_examples
@given(INPUTS, st.data())
def test_the_order_of_the_inputs_does_not_matter(inputs, data):
    assert named(data.draw(st.permutations(inputs))) == named(inputs)


@many_examples
@given(INPUTS, st.data())
def test_an_input_keeps_its_folder_while_others_come_and_go(inputs, data):
    first, second = (data.draw(st.lists(st.sampled_from(inputs), unique=True)) for _ in range(2))
    before = named(first)
    after = named(second, results_of(before))
    assert all(after[name] == each for name, each in before.items() if each in second)


@many_examples
@given(INPUTS)
def test_inputs_keep_their_folders_when_all_move_to_another_drive(inputs):
    before = named(inputs[:1])
    before = named(inputs, results_of(before))
    moved = {
        name: Input(each.name, OTHER_DRIVE / each.path.relative_to(ROOT), each.position)
        for name, each in before.items()
    }
    assert named(moved.values(), results_of(before)) == moved
    assert named(moved.values(), results_of(moved)) == moved


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["x/e1.tif", "y/e2.tif"], ["e1", "e2"]),
        (["x/monday/head.tif", "y/friday/Head.tif", "tail.tif"], ["monday_head", "friday_Head", "tail"]),
        (["day 1/F0/e.tif", "day 2/F0/e.tif"], ["day_1_e", "day_2_e"]),
        (["p/x/e.tif", "p/y/e.tif", "q/x/e.tif"], ["p_x_e", "p_y_e", "q_x_e"]),
        (["e", "e.tif", "e.avi"], ["e", "e_tif", "e_avi"]),
        (["a/e.tif", "b/e.tif", "a_e.tif"], ["a_e_2", "b_e", "a_e"]),
        (["e.tif", "x/../e.tif"], ["e"]),
    ],
)
def test_names_are_as_short_as_tells_them_apart(paths, names):
    assert list(named(map(file, paths))) == names


@pytest.mark.parametrize("name", ["e1_old", "old_e1", "e1 copy"])
def test_a_folder_that_a_person_put_aside_is_left_alone(name):
    assert list(named([file("e1.tif")], results_of({name: file("e1.tif")}))) == ["e1"]


def test_namesakes_keep_their_folders_once_the_folders_that_named_them_are_renamed():
    earlier = {"monday_head": file("control/head.tif"), "friday_head": file("treated/head.tif")}
    assert named(earlier.values(), results_of(earlier)) == earlier


@pytest.mark.parametrize("today", [("control", "treated", "washed"), ("washed", "control", "treated")])
def test_namesakes_are_told_by_their_pixels_once_their_own_folders_are_renamed(today):
    days = ("friday", "monday", "tuesday")
    renamed = {f"{day}_head": file(f"{folder}/head.tif") for day, folder in zip(days, today, strict=True)}
    earlier = [EarlierResults(f"{day}_head", [ROOT / day / "head.tif"], renamed[f"{day}_head"].__eq__) for day in days]
    assert named(renamed.values(), earlier) == renamed


def test_of_two_folders_of_one_input_that_with_todays_name_is_resumed():
    monday, friday = file("monday/head.tif"), file("friday/head.tif")
    earlier = results_of({"head": monday, "monday_head": monday, "friday_head": friday})
    assert list(named([monday, friday], earlier)) == ["monday_head", "friday_head"]


def test_other_or_damaged_images_of_the_same_name_do_not_take_a_folder():
    def damaged(_):
        raise MorulaError("It is damaged.")

    earlier = [*results_of({"monday_head": file("monday/head.tif")}), EarlierResults("e-2", [ROOT / "e.tif"], damaged)]
    assert list(named([file("friday/head.tif"), file("e.tif", root=OTHER_DRIVE)], earlier)) == ["head", "e"]
