import shutil

import numpy as np
import pandas as pd
import pytest

import morula
from morula.analyse.analysis import analyse
from morula.errors import MorulaError
from morula.lineage import KEY, POSITION
from morula.pipeline.embryos import Given, prepare_embryo
from morula.tables import read_table, write_table
from tests.match.stained import FRAMES, filmed, fixed, last_nuclei, tracked, write_stained_table
from tests.movies import command

LAST = f"t == {FRAMES - 1}"


@pytest.fixture(scope="module")
def matched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matched")
    said = command("match", tracked(folder / "out"), write_stained_table(folder / "fixed.csv", fixed()))
    assert said.returncode == 0, said.stderr
    return folder, said.stdout


@pytest.fixture
def out(matched, tmp_path, monkeypatch):
    """A copy, in which no more reports are drawn."""
    shutil.copytree(matched[0], tmp_path, dirs_exist_ok=True)
    manifest = morula.open_results(tmp_path / "out").manifest
    manifest.table.path = str(tmp_path / "out.csv")
    manifest.write(tmp_path / "out")
    monkeypatch.setattr("morula.pipeline.update.update_report", lambda *_, **__: None)
    return tmp_path / "out"


def matches(out):
    return read_table(out / "match" / "matches.csv", ["stained_label"]).set_index("stained_label")


def last(out):
    return morula.open_results(out).nuclei().query(LAST).set_index("label")


def test_stains_become_signals_and_fates(matched):
    out, truth = matched[0] / "out", fixed().set_index("label")
    assert "fixed.csv is the embryo of" in matched[1] and "Positive cells are taken for TE" in matched[1]
    assert (matches(out)["label"].fillna(0) == truth["truth"].fillna(0)).mean() >= 0.95
    found = last(out).dropna(subset="Cdx2_mean")
    assert np.isclose(found["Cdx2_mean"], truth["Cdx2"][found["stained_label"]], rtol=1e-5).mean() >= 0.95

    cells = read_table(out / "analysis" / "cells.csv", ["track"]).set_index("track")
    tips = cells.loc[last(out)["track"]].set_axis(last(out).index)
    stained = tips[tips["fate_source"] == "stain"]
    assert len(stained) >= 0.9 * len(tips) and set(tips["fate_source"]) == {"stain", "position"}
    assert (stained["fate"] == last_nuclei().set_index("label")["fate"][stained.index]).all()
    assert ((stained["Cdx2_class"] == "positive") == (stained["fate"] == "TE")).all()
    assert "descendants" in set(cells["Cdx2_class_source"])
    tested = set(read_table(out / "analysis" / "comparisons.csv", ["by"]).query("by == 'fate'")["measure"])
    assert "Cdx2_level" not in tested


def test_a_stain_overrules_position_and_a_person_overrules_the_stain(matched, tmp_path):
    shutil.copytree(matched[0], tmp_path, dirs_exist_ok=True)
    out = tmp_path / "out"
    outer = last(out).query("Cdx2_positive > 0.9")[:2]
    write_table(out / "fates.csv", pd.DataFrame({"t": [FRAMES - 1], "label": outer.index[:1], "fate": "TE"}))
    morula.match_stained(out, fates={"cdx2": "icm"})
    cells = read_table(out / "analysis" / "cells.csv", ["track"]).set_index("track").loc[outer["track"]]
    assert cells[["fate", "fate_source"]].to_numpy().tolist() == [["TE", "manual"], ["ICM", "stain"]]


def test_stains_and_changes_outlast_new_labels_without_the_stack(out):
    sure = matches(out).query("probability == 1").dropna(subset="label")
    (one, two, three), labels = sure.index[:3], sure["label"].astype(int)
    (out / "match-changes.csv").write_text(f"Stained label;Label\n{three};none\n")
    morula.match_stained(out, changes={one: labels[two], two: labels[one]})
    before = last(out)["stained_label"]
    assert before[labels[two]] == one and matches(out)["by_hand"].sum() == 3

    (out.parent / "fixed.csv").unlink()
    nuclei = filmed().lineage.nuclei[[*KEY, *POSITION, "volume_um3"]]
    write_table(out.with_suffix(".csv"), nuclei.assign(label=nuclei["label"] + 1000))
    morula.track_nuclei(out.with_suffix(".csv"), out)
    assert last(out)["stained_label"].tolist() == pytest.approx(before.tolist(), nan_ok=True)
    assert matches(out)["by_hand"].sum() == 3 and pd.isna(matches(out)["label"][three])


def test_changes_of_another_stack_are_not_used(out):
    (out / "match-changes.csv").write_text("stack,stained_label,label\nother.tif,101,\n")
    summary = morula.match_stained(out)
    assert "1 of the 1 rows" in "".join(summary.lines()) and not matches(out)["by_hand"].any()


def test_a_match_that_no_longer_fits_takes_its_stains_out(out):
    nuclei = filmed(2).lineage.nuclei[[*KEY, *POSITION]]
    write_table(out.with_suffix(".csv"), nuclei)
    assert "no longer fits" in "".join(morula.track_nuclei(out.with_suffix(".csv"), out).notes)
    assert "Cdx2_mean" not in last(out) and not (out / "match" / "matches.csv").exists()


def test_forgetting_takes_the_stains_out(out):
    morula.match_stained(out, forget=True)
    assert not {"Cdx2_mean", "stained_label"} & set(last(out))
    with pytest.raises(MorulaError, match="no stained embryo yet"):
        morula.match_stained(out)


def test_another_embryo_is_refused_and_changes_nothing(out):
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    with pytest.raises(MorulaError, match=r"other\.csv does not fit.*another embryo"):
        morula.match_stained(out, write_stained_table(out.parent / "other.csv", fixed(2)))
    assert before == {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}


def test_which_is_which(out):
    tracked(out.parent / "second", 2), tracked(out.parent / "unstained", 4)
    for name, seed in {"a": 2, "b": 3, "c": 1}.items():
        write_stained_table(out.parent / "stacks" / f"{name}.csv", fixed(seed))
    summary = morula.match_stained(out.parent, out.parent / "stacks")
    assert {match.folder.name: match.stack for match in summary.matches} == {"out": "c.csv", "second": "a.csv"}
    assert summary.lines()[-2:] == [f"No stack is the embryo of {out.parent / 'unstained'}.", "No movie fits b.csv."]


def test_a_table_of_several_embryos_gives_its_fates(out):
    tables = [fixed(seed).assign(embryo=f"e{seed}") for seed in (2, 1)]
    table = pd.concat(tables).assign(fate=lambda rows: np.where(rows.pop("Cdx2") > 40, "TE", "PrE"))
    (match,) = morula.match_stained(out, write_stained_table(out.parent / "all.csv", table)).matches
    inner = last(out)["stain_icm_probability"].dropna() > 0.5
    assert match.stack == "e1 in all.csv" and len(inner) > 50
    assert (inner == (last_nuclei().set_index("label")["fate"] == "ICM")[inner.index]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fates": {"Sox2": "ICM"}}, "no stain named Sox2"),
        ({"fates": {"Cdx2": "outer"}}, "names no fate"),
        ({"changes": {7: 1}}, "has no nucleus 7"),
        ({"changes": {101: 999}}, "no cell with the label 999"),
        ({"changes": {101: 1, 102: 1, 103: 1}}, "three stained nuclei"),
        ({"frame": 500}, "Frame 500 .* has 0 nuclei"),
        ({"channel": 2}, "no stack is given"),
    ],
)
def test_a_mistake_is_named_and_not_kept(out, options, message):
    before = (out / "match" / "stack.json").read_bytes()
    with pytest.raises(MorulaError, match=message):
        morula.match_stained(out, **options)
    assert (out / "match" / "stack.json").read_bytes() == before and not (out / "match-changes.csv").exists()


def test_a_stained_embryo_is_pooled_with_one_that_has_no_stain(out):
    morula.analyse_embryos([out, tracked(out.parent / "plain", 2)], out.parent / "pooled")
    cells = read_table(out.parent / "pooled" / "cells.csv", ["track"])
    assert set(cells.dropna(subset="Cdx2_class")["embryo"]) == {"out"}
    assert (out.parent / "pooled" / "figures" / "signal-Cdx2.svg").is_file()


def test_a_stain_that_tells_no_fate_is_still_tested_by_fate(out):
    table = fixed().assign(Nanog=lambda table: table["Cdx2"].max() - table["Cdx2"])

    morula.match_stained(out, write_stained_table(out.parent / "two.csv", table))
    embryo, _ = prepare_embryo("e", out, morula.open_results(out).lineage(), Given())
    assert set(analyse([embryo]).comparisons.query("by == 'fate'")["measure"]) == {"Nanog_level"}
