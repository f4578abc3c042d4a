import pytest

import morula
from morula import MorulaError
from morula.analyse.analysis import analyse
from morula.analyse.embryo import MeasuredEmbryo
from morula.commands.parsing import parse_start_times
from tests.analyse.cases import lineage
from tests.analyse.known import cut


def movie():
    """From 8 cells to 32, in waves that start at frames 14 and 60."""
    return lineage(*((14 + n, (46, 30 - n, 30 - n), (48, 28 - n, 28 - n)) for n in range(8)))


def test_cuts_of_one_movie_are_neither_delayed_nor_advanced():
    cuts = {"a1": (0, 64), "a2": (1, 65), "b1": (9, 80), "b2": (10, 85)}
    analysis = analyse([MeasuredEmbryo(name, cut(movie(), *span), 15, name[0]) for name, span in cuts.items()])
    assert analysis.clock.cells == 12
    assert (analysis.frames.groupby("time_min")["cells"].nunique() == 1).all()
    tests = analysis.comparisons.dropna(subset=["median_first", "median_second"])
    assert {"cells_same_time", "wave_min"} <= set(tests["measure"])
    cycles, others = tests[tests["measure"] == "cycle_min"], tests[tests["measure"] != "cycle_min"]
    assert others["median_first"].tolist() == others["median_second"].tolist()
    assert cycles["p_cells"].tolist() == [1]


def test_given_times_show_a_delay_and_groups_keep_their_order(tmp_path):
    files = [tmp_path / f"{name}.csv" for name in ("ko", "wt")]
    for file in files:
        cut(movie(), 10, 25).nuclei.to_csv(file, index=False)
    options = {"groups": {"wt": "wild", "ko": "knockout"}, "start_times": {"w*": 68, "ko": 71}}
    done = morula.analyse_embryos(files, tmp_path / "out", interval=15, **options)
    wave = done.table("comparisons").query("measure == 'wave_min'").iloc[0]
    assert (wave["first"], wave["second"]) == ("wild", "knockout")
    assert wave["median_second"] - wave["median_first"] == pytest.approx(180)
    for wrong, message in [
        ({"start_times": {"wt": 68}}, "ko has no start time"),
        ({"start_times": {"*": 68}, "align_at": 12}, "only one clock"),
        ({"align_at": 500}, "passes 500 cells"),
    ]:
        with pytest.raises(MorulaError, match=message):
            morula.analyse_embryos(files, tmp_path / "refused", interval=15, **wrong)
    assert not (tmp_path / "refused").exists()


def test_start_times_are_read_as_people_write_them():
    assert parse_start_times(["wt* = 68,5", "a=b=-1"]) == {"wt*": 68.5, "a=b": -1}
    with pytest.raises(MorulaError, match="EMBRYO=HOURS"):
        parse_start_times(["68"])
