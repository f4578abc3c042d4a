import numpy as np
import pandas as pd
import pytest
import tifffile

from benchmarks.zygote_cases import simulate_movie
from morula.errors import MorulaError
from morula.zygote import measure
from morula.zygote.comparisons import compare_groups
from morula.zygote.parameters import PARAMETERS
from morula.zygote.summaries import EVENTS

GROUPS = {"ivf*": "IVF <b>", "icsi*": "ICSI"}


@pytest.fixture(scope="module")
def movies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("movies")
    for seed, name in enumerate(["ivf1", "ivf2", "icsi1", "icsi2"]):
        tifffile.imwrite(folder / f"{name}.tif", np.array([simulate_movie(seed, 2, size=320)[1].image] * 2))
    tifffile.imwrite(folder / "icsi_empty.tif", np.full((2, 320, 320), 90, np.uint8))
    return folder


def test_groups_are_compared_over_the_embryos_that_show_an_event():
    columns = [*PARAMETERS, *(f"{event}_{unit}" for event in EVENTS for unit in ("t", "min"))]
    embryos = pd.DataFrame(np.nan, range(10), columns).assign(group=[*"aaaaabbbb", None])
    embryos["pn_fading_t"] = [80, 81, 82, 83, np.nan, 90, 91, 92, 93, 10]
    (test,) = compare_groups(embryos).to_numpy().tolist()
    assert test == ["pn_fading_t", "a", "b", 81.5, 91.5, 4, 4, pytest.approx(2 / 70)]
    embryos["pn_fading_min"] = embryos["pn_fading_t"] * 10
    assert compare_groups(embryos)["measure"].tolist() == ["pn_fading_min"]


def test_a_cohort_keeps_its_groups_until_others_are_given(movies, tmp_path):
    done = measure(movies, tmp_path, pixel_size=0.572, groups=GROUPS)
    embryos, tests = done.embryos.set_index("embryo"), pd.read_csv(tmp_path / "comparisons.csv").set_index("measure")
    assert embryos.loc["icsi_empty", ["group", "verdict"]].tolist() == ["ICSI", "failed"]
    assert tests.loc["cm_size_um2", ["first", "embryos_first", "embryos_second"]].tolist() == ["ICSI", 2, 2]
    assert tests.loc["cm_size_um2", "median_second"] == pytest.approx(embryos["cm_size_um2"]["ivf1":].mean(), abs=0.1)
    page = done.report.read_text("utf-8")
    assert "IVF &lt;b&gt;" in page and "IVF <b>" not in page and (tmp_path / "figures" / "groups.pdf").is_file()
    pd.testing.assert_frame_equal(measure(tmp_path).comparisons, done.comparisons)
    assert measure(tmp_path, groups={}).comparisons is None
    assert not (tmp_path / "comparisons.csv").exists() and not (tmp_path / "figures" / "groups.pdf").exists()


@pytest.mark.parametrize(
    ("movie", "groups", "message"),
    [("", {"wt*": "a"}, "no embryo"), ("", {"i*": "a", "ivf1": "b"}, "two groups"), ("ivf1.tif", GROUPS, "one embryo")],
)
def test_impossible_groups_are_refused_before_anything_is_measured(movies, tmp_path, movie, groups, message):
    with pytest.raises(MorulaError, match=message):
        measure(movies / movie, tmp_path / "out", pixel_size=0.572, groups=groups)
    assert not (tmp_path / "out").exists()
