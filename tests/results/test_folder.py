import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula import MorulaError
from morula.results import open_results, writing
from morula.results.cache import FrameCache


@pytest.fixture
def folder(tmp_path):
    with writing(tmp_path / "résultats 1", create=True) as results:
        results.save()
    return results.path


def test_a_second_writer_is_refused_and_a_reader_is_not(folder):
    with writing(folder):
        with pytest.raises(MorulaError, match="in use"), writing(folder):
            pass
        assert open_results(folder).manifest.format_version == 1


def test_somebody_elses_files_are_not_overwritten(tmp_path):
    (tmp_path / "labels").mkdir()
    with pytest.raises(MorulaError, match="overwrite its labels"), writing(tmp_path, create=True):
        pass


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps({"format_version": 2}), "newer Morula"),
        ('{"format_ver', "damaged"),
        ("[]", "damaged"),
        (json.dumps({"format_version": 1, "voxel_size_um": [0, 1, 1]}), "voxel_size_um"),
    ],
)
def test_a_manifest_that_cannot_be_used_is_named(folder, content, message):
    (folder / "morula.json").write_text(content)
    with pytest.raises(MorulaError, match=message):
        open_results(folder)


def test_a_table_edited_in_a_spreadsheet_is_set_aside(folder):
    with writing(folder) as results:
        results.write_nuclei(pd.DataFrame({"t": [0]}))
        results.write_nuclei(pd.DataFrame({"t": [1]}))
        assert not results.notes
        (folder / "nuclei.csv").write_text("t,my note\n1,odd\n")
        results.write_nuclei(pd.DataFrame({"t": [2]}))
    (kept,) = folder.glob("nuclei.edited-*.csv")
    assert "odd" in kept.read_text()
    assert kept.name in results.notes[0]


def test_beginning_a_stage_outdates_the_later_ones_only(folder):
    with writing(folder) as results:
        for name in ("segment", "track", "report"):
            results.finish(name, "key", {"setting": name})
        results.begin("track")
    stages = open_results(folder).manifest.stages
    assert [stage.key for stage in stages.values()] == ["key", None, None]
    assert stages["track"].settings == {"setting": "track"}


@given(st.lists(st.tuples(st.integers(1, 2**32), st.floats())))
def test_cached_numbers_read_back_exactly(tmp_path_factory, rows):
    table = pd.DataFrame(rows, columns=["label", "value"]).astype({"label": "int64", "value": "float64"})
    cache = FrameCache(tmp_path_factory.mktemp("cache"))
    cache.put("kind", 3, "key", table)
    pd.testing.assert_frame_equal(cache.get("kind", 3, "key"), table, check_exact=True)
    assert cache.get("kind", 3, "other key") is None
