from dataclasses import replace

import numpy as np
import pytest

from morula.analyse.analysis import analyse
from morula.analyse.embryo import MeasuredEmbryo
from morula.lineage import POSITION, Lineage
from morula.tables import read_table
from tests.analyse.blastocysts import shell
from tests.analyse.cases import simulated, stack

RNG = np.random.default_rng(0)
OTHERS = {
    "small, as a worm": (lambda: stack(shell(100, 16)), None),
    "cultured cells": (lambda: stack(RNG.uniform(0, 1, (60, 3)) * (4, 130, 130)), None),
    "wide": (lambda: stack(shell(60, 150)), None),
    "crowded, as a fly": (lambda: stack(shell(900, 60)), None),
    "quick": (simulated, 1.5),
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_specimens_get_generations_but_no_stages_or_fates(name):
    make, interval = OTHERS[name]
    analysis = analyse([MeasuredEmbryo("e", make(), interval)])
    assert analysis.cells[["stage", "fate"]].isna().all(axis=None)
    assert analysis.cells["generation"].min() == 0
    assert "not taken for a whole mouse embryo" in analysis.notes[0]


def test_the_user_overrules_either_way():
    assert (
        analyse([MeasuredEmbryo("e", simulated(), 1.5, specimen="mouse")])
        .cells[["stage", "fate"]]
        .notna()
        .all(axis=None)
    )
    other = analyse([MeasuredEmbryo("e", simulated(), 15, specimen="other")])
    assert other.cells[["stage", "fate"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("name", "interval", "mouse"),
    [("worm1/worm", None, False), ("ascidian/Pm07", 6, False), ("posfai8/posfai8", 15, True)],
)
def test_real_specimens(data, name, interval, mouse):
    nuclei = read_table(data / "tracking" / name / "detections.csv", POSITION)
    embryo = MeasuredEmbryo("e", Lineage(nuclei.assign(parent_t=None, parent_label=None)), interval)
    assert (embryo.no_mouse is None) == mouse


def last_frame_in(face, axis=0, **options):
    """With the field's far face so many micrometres beyond the last nucleus's centre."""
    nuclei = simulated().nuclei.query("t == 129 and status == 'ok'")
    low, high = nuclei[POSITION].min().to_numpy() - 20, nuclei[POSITION].max().to_numpy() + 20
    high[axis] += face - 20
    seen = nuclei[nuclei[POSITION[axis]] < high[axis]]
    return MeasuredEmbryo(
        "e", stack(seen[POSITION].to_numpy(), volume_um3=900.0), None, field_um=(low, high), **options
    )


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_an_embryo_that_the_field_cuts_has_no_stage_and_no_fates(axis):
    for lost in (20, 30, 40):
        analysis = analyse([last_frame_in(-lost, axis)])
        assert analysis.cells[["stage", "fate"]].isna().all(axis=None)
        assert "cuts the embryo" in analysis.notes[0]
    for margin in (0, 5):
        assert analyse([last_frame_in(margin, axis)]).cells[["stage", "fate"]].notna().all(axis=None)
    assert analyse([last_frame_in(-20, axis, specimen="whole-mouse")]).has("fate")


def test_a_part_of_an_embryo_has_its_given_stage_but_no_fates_and_no_count_to_compare():
    whole = [last_frame_in(20, group=group) for group in "aab"]
    part = last_frame_in(-20, start_stage=64, group="b")
    analysis = analyse([replace(each, name=str(number)) for number, each in enumerate([*whole, part])])
    own = analysis.cells.query("embryo == '3'")
    assert set(own["stage"]) == {64}
    assert own["fate"].isna().all()
    assert analysis.comparisons.set_index("measure").loc["cells_last", "median_second"] == 64
