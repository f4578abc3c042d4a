"""Tags and fates are edits like any other, and reach the tables."""

import pandas as pd
import pytest

import morula
from morula.errors import MorulaError
from morula.tables import read_table
from tests import embryos


def tagged(flawed, word):
    nuclei = morula.open_results(flawed.results).nuclei()
    return set(nuclei.loc[nuclei[f"{word}_tag"] == "yes", "name"])


def test_a_tag_is_a_column_that_follows_edits_and_outlasts_its_nucleus(flawed, tmp_path):
    with morula.correcting(flawed.results) as session:
        name = session.names[session.lineage.nuclei["track"][session.row(flawed.mother)]]
        first = session.find(f" {name.lower()} ")
        session.tag(first, "=mCherry, é", descendants=True)
        session.tag(flawed.mother, "only")
        session.untag(session.find(name + "b"), "=MCHERRY,  é")
        session.delete(*first)
        for refused in (lambda: session.tag(flawed.mother, "Only"), lambda: session.tag(flawed.mother, " ")):
            with pytest.raises(MorulaError, match=r"changes nothing|from 1 to"):
                refused()
        name = session.names[session.lineage.nuclei["track"][session.row(flawed.mother)]]
    assert (tagged(flawed, "=mCherry, é"), tagged(flawed, "only")) == ({name, name + "a"}, {name})
    xml, csv = (
        morula.export_results(flawed.results, tmp_path, format=to, image=False).path for to in ("trackmate", "mastodon")
    )
    assert xml.read_text(encoding="utf-8").count('MORULA_ONLY_TAG="1"') == 4
    assert {each.split()[1] for each in pd.read_csv(csv).query("`Has only_tag` == 'yes'")["Name"]} == {name}
    with morula.correcting(flawed.results) as session:
        for _ in range(3):
            session.undo()
    assert len(tagged(flawed, "=mCherry, é")) == 3
    assert "only_tag" not in morula.open_results(flawed.results).nuclei()


def test_a_fate_goes_into_the_users_file_at_once_and_is_undone_on_a_later_day(flawed):
    first, path = min(flawed.truth), flawed.results / "fates.csv"
    path.write_text(f"t;label;fate;why\n{first};1;te;Cdx2 stain\n")

    def rows():
        return read_table(path, ["fate"])[["label", "fate", "why"]].fillna("").to_numpy().tolist()

    with morula.correcting(flawed.results) as session:
        later = next(child for child, parent in flawed.parents.items() if parent == (first, 1))
        session.fate(later, "icm")
        session.fate((first, 2), "exclude")
        assert rows() == [[1, "ICM", "Cdx2 stain"], [2, "exclude", ""]]
        session.fate((first, 1), None)
        assert rows()[0] == [1, "", "Cdx2 stain"]
        with pytest.raises(MorulaError, match="no fate"):
            session.fate((first, 1), "epiblast")
    with morula.correcting(flawed.results) as session:
        for _ in range(3):
            session.undo()
        assert rows() == [[1, "TE", "Cdx2 stain"]]
        session.redo()
    cells = morula.analyse_embryos([flawed.results]).table("cells").set_index("name")
    assert cells.loc["C1", ["fate", "fate_source"]].tolist() == ["ICM", "manual"] and pd.isna(cells["fate"]["C2"])


@pytest.fixture
def table(tmp_path):
    nuclei = embryos.steady(cells=8, frames=5)[embryos.DETECTIONS]
    nuclei.to_csv(tmp_path / "nuclei.csv", index=False)
    morula.track_nuclei(tmp_path / "nuclei.csv", tmp_path / "out")
    return nuclei


def test_a_tag_stays_with_its_cell_when_its_nucleus_is_left_out(table, tmp_path):
    with morula.correcting(tmp_path / "out") as session:
        session.tag((2, 1), "dye")
        session.spurious((2, 1))
    nuclei = morula.open_results(tmp_path / "out").nuclei().query("dye_tag == 'yes'")
    assert nuclei[["t", "label"]].to_numpy().tolist() == [[t, 1] for t in (0, 1, 3, 4)]


def test_a_tag_goes_by_the_frames_around_a_label_that_is_split(flawed):
    """The old label may stay on the part that is the neighbour's."""
    with morula.correcting(flawed.results) as session:
        session.tag(flawed.mother, "dye")
        (before,) = session.log.tags()
        session.split(*flawed.mother)
        assert session.log.tags()[0].nuclei == (*before.nuclei[1:], flawed.mother)
        session.undo()
        assert session.log.tags() == [before]


def test_a_fate_is_undone_on_its_own_cell_after_the_table_was_renumbered(table, tmp_path):
    with morula.correcting(tmp_path / "out") as session:
        session.fate((2, 2), "TE")
        session.fate((2, 1), "ICM")
    table.assign(label=table["label"] % 8 + 1).to_csv(tmp_path / "nuclei.csv", index=False)
    morula.track_nuclei(tmp_path / "nuclei.csv", tmp_path / "out")
    with morula.correcting(tmp_path / "out") as session:
        session.undo()
        assert read_table(tmp_path / "out/fates.csv", ["fate"])["fate"].tolist() == ["TE"]
        session.undo()
        session.redo()
        assert read_table(tmp_path / "out/fates.csv", ["fate"])[["label", "fate"]].to_numpy().tolist() == [[3, "TE"]]


def test_tags_that_differ_by_a_sign_stay_apart_in_exports_that_windows_can_hold(table, tmp_path):
    with morula.correcting(tmp_path / "out") as session:
        for label, word in enumerate(["+dox", "-dox", "a/b", "a_b", "dead?"], 1):
            session.tag((0, label), word)
    geff, csv = (morula.export_results(tmp_path / "out", tmp_path / to, format=to).path for to in ("geff", "mastodon"))
    names = [path.name for path in (geff / "nodes/props").glob("*_tag*")]
    assert len(names) == 5 and "dead__tag" in names
    found = pd.read_csv(csv).set_index("Name")
    assert found.index[found["Has -dox_tag"] == "yes"][0] == "000_002 C2" and "Has +dox_tag" in found


def test_the_review_names_the_cells_of_its_doubts(flawed):
    with morula.correcting(flawed.results) as session:
        session.delete(*flawed.mother)
    results = morula.open_results(flawed.results)
    names, review = results.nuclei().set_index(["t", "label"])["name"].to_dict(), results.review()
    assert review["name"].notna().any()
    assert review["name"].fillna("").tolist() == [names.get(at, "") for at in zip(review.t, review.label, strict=True)]
