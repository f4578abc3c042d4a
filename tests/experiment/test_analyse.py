import csv

import numpy as np
import pytest

import morula
from morula import MorulaError
from morula.lineage import KEY, PARENT
from morula.lineage.formats import read_lineage
from morula.pipeline.embryos import Given, prepare_embryo
from tests.analyse.cases import lineage, simulated
from tests.movies import command


def write_links(path, tree=(2, (4, 2, 2), (5, 1, 1))):
    path.parent.mkdir(exist_ok=True)
    lineage(tree).nuclei.to_csv(path, index=False)
    return path


def write_intensities(path, nuclei):
    table = nuclei[[*KEY, "Cdx2_mean", "volume_um3"]]
    table.to_csv(path, index=False, header=["Timestamp", "Label ID", "Mean Label Intensity", "Label Volume"])
    return path


def test_embryos_are_pooled_by_group_and_names_stay_text(tmp_path):
    for name in ("wt1/=cmd", "wt2/=cmd", "ko/<b>$x$"):
        write_links(tmp_path / f"{name}.csv")
    files = [path.relative_to(tmp_path) for path in tmp_path.glob("*/*.csv")]
    done = command("analyse", *files, "--interval", 10, "--group", "+/+=wt*", "--group", "-/-=ko*", cwd=tmp_path)
    assert "21 cells of 3 embryos, with 6 complete cycles" in done.stdout
    out = tmp_path / "morula-analysis"
    with (out / "cells.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {(row["embryo"], row["group"]) for row in rows} == {
        ("wt1/=cmd", "'+/+"),
        ("wt2/=cmd", "'+/+"),
        ("ko/<b>$x$", "'-/-"),
    }
    assert "<b>$x$" not in (out / "report.html").read_text()
    assert ">ko/&lt;b&gt;$x$</text>" in (out / "figures" / "tree-ko_b_x.svg").read_text()


def test_intensities_join_by_frame_and_label(tmp_path):
    nuclei = simulated().nuclei
    links = type(simulated())(nuclei[[*KEY, *PARENT]])
    table = write_intensities(tmp_path / "cdx2.csv", nuclei.query("t % 2 == 0").sample(frac=1, random_state=0))
    embryo, _ = prepare_embryo("e", tmp_path, links, Given(15, (2, 1, 1), intensities={"Cdx2": table}))
    even = nuclei["t"] % 2 == 0
    np.testing.assert_allclose(embryo.nuclei["Cdx2_mean"], nuclei["Cdx2_mean"].where(even))
    np.testing.assert_allclose(embryo.nuclei["volume_um3"], 2 * nuclei["volume_um3"].where(even))
    assert not embryo.doubted_signals


def test_real_intensities_load_and_another_embryos_are_not_analysed(data):
    table, tree = data / "formats" / "blastospim_intensities.csv", data / "mouse_trees" / "220827_stack1.json"
    assert morula.read_intensities(table).iloc[0].tolist() == pytest.approx([0, 1, 148.1652977, 52717])
    embryo, notes = prepare_embryo("e", tree, read_lineage(tree), Given(15, intensities={"Cdx2": table}))
    assert embryo.doubted_signals == ("Cdx2",)
    assert "1,501 of the 3,153 rows" in notes[0]


def test_a_real_tree_without_positions(data, tmp_path):
    done = morula.analyse_embryos(data / "mouse_trees" / "220827_stack6.json", tmp_path, interval=15)
    assert done.table()["cycle_min"].count() == 41
    assert {path.stem for path in tmp_path.glob("figures/*.pdf")} == {"quality", "tree", "founders", "cycles"}


def test_mistakes_are_refused_before_anything_is_written(tmp_path):
    one, two, out = write_links(tmp_path / "a.csv"), write_links(tmp_path / "b.csv"), tmp_path / "out"
    for sources, options, message in (
        ([], {}, "nothing to analyse"),
        ([one, one], {}, "given twice"),
        ([one, two], {"groups": {"c": "x"}}, "which is no embryo"),
        ([one, two], {"groups": {"*": "x", "a": "y"}}, "two groups"),
        ([one, two], {"intensities": {"Cdx2": one}}, "one each"),
        ([one], {"start_stage": 12}, "is no stage"),
        ([one], {"interval": 0}, "above 0"),
    ):
        with pytest.raises(MorulaError, match=message):
            morula.analyse_embryos(sources, out, **options)
    assert not out.exists()
    (tmp_path / "cells.csv").write_text("mine")
    with pytest.raises(MorulaError, match="not written by this command"):
        morula.analyse_embryos(one, tmp_path)
