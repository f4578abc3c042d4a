"""A lineage that was exported, edited in another program and brought back."""

import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morula
from morula.correct.commands import import_lineage, undo_last
from morula.correct.round_trip import parents_of
from morula.errors import MorulaError
from morula.lineage import KEY, PARENT, POSITION, Lineage
from morula.lineage.formats import read_lineage
from morula.lineage.formats.graphs import names
from morula.lineage.formats.trackmate import write_trackmate
from morula.simulate import Microscope, lineage_in_frame, simulate_embryo
from morula.tables import write_table
from tests.correct.flawed import EXTRA_LABEL, MICROSCOPE, iou, label_bytes
from tests.lineage.formats import trackers
from tests.movies import command


@pytest.fixture(scope="module")
def tracked_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")
    nuclei = lineage_in_frame(simulate_embryo(seed=0, frames=12, polar_bodies=0), Microscope()).nuclei
    write_table(folder / "nuclei.csv", nuclei[[*KEY, *POSITION]])
    return morula.track_nuclei(folder / "nuclei.csv", folder / "out").folder


@pytest.fixture
def tracked(tracked_once, tmp_path):
    return shutil.copytree(tracked_once, tmp_path / "out")


def exported(results, folder):
    return read_lineage(morula.export_results(results, folder / "a.xml", format="trackmate").path)


def edited(lineage, parents=None, deleted=(), added=None):
    """With other parents for some nuclei, without some, and with new ones at these places."""
    nuclei = lineage.nuclei.set_index(KEY)[POSITION].drop(list(deleted))
    for key, place in (added or {}).items():
        nuclei.loc[key, :] = place
    wanted = parents_of(lineage) | (parents or {})
    nuclei[PARENT] = [wanted[key] if wanted.get(key) in nuclei.index else (np.nan, np.nan) for key in nuclei.index]
    return Lineage(nuclei.reset_index())


def swapped(lineage, t):
    parents = parents_of(lineage)
    first, second = [key for key in parents if key[0] == t][:2]
    return {first: parents[second], second: parents[first]}


def bring_back(results, lineage, path):
    write_trackmate(path, lineage)
    return import_lineage(results, path)


def now(results):
    return parents_of(morula.open_results(results).lineage())


@settings(max_examples=8)
@given(st.data())
def test_the_lineage_becomes_the_files_and_one_undo_takes_that_back(tracked, tmp_path, data):
    before = morula.open_results(tracked).lineage()
    parents = parents_of(before)
    children = st.sampled_from([key for key in parents if parents[key]])
    for child in data.draw(st.lists(children, min_size=1, max_size=5)):
        free = [key for key in parents if 0 < child[0] - key[0] <= 2 and list(parents.values()).count(key) < 2]
        parents[child] = data.draw(st.sampled_from([None, *(key for key in free if key != parents[child])]))
    deleted = data.draw(st.sets(st.sampled_from([key for key in parents if key[0] == 6]), min_size=1, max_size=2))
    theirs = edited(before, parents, deleted)
    assert len(bring_back(tracked, theirs, tmp_path / "a.xml")) == 1
    after = morula.open_results(tracked).lineage()
    assert parents_of(after) == dict.fromkeys(deleted) | parents_of(theirs)
    assert set(after.index[~after.is_cell]) == deleted
    undo_last(tracked)
    assert now(tracked) == parents_of(before)


@pytest.mark.parametrize("format", ["trackmate", "mastodon", "geff"])
def test_an_export_that_nobody_edited_changes_nothing(flawed, tmp_path, format):
    path = morula.export_results(flawed.results, tmp_path / "a", format=format, cells_only=True).path
    assert "no edits" in import_lineage(flawed.results, path)[0]
    assert not morula.open_results(flawed.results).corrections.history().lines


def test_what_was_corrected_in_morula_since_the_export_stands(tracked, tmp_path):
    lineage = exported(tracked, tmp_path)
    with morula.correcting(tracked) as session:
        for child, parent in swapped(lineage, 9).items():
            session.link(parent, child)
    ours = now(tracked)
    bring_back(tracked, edited(lineage, swapped(lineage, 2)), tmp_path / "a.xml")
    assert now(tracked) == ours | swapped(lineage, 2)


def test_a_second_import_follows_the_file_back_but_another_file_adds_to_it(tracked, tmp_path):
    lineage = exported(tracked, tmp_path)
    bring_back(tracked, edited(lineage, swapped(lineage, 2), [(11, 1)]), tmp_path / "a.xml")
    bring_back(tracked, edited(lineage, swapped(lineage, 5)), tmp_path / "a.xml")
    assert now(tracked) == parents_of(lineage) | swapped(lineage, 5)
    bring_back(tracked, edited(lineage, swapped(lineage, 8)), tmp_path / "b.xml")
    assert now(tracked) == parents_of(lineage) | swapped(lineage, 5) | swapped(lineage, 8)


def test_new_spots_grow_and_split_nuclei(flawed, tmp_path):
    lineage, labels = exported(flawed.results, tmp_path), label_bytes(flawed.results)
    new = {key: np.multiply(flawed.centre(key), MICROSCOPE.voxel_size) for key in (flawed.missed, flawed.swallowed)}
    new[flawed.fused] = np.multiply(flawed.centre(flawed.fused), MICROSCOPE.voxel_size)
    theirs = edited(lineage, flawed.parents, [(flawed.halved[0], EXTRA_LABEL)], new)
    write_trackmate(tmp_path / "b.xml", theirs)
    run = command("correct", flawed.results, "--from", tmp_path / "b.xml")
    assert "2 nuclei added" in run.stdout, run.stderr
    results = morula.open_results(flawed.results)
    assert not flawed.wrong_links(edited(results.lineage(), deleted=[(flawed.halved[0], EXTRA_LABEL)]))
    voxels = results.labels.read(flawed.missed[0]).read()
    assert iou(voxels == voxels.max(), flawed.truth[flawed.missed[0]] == flawed.missed[1]) > 0.6
    assert "Undid: Imported b.xml" in command("correct", flawed.results, "--undo").stdout
    assert (label_bytes(flawed.results), now(flawed.results)) == (labels, parents_of(lineage))


def test_a_spot_that_can_be_no_nucleus_is_bridged(tracked, tmp_path):
    lineage = exported(tracked, tmp_path)
    theirs = edited(lineage, {(5, 99): (4, 1), (6, 1): (5, 99)}, [(5, 1)], {(5, 99): (0, 0, 0)})
    theirs = edited(
        theirs, {key: None for key, parent in parents_of(theirs).items() if parent == (4, 1) and key[1] != 99}
    )
    assert "1 new spot (in frame 5)" in bring_back(tracked, theirs, tmp_path / "a.xml")[1]
    assert now(tracked)[6, 1] == (4, 1)


def test_a_mastodon_project_with_other_names_frames_and_units(tracked, tmp_path):
    lineage = exported(tracked, tmp_path)
    theirs = edited(lineage, swapped(lineage, 4)).nuclei
    theirs[POSITION] += np.random.default_rng(0).normal(0, 0.5, (len(theirs), 3))
    theirs = Lineage(theirs.assign(t=theirs["t"] + 3, parent_t=theirs["parent_t"] + 3))
    import_lineage(tracked, trackers.mastodon_project(tmp_path, theirs, ["ABa", *names(lineage)[:1]]))
    assert now(tracked) == parents_of(lineage) | swapped(lineage, 4)


def test_a_file_of_some_frames_or_one_tree_leaves_the_rest(tracked, tmp_path):
    lineage = exported(tracked, tmp_path)
    other_trees = lineage.index[lineage.origins(lineage.parents >= 0) != 0]
    for lacking in other_trees, [key for key in lineage.index if not 3 < key[0] < 9]:
        assert "no edits" in bring_back(tracked, edited(lineage, deleted=lacking), tmp_path / "a.xml")[0]


def test_trackmates_table_of_tracks_deletes_no_nucleus_that_has_no_link(tracked, tmp_path):
    lineage = exported(tracked, tmp_path)
    last = lineage.index[-1]
    bring_back(tracked, edited(lineage, {last: None}), tmp_path / "b.xml")
    table = trackers.trackmate(tmp_path, edited(exported(tracked, tmp_path), deleted=[last]))
    assert "no edits" in import_lineage(tracked, table)[0]


def test_a_link_that_joins_two_tracks_is_named_and_left(tracked, tmp_path):
    lineage = exported(tracked, tmp_path)
    xml = ElementTree.parse(tmp_path / "a.xml")
    ElementTree.SubElement(xml.find("Model/AllTracks/Track"), "Edge", SPOT_SOURCE_ID="0", SPOT_TARGET_ID="30")
    xml.write(tmp_path / "a.xml")
    assert "where two tracks join" in import_lineage(tracked, tmp_path / "a.xml")[1]
    assert now(tracked) == parents_of(lineage)


def test_another_embryo_is_refused(tracked, tmp_path):
    nuclei = exported(tracked, tmp_path).nuclei
    with pytest.raises(MorulaError, match="lie on nuclei"):
        bring_back(tracked, Lineage(nuclei.assign(x_um=nuclei["x_um"] + 200)), tmp_path / "b.xml")
    pd.testing.assert_frame_equal(exported(tracked, tmp_path).nuclei, nuclei)
