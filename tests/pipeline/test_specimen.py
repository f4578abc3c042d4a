import pandas as pd
import pytest

import morula
from morula.images import Labels, write_labels
from morula.lineage import KEY, POSITION
from morula.pipeline.polar_bodies import suggests_polar_bodies, without_polar_bodies
from morula.pipeline.settings import read_settings
from morula.simulate import Microscope, render, simulate_embryo
from morula.tables import write_table
from morula.track import Tracking
from tests.movies import command


def statuses(results):
    return set(morula.open_results(results).nuclei()["status"])


def test_only_a_mouse_embryo_has_polar_bodies_and_the_users_word_is_kept(tmp_path):
    nuclei = simulate_embryo(seed=3, frames=5).lineage.nuclei[[*KEY, *POSITION, "volume_um3"]]
    nuclei[POSITION] /= 2
    nuclei["volume_um3"] /= 8
    write_table(tmp_path / "small.csv", nuclei)
    morula.track_nuclei(tmp_path / "small.csv", out := tmp_path / "out")
    assert statuses(out) == {"ok", "debris"}
    assert "polar" not in (out / "review.csv").read_text()
    assert morula.analyse_embryos(out).table()["stage"].isna().all()
    assert command("analyse", out, "--specimen", "mouse").returncode == 0
    assert statuses(out) == {"ok", "polar_body"}
    assert set(morula.analyse_embryos(out, tmp_path / "elsewhere").table()["stage"]) == {8}
    with pytest.raises(morula.MorulaError, match="is no specimen"):
        morula.analyse_embryos(out, specimen="worm")


def test_the_corrector_has_no_polar_bodies_in_another_specimen_but_those_that_a_person_marks(tmp_path):
    nuclei = simulate_embryo(seed=3, frames=5).lineage.nuclei[[*KEY, *POSITION, "volume_um3"]]
    nuclei[POSITION] /= 2
    nuclei["volume_um3"] /= 8
    write_table(tmp_path / "small.csv", nuclei)
    morula.track_nuclei(tmp_path / "small.csv", out := tmp_path / "out")
    with morula.correcting(out) as session:
        session.cell(session.lineage.index[session.lineage.is_cell][0])
        assert set(session.lineage.nuclei["status"]) == {"ok", "debris"}
        assert "polar" not in session.doubts.to_csv()
        session.polar_body(session.lineage.index[~session.lineage.is_cell][0])
        assert set(session.lineage.nuclei["status"]) == {"ok", "polar_body"}


def test_no_fix_makes_a_polar_body_in_another_specimen():
    lineage = simulate_embryo(seed=3, frames=2, polar_bodies=0).lineage
    review = pd.DataFrame({"kind": ["idle", "start"], "reason": "", "fix": ["polar_body", "link"]})
    assert suggests_polar_bodies(tracking := Tracking(lineage, pd.DataFrame(), review, ()))
    assert without_polar_bodies(tracking, []).review["fix"].tolist() == ["", "link"]


def test_a_stack_that_ends_inside_the_embryo_gives_no_stage_or_fates(tmp_path):
    microscope = Microscope(shape=(60, 140, 140))
    voxels = render(simulate_embryo(seed=3, frames=1, start_cells=64), 0, microscope).labels.read()
    for name, planes in ("whole", 60), ("cut", 38):
        write_labels(tmp_path / f"{name}.tif", Labels.from_array(voxels[:planes]), microscope.voxel_size)
        morula.track_nuclei(tmp_path / f"{name}.tif", tmp_path / name)
    done = morula.analyse_embryos([tmp_path / "whole", tmp_path / "cut"], tmp_path / "pooled")
    known = done.table().groupby("embryo")[["stage", "fate"]].count()
    pd.testing.assert_series_equal(known["stage"], known["fate"], check_names=False)
    assert known["fate"].to_dict() == {"cut": 0, "whole": 64}
    assert done.notes[0].startswith("cut: The edge of the images cuts the embryo")


def test_a_settings_file_names_the_specimen(tmp_path):
    (tmp_path / "e.toml").write_text("specimen = 'other'\n[embryos.a]\nmovie = 'a'\n")
    assert read_settings(tmp_path / "e.toml")["a"].specimen == "other"


def test_an_interval_that_is_given_later_judges_polar_bodies_again(tmp_path):
    nuclei = simulate_embryo(seed=3, frames=27, interval=45).lineage.nuclei
    write_table(tmp_path / "nuclei.csv", nuclei[[*KEY, *POSITION, "volume_um3"]])
    morula.track_nuclei(tmp_path / "nuclei.csv", out := tmp_path / "out")
    assert "polar_body" in statuses(out)
    morula.track_nuclei(out, interval=1)
    assert "polar_body" not in statuses(out)
    morula.track_nuclei(out, interval=45)
    assert "polar_body" in statuses(out)
