"""Each export is read back by us, and by another reader where there is one."""

import geff
import numpy as np
import pandas as pd
import pytest
from geff.validate.data import ValidationConfig
from hypothesis import given, settings

from morula.errors import MorulaError
from morula.images import Labels
from morula.lineage import POSITION, Lineage
from morula.lineage.formats import SOURCE_ID, read_lineage
from morula.lineage.formats.blastospim import write_json
from morula.lineage.formats.ctc import write_ctc
from morula.lineage.formats.geff import write_geff
from morula.lineage.formats.tabular import write_mastodon
from morula.lineage.formats.trackmate import write_trackmate
from morula.lineage.names import with_names
from morula.tables import write_table
from tests.images.strays import scatter
from tests.lineages import DIVIDING, GRID_UM, lineage_of, lineages, link_set

WRITERS = {
    "a.json": write_json,
    "a.xml": write_trackmate,
    "mastodon.csv": write_mastodon,
    "own.csv": lambda path, lineage: write_table(path, lineage.nuclei),
    "a.geff": write_geff,
}
GAPPED = lineage_of(DIVIDING | {(4, 1): (2, 1), (4, 3): None})


def export_ctc(path, lineage, frames):
    def labels_of(t):
        voxels = np.zeros((3, 3, 60), np.uint16)
        for label in lineage.nuclei.loc[lineage.nuclei["t"] == t, "label"]:
            voxels[2, 2, 2 + label * GRID_UM // 2] = label
        return Labels.from_array(voxels)

    write_ctc(path, Lineage(with_names(lineage)), frames, labels_of, (2, 2, 2))


def links_by_place(lineage):
    places = dict(zip(lineage.index, zip(lineage.nuclei["t"], lineage.nuclei["x_um"], strict=True), strict=True))
    return set(places.values()), {(places[parent], places[child]) for parent, child in link_set(lineage)}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=6)
@given(lineages(first=997))
def test_nuclei_links_and_positions_read_back(tmp_path, name, lineage):
    WRITERS[name](tmp_path / name, lineage)
    read = read_lineage(tmp_path / name)
    assert (list(read.index), link_set(read)) == (list(lineage.index), link_set(lineage))
    assert SOURCE_ID not in read.nuclei
    if name != "a.json":
        np.testing.assert_allclose(read.nuclei[POSITION], lineage.nuclei[POSITION])


@settings(max_examples=15)
@given(lineages(first=6))
def test_ctc_reads_back(tmp_path, lineage):
    export_ctc(tmp_path / "ctc", lineage, range(6, 11))
    assert links_by_place(read_lineage(tmp_path / "ctc")) == links_by_place(lineage)


def test_traccuracy_reads_ctc(tmp_path):
    from traccuracy.loaders import load_ctc_data

    export_ctc(tmp_path / "ctc", GAPPED, range(5))
    graph = load_ctc_data(str(tmp_path / "ctc"), run_checks=True).graph
    place = {node: (values["t"], 2 * values["x"]) for node, values in graph.nodes.items()}
    assert (set(place.values()), {(place[a], place[b]) for a, b in graph.edges}) == links_by_place(GAPPED)


def test_geffs_own_reader_validates_ours(tmp_path):
    lineage = lineage_of(DIVIDING, link_probability=0.75, status="ok", **{"Cdx2/H2B": [np.nan, *range(6)]})
    write_geff(tmp_path / "a.geff", lineage, interval=15)
    checks = ValidationConfig(graph=True, sphere=True, tracklet=True)
    graph, metadata = geff.read(tmp_path / "a.geff", data_validation=checks, backend="networkx")
    key = {node: (values["t"], values["label"]) for node, values in graph.nodes.items()}
    assert {(key[a], key[b]) for a, b in graph.edges} == link_set(lineage)
    assert {values["link_probability"] for values in graph.edges.values()} == {0.75}
    assert (metadata.axes[0].scale, graph.nodes[6]["Cdx2_H2B"], graph.nodes[0]["status"]) == (15, 5, "ok")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_geffs_trackmate_reader_reads_ours_and_we_read_its_geff(tmp_path):
    from geff.convert import from_trackmate_xml_to_geff

    write_trackmate(tmp_path / "a.xml", GAPPED, interval=15)
    from_trackmate_xml_to_geff(tmp_path / "a.xml", tmp_path / "a.geff")
    assert links_by_place(read_lineage(tmp_path / "a.geff")) == links_by_place(GAPPED)


def test_mastodon_meets_each_parent_before_its_children(tmp_path):
    write_mastodon(tmp_path / "a.csv", GAPPED)
    table = pd.read_csv(tmp_path / "a.csv")
    assert (table["Parent ID"] < table["ID"]).all()
    assert set(table[["Frame", "ID", "Parent ID"]].dtypes) == {np.dtype(int)}


def test_a_folder_with_other_files_is_not_replaced(tmp_path):
    export_ctc(tmp_path, GAPPED, range(5))
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(MorulaError, match="new folder"):
        export_ctc(tmp_path, GAPPED, range(5))
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_missing_mask_is_named(tmp_path):
    export_ctc(tmp_path, GAPPED, range(5))
    (tmp_path / "mask003.tif").unlink()
    with pytest.raises(MorulaError, match="mask of frame 3"):
        read_lineage(tmp_path)


@pytest.mark.parametrize("name", ["a.json", "a.xml"])
def test_a_truncated_file_is_named(tmp_path, name):
    WRITERS[name](path := tmp_path / name, GAPPED)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(MorulaError, match=f"{name} is damaged"):
        read_lineage(path)


@pytest.mark.parametrize("name", ["a.geff", "ctc"])
def test_stray_files_change_nothing_and_do_not_stop_a_second_export(tmp_path, name):
    write = WRITERS.get(name, lambda path, lineage: export_ctc(path, lineage, range(5)))
    write(tmp_path / name, GAPPED)
    expected = read_lineage(tmp_path / name).nuclei
    scatter(tmp_path)
    pd.testing.assert_frame_equal(read_lineage(tmp_path / name).nuclei, expected)
    write(tmp_path / name, GAPPED)
