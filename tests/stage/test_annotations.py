import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula.errors import MorulaError
from morula.stage import NEMATODE, Stages
from morula.stage.annotations import read_annotations, save_annotations
from morula.stage.layout import EmbryoId
from morula.stage.stages import read_stages, write_stages
from morula.stage.timeline import Interval, frame_labels, intervals_of, key_frames
from tests.stage.intervals import from_key_frames

HEADER = "dataset_id,fov_id,new_embryo_id,stage_1,t_start_1,t_end_1,stage_2,t_start_2,t_end_2\n"
EMBRYO = EmbryoId("230719", 3, "0012-0100")
keys = st.lists(st.integers(0, 60), min_size=1, max_size=7, unique=True).map(
    lambda starts: dict(zip(NEMATODE.names, sorted(starts), strict=False))
)


def test_the_real_files_dirt_is_named(data):
    files = [read_annotations(data / "nematode" / f"{name}_annotations.csv", NEMATODE) for name in ("training", "test")]
    problems = [problem for file in files for problem in file.problems]
    assert sum(len(file.intervals) for file in files) == 209
    assert [sum(word in problem for problem in problems) for word in ("no end", "reversed", "a gap")] == [1, 1, 6]
    assert len(problems) == 8 and "row 23" in problems[0] and "1013-0583" in problems[0]


def test_saving_one_embryo_leaves_the_other_rows_as_they_were(data, tmp_path):
    shutil.copyfile(data / "nematode" / "training_annotations.csv", path := tmp_path / "labels.csv")
    before = path.read_text().splitlines()
    save_annotations(path, {EmbryoId("230719", 0, "0399-0630"): [Interval("death", 0, 9)]})
    after = path.read_text().splitlines()
    assert after[1] == "230719,0,1,0399-0630,death,0,9" + "," * 13
    assert after[:1] + after[2:] == before[:1] + before[2:]


@given(keys)
def test_key_frames_survive_the_file_and_the_frames(tmp_path, keys):
    intervals = from_key_frames(keys, 60)
    save_annotations(tmp_path / "labels.csv", {EMBRYO: intervals})
    assert key_frames(read_annotations(tmp_path / "labels.csv").intervals[EMBRYO]) == keys
    assert intervals_of(frame_labels(intervals, NEMATODE, 61), NEMATODE) == intervals


@pytest.mark.parametrize(
    ("cells", "words", "labels"),
    [
        ("Bean,0,2,comma,2,4", "overlap", [2, 2, -1, 3, 3]),
        ("bean,0,1,comma,3,", "only its first", [2, 2, -1, 3, -1]),
        ("bean,,1,comma,2,4", "no start", [-1, -1, 3, 3, 3]),
        ("bean,0,1,hatch,2,4", "cannot follow", [2, 2, 5, 5, 5]),
    ],
)
def test_a_faulty_row_is_used_as_far_as_it_is_clear(tmp_path, cells, words, labels):
    (path := tmp_path / "labels.csv").write_text(f"{HEADER}230719,3,0012-0100,{cells}\n")
    annotations = read_annotations(path, NEMATODE)
    assert words in annotations.problems[0]
    assert frame_labels(annotations.intervals[EMBRYO], NEMATODE, 5).tolist() == labels


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("a,0,1-1,been,0,1", "`stages=`"),
        ("a,0,1-1,bean,x,1", "whole number"),
        ("a,0,1-1,bean,0,1\na,0,1-1,fold,0,1", "disagrees"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, rows, words):
    (path := tmp_path / "labels.csv").write_text(f"{HEADER}{rows}\n")
    with pytest.raises(MorulaError, match=words):
        read_annotations(path, NEMATODE)


def test_stages_from_a_list_or_a_table(tmp_path):
    assert ("fold", "death") in NEMATODE.steps and ("hatch", "death") not in NEMATODE.steps
    assert not any("unfertilized" in step for step in NEMATODE.steps)
    assert read_stages("Dead, alive") == Stages(names=("alive", "dead"), steps=(("alive", "dead"),))
    write_stages(tmp_path / "stages.csv", NEMATODE)
    assert (read_stages(tmp_path / "stages.csv").possible == NEMATODE.possible).all()
    assert set(NEMATODE.only(["proliferation", "fold"]).steps) == {("proliferation", "fold")}
    (tmp_path / "loop.csv").write_text("stage,next\na,b\nb,a\n")
    for wrong in ("a,a", "alive", tmp_path / "loop.csv"):
        with pytest.raises(MorulaError):
            read_stages(wrong)
