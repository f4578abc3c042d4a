"""Files that other programs wrote."""

import json

import pytest

from morula.errors import MorulaError
from morula.lineage import POSITION
from morula.lineage.formats import PARENT_KNOWN, SOURCE_ID, read_lineage
from tests.lineages import link_set

REAL = {
    "mouse_trees/220827_stack1.json": (3111, 3103),  # 33 of its edges are listed twice.
    "mouse_trees/220827_stack6.json": (3652, 3644),
    "mouse_trees/Gata6Nanog1.json": (3915, 3906),
    "formats/matlab_graph/FirstHalf.mat": (532, 512),  # One more edge joins two nuclei of one frame.
    "formats/matlab_graph/SecondHalf.mat": (2001, 1978),
    "organoid/mamut_deconv.xml": (107, 86),
    "formats/trackmate/FakeTracks.xml": (12, 10),
    "tracking/icm-dirty/10Dec18_Ablations_EB2/truth.csv": (1318, 1195),
}


def graph_file(folder, nodes, edges):
    graph = {"Nodes": [{"Name": name} for name in nodes], "Edges": [{"EndNodes": edge} for edge in edges]}
    (folder / "a.json").write_text(json.dumps({"G": graph}))
    return folder / "a.json"


@pytest.mark.parametrize("name", REAL)
def test_real_files_load(data, name):
    lineage = read_lineage(data / name)
    assert (len(lineage.nuclei), len(link_set(lineage))) == REAL[name]


def test_a_matlab_graph_equals_its_json(data):
    stem = data / "mouse_8cell/CombinedGraph_6_20_graph"
    assert link_set(read_lineage(stem.with_suffix(".mat"))) == link_set(read_lineage(stem.with_suffix(".json")))


def test_positions_in_pixels_need_a_voxel_size(data):
    path = data / "formats/trackmate/FakeTracks.xml"
    assert not set(POSITION) & set(read_lineage(path).nuclei)
    spots = read_lineage(path, voxel_size=(1, 1, 0.5)).nuclei.set_index(SOURCE_ID)
    assert spots.loc[35, "x_um"] == pytest.approx(28.8129 / 2, abs=1e-3)


def test_edges_have_no_direction_and_slips_are_left_open(tmp_path):
    edges = [["003_001", "001_001"], ["001_001", "002_005"], ["001_002", "002_005"]]
    lineage = read_lineage(graph_file(tmp_path, ["001_001", "001_002", "002_005", "003_001"], edges))
    assert link_set(lineage) == {((1, 1), (3, 1))}
    assert lineage.nuclei[PARENT_KNOWN].tolist() == [True, True, False, True]


@pytest.mark.parametrize(
    ("nodes", "edges", "cause"),
    [(["a"], [], "named 'a'"), (["1_1"], [["1_1", "2_1"]], "link to 2_1"), (["1_1", "1_1"], [], "twice")],
)
def test_a_wrong_graph_names_its_fault(tmp_path, nodes, edges, cause):
    with pytest.raises(MorulaError, match=cause):
        read_lineage(graph_file(tmp_path, nodes, edges))


def test_mastodons_table_with_its_own_ids(tmp_path):
    (tmp_path / "a.csv").write_text("id;parent_id;frame;x;y;z\n70;0;1;1,5;2;3\n0;-1;0;1;2;3\n")
    lineage = read_lineage(tmp_path / "a.csv")
    assert link_set(lineage) == {((0, 1), (1, 1))}
    assert lineage.nuclei[[SOURCE_ID, "x_um"]].to_numpy().tolist() == [[0, 1], [70, 1.5]]


def test_xml_entities_are_not_expanded(tmp_path):
    (tmp_path / "a.xml").write_text('<!DOCTYPE a [<!ENTITY b "c">]><TrackMate><Model>&b;</Model></TrackMate>')
    with pytest.raises(MorulaError, match="EntitiesForbidden"):
        read_lineage(tmp_path / "a.xml")


def test_a_status_as_people_type_it(tmp_path):
    (tmp_path / "a.csv").write_text("t,label,parent_label,Status\n0,1,0,OK\n0,2,0,Polar body\n")
    assert read_lineage(tmp_path / "a.csv").is_cell.tolist() == [True, False]


def test_without_the_library_for_matlab_its_json_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("morula.lineage.formats.matlab.find_spec", lambda name: None)
    (tmp_path / "graph.mat").write_bytes(b"MATLAB 5.0")
    with pytest.raises(MorulaError, match="Give the graph's JSON file"):
        read_lineage(tmp_path / "graph.mat")
