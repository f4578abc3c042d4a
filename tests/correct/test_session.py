import numpy as np
import pandas as pd
import pytest
from skimage.segmentation import expand_labels

import morula
from morula import MorulaError
from morula.correct.following import follow, spot_of
from morula.correct.spot import Spot
from morula.images import read_labels
from morula.images.tiff import TiffFrame, write_tiff
from tests.correct.flawed import EXTRA_LABEL, MICROSCOPE, iou, label_bytes, make_results
from tests.movies import SMALL, modified, tables, write_movie


def repair(session, flawed):
    session.merge(*flawed.halved, EXTRA_LABEL)
    session.split(*flawed.fused)
    return session.add(flawed.missed[0], flawed.centre(flawed.missed))


def parent_of(session, nucleus):
    row = session.lineage.parents[session.row(nucleus)]
    return None if row < 0 else session.lineage.index[row]


def test_repairs_give_the_true_lineage_and_fresh_measurements_which_a_run_keeps(flawed):
    with morula.correcting(flawed.results) as session:
        assert flawed.wrong_links(session.lineage)
        added = repair(session, flawed)
        assert (
            iou(session.labels(flawed.missed[0]).read() == added, flawed.truth[flawed.missed[0]] == flawed.missed[1])
            > 0.8
        )
        with pytest.raises(MorulaError, match="in use"), morula.correcting(flawed.results):
            pass
    results = morula.open_results(flawed.results)
    assert not flawed.wrong_links(results.lineage())
    nuclei = results.nuclei().set_index(["t", "label"])
    voxels = (flawed.truth[flawed.halved[0]] == flawed.halved[1]).sum()
    assert nuclei.loc[flawed.halved, "volume_um3"] == pytest.approx(voxels * np.prod(MICROSCOPE.voxel_size))
    assert nuclei[["histone_mean", "aspect_ratio"]].notna().all(axis=None)

    written = tables(flawed.results), modified(flawed.results)["review.csv"]
    make_results(results.manifest.movie.path, results.manifest.labels.path, flawed.results)
    assert (tables(flawed.results), modified(flawed.results)["review.csv"]) == written


def test_the_proposed_fixes_repair_the_labels(flawed):
    with morula.correcting(flawed.results) as session:
        for fix in ("merge", "split", "add"):
            session.apply(session.doubts[session.doubts["fix"] == fix].iloc[0])
        assert not flawed.wrong_links(session.lineage)


def test_accepting_clears_every_doubt_and_keeps_the_labels(flawed):
    before = label_bytes(flawed.results)
    with morula.correcting(flawed.results) as session:
        for _ in range(3 * len(session.doubts)):
            if len(session.doubts):
                session.accept(session.doubts.iloc[0])
    assert morula.open_results(flawed.results).review().empty
    assert label_bytes(flawed.results) == before


def test_undo_gives_back_the_same_tables_and_redo_works_after_reopening(flawed):
    before = tables(flawed.results), label_bytes(flawed.results)
    with morula.correcting(flawed.results) as session:
        repair(session, flawed)
        session.death(flawed.mother)
        session.save()
        for _ in range(4):
            session.undo()
    assert (tables(flawed.results), label_bytes(flawed.results)) == before
    with morula.correcting(flawed.results) as session:
        assert [session.redo().action for _ in range(3)] == ["merge", "split", "add"]
        assert not flawed.wrong_links(session.lineage)


def test_decisions_about_a_nucleus_lapse_while_it_is_split(flawed):
    with morula.correcting(flawed.results) as session:
        session.polar_body(flawed.fused)
        session.split(*flawed.fused)
        assert not session.log.pins()
        session.undo()
        assert session.lineage.nuclei["status"][session.row(flawed.fused)] == "polar_body"


def test_a_place_is_followed_through_the_turning_where_its_nucleus_is_missed(flawed):
    with morula.correcting(flawed.results) as session:
        size = MICROSCOPE.voxel_size
        after = next(child for child, parent in flawed.parents.items() if parent == flawed.missed)
        start = spot_of(session.lineage, session.row(after), size)
        for spot in (start, Spot(start.t, start.point)):
            found = follow(session.tracking, spot, flawed.missed[0], size)
            assert found.label == 0
            assert flawed.truth[found.t][tuple(np.round(found.point).astype(int))] == flawed.missed[1]


def test_the_lineage_of_a_table_is_corrected_and_survives_tracking_again(flawed, tmp_path):
    table = morula.open_results(flawed.results).nuclei().iloc[:, :6]
    table.to_csv(tmp_path / "nuclei.csv", index=False)
    morula.track_nuclei(tmp_path / "nuclei.csv", tmp_path / "out", interval=15)
    first, last = min(flawed.truth), max(flawed.truth)
    a, b, c = [(last, label) for label in table["label"][table["t"] == last] if (last, label) not in flawed.daughters][
        :3
    ]
    with morula.correcting(tmp_path / "out") as session:
        session.division(flawed.mother, flawed.daughters[0], a)
        parent = parent_of(session, b)
        session.unlink(b)
        assert parent_of(session, b) != parent
        session.link(c, parent)
        session.spurious((first, 1))
        with pytest.raises(MorulaError, match="later frame"):
            session.link(a, b)
        with pytest.raises(MorulaError, match="only its lineage"):
            session.delete(*a)
    for interval in (15, 14):
        morula.track_nuclei(tmp_path / "out", interval=interval)
        nuclei = pd.read_csv(tmp_path / "out" / "nuclei.csv").set_index(["t", "label"])
        parents = nuclei[["parent_t", "parent_label"]].apply(tuple, axis=1)
        assert (parents[a], parents[c]) == (flawed.mother, parent)
        assert nuclei.loc[(first, 1), "status"] == "spurious"


def test_labels_are_corrected_away_from_their_movie(flawed):
    manifest = flawed.results / "morula.json"
    manifest.write_text(manifest.read_text(encoding="utf-8").replace("/images", "/unplugged"), encoding="utf-8")
    with morula.correcting(flawed.results) as session:
        session.split(*flawed.fused)
        t, label = flawed.missed
        new = session.add(t, flawed.centre(flawed.missed))
        assert iou(session.labels(t).read() == new, flawed.truth[t] == label) > 0.6
    nuclei = pd.read_csv(flawed.results / "nuclei.csv").set_index(["t", "label"])
    assert nuclei["mended"].dropna().to_dict() == {(t, new): "guessed"}


def test_a_label_file_saved_from_fiji_during_a_session_reaches_the_tables(flawed):
    t = min(flawed.truth)
    with morula.correcting(flawed.results) as session:
        session.merge(*flawed.halved, EXTRA_LABEL)
        assert (t, 2) in session.lineage.index
        without = np.where(flawed.truth[t] == 2, 0, flawed.truth[t])
        write_tiff(session.store.path(t), without.astype(np.uint16), MICROSCOPE.voxel_size)
    lineage = morula.open_results(flawed.results).lineage()
    assert (t, 1) in lineage.index
    assert (t, 2) not in lineage.index
    assert (flawed.halved[0], EXTRA_LABEL) not in lineage.index


def test_a_cropped_label_file_is_refused(flawed):
    t = min(flawed.truth)
    path = morula.open_results(flawed.results).labels.path(t)
    write_tiff(path, flawed.truth[t][:, 10:, 20:].astype(np.uint16), MICROSCOPE.voxel_size)
    with pytest.raises(MorulaError, match=r"has the shape \(48, 110, 100\)"), morula.correcting(flawed.results):
        pass


def test_a_stroke_that_cannot_do_anything_says_why(flawed):
    t = min(flawed.truth)
    with morula.correcting(flawed.results) as session:
        with pytest.raises(MorulaError, match="outside the frame"):
            session.paint(t, 3, [(-50, -50)], 3)
        with pytest.raises(MorulaError, match="radius nan"):
            session.paint(t, 3, [(5, 5)], np.nan)
        with pytest.raises(MorulaError, match="not under the eraser"):
            session.erase(t, 0, [(0, 0)], 1, 1)
        assert not session.log.history().lines


def test_a_new_nucleus_inherits_no_decision_about_one_that_fiji_removed(flawed):
    t = min(flawed.truth)
    last = int(flawed.truth[t].max())
    with morula.correcting(flawed.results) as session:
        session.spurious((t, last))
        without = np.where(flawed.truth[t] == last, 0, flawed.truth[t])
        write_tiff(session.store.path(t), without.astype(np.uint16), MICROSCOPE.voxel_size)
        assert session.add(t, flawed.centre((t, last))) > last


def test_a_decision_about_the_embryo_that_is_not_tracked_is_refused(flawed, tmp_path):
    nuclei = morula.open_results(flawed.results).nuclei()[["t", "label", "z_um", "y_um", "x_um"]]
    neighbour = nuclei[nuclei["label"] < 7].assign(label=lambda rows: rows["label"] + 100)
    pd.concat([nuclei, neighbour.assign(x_um=neighbour["x_um"] + 200)]).to_csv(tmp_path / "two.csv", index=False)
    t = min(flawed.truth)
    with morula.correcting(morula.track_nuclei(tmp_path / "two.csv", tmp_path / "two").folder) as session:
        with pytest.raises(MorulaError, match=f"Nucleus 101 of frame {t} belongs to another embryo"):
            session.link((t, 101), (t + 1, 105))
        assert not session.log.history().lines


def test_a_polar_body_becomes_a_cell_again_from_any_frame_of_its_track(flawed):
    later = (min(flawed.truth) + 1, 1)
    with morula.correcting(flawed.results) as session:
        session.polar_body(parent_of(session, later))
        assert not session.lineage.is_cell[session.row(later)]
        session.cell(later)
        assert session.lineage.is_cell[session.row(later)]


def test_an_added_nucleus_is_outlined_as_generously_as_its_neighbours(tmp_path):
    images = write_movie(tmp_path, [0])
    truth = read_labels(TiffFrame(tmp_path / "truth" / "f0.tif")).read()
    generous = expand_labels(truth, 1.2, SMALL.voxel_size)
    write_tiff(tmp_path / "labels" / "f0.tif", np.where(generous == 1, 0, generous), SMALL.voxel_size)
    with morula.correcting(make_results(images, tmp_path / "labels", tmp_path / "out")) as session:
        new = session.add(0, tuple(np.argwhere(truth == 1).mean(axis=0)))
        volume = np.count_nonzero(session.labels(0).voxels == new)
    assert (generous == 1).sum() > 1.3 * (truth == 1).sum()
    assert volume == pytest.approx((generous == 1).sum(), rel=0.15)
