"""Plugins > Morula > Match Stained Embryo."""

import pytest

import morula
from tests.fiji.test_menu import RUN, printed, refusal
from tests.match.stained import fixed, tracked, write_stained_table

COMMAND = "Match Stained Embryo"


def test_a_stain_is_named_and_given_its_fate_and_threshold(headless, tmp_path):
    out, table = tracked(tmp_path / "out é"), write_stained_table(tmp_path / "fixed 1.csv", fixed())
    stain = "name2=Outer channel2=Cdx2 fate2=[TE and the rest ICM] threshold2=40,5"
    result, output = printed(headless, RUN, f"{COMMAND}|results=[{out}] stack=[{table}] {stain}")
    assert result == "finished" and "fixed 1.csv is the embryo of" in output, output
    assert "above 40.5. Positive cells are taken for TE. Negative cells are taken for ICM." in output
    assert morula.open_results(out).nuclei()["Outer_mean"].count() > 50


@pytest.mark.parametrize(
    ("options", "message"),
    [("channel1=2", "Stain 1 has no name"), ("name1=a name3=a", "Two stains are named a"), ("frame=1.5", "whole")],
)
def test_a_mistake_is_named(headless, options, message):
    assert message in refusal(headless, COMMAND, f"results=a stack=b {options}")
