import json

import morula
from morula.evaluate.labels import LabelScore, score_labels
from morula.images import read_labels


def test_a_dim_movie_gives_eight_unbroken_tracks(data, tmp_path):
    morula.run(data / "mouse_dim" / "images", tmp_path, voxel_size=(2, 0.832, 0.832), interval=15)
    results = morula.open_results(tmp_path)
    truth = morula.open_movie(data / "mouse_dim" / "labels").frames
    score = sum((score_labels(results.labels.read(t), read_labels(truth[t]), 0.3) for t in truth), LabelScore())
    assert score.f1 >= 0.98
    lineage = results.lineage()
    assert lineage.nuclei[lineage.is_cell].groupby("track").size().tolist() == [6] * 8


def test_a_tumbling_embryo_gives_the_authors_links(data, tmp_path):
    morula.track_nuclei(data / "mouse_8cell" / "labels", tmp_path, voxel_size=(2, 0.208, 0.208))
    graph = json.loads((data / "mouse_8cell" / "CombinedGraph_6_20_graph.json").read_text())
    (graph,) = [graph] if "Edges" in graph else graph.values()
    linked = morula.open_results(tmp_path).lineage().nuclei.dropna(subset="parent_t")
    ours = {(f"{n.parent_t:03}_{n.parent_label:03}", f"{n.t:03}_{n.label:03}") for n in linked.itertuples()}
    assert ours == {tuple(sorted(edge["EndNodes"])) for edge in graph["Edges"]}
    assert len(ours) == 112
