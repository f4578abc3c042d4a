import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula.evaluate.offset import find_offset, shifted
from morula.lineage import PARENT, POSITION, Lineage
from morula.simulate import simulate_embryo
from tests.embryos import steady

EMBRYO = simulate_embryo(seed=1, frames=60, tumbling=0).lineage


def part(lineage, first, last):
    nuclei = lineage.nuclei[lineage.nuclei.t.between(first, last)].copy()
    nuclei.loc[nuclei.parent_t.fillna(-1) < first, PARENT] = None
    return Lineage(nuclei)


@given(st.integers(-3, 3) | st.integers(-500, 500), st.integers(0, 40), st.floats(0, 1))
def test_the_offset_of_a_part_that_was_marked_inexactly(offset, first, error_um):
    nuclei = part(EMBRYO, first, first + 15).nuclei
    nuclei[POSITION] += np.random.default_rng(first).normal(0, error_um, (len(nuclei), 3))
    assert find_offset(EMBRYO, shifted(Lineage(nuclei), -offset), "position") == offset


@pytest.mark.parametrize("offset", [-1, 0, 1, 70])
def test_the_offset_without_positions(offset):
    assert find_offset(EMBRYO, shifted(EMBRYO, -offset), "label") == offset


@given(st.integers(0, 99))
def test_a_still_embryo_keeps_its_frame_numbers(seed):
    nuclei = steady(jitter=0, seed=seed).assign(parent_t=None, parent_label=None)
    noise = np.random.default_rng(seed).normal(0, 1, (2, len(nuclei), 3))
    ours, true = (
        Lineage(nuclei.assign(**dict(zip(POSITION, (nuclei[POSITION] + e).T.to_numpy(), strict=True)))) for e in noise
    )
    assert find_offset(ours, true, "position") == 0


def test_another_embryo_or_period_has_no_offset():
    assert find_offset(EMBRYO, shifted(simulate_embryo(seed=2, frames=30).lineage, 100), "position") == 0
    assert find_offset(part(EMBRYO, 0, 29), part(EMBRYO, 30, 59), "position") == 0


@pytest.mark.parametrize("offset", [0, 1])
def test_a_real_lineage(data, offset):
    true = Lineage(pd.read_csv(data / "worm_movie/truth.csv"))
    assert find_offset(true, shifted(true, -offset), "position") == offset
