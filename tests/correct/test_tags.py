"""Tags and fates are edits like any other, and reach the tables."""

import pandas as pd
import pytest

import morula
from morula.errors import MorulaError
from morula.tables import read_table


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
