import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from morula.errors import MorulaError
from morula.evaluate.counts import Counts
from morula.evaluate.lineages import LineageComparison, score_lineage
from morula.lineage import POSITION, Lineage
from morula.lineage.formats import PARENT_KNOWN, SOURCE_ID
from tests.lineages import DIVIDING, lineage_of, lineages, link_set

TRUTH = lineage_of(DIVIDING)
LINKED = lineages(longest_step=1).filter(link_set)


def tracking_graph(lineage):
    from traccuracy import TrackingGraph

    graph = nx.DiGraph()
    graph.add_nodes_from((100 * t + label, {"t": t, "x": label}) for t, label in lineage.index)
    graph.add_edges_from((100 * a[0] + a[1], 100 * b[0] + b[1]) for a, b in link_set(lineage))
    return TrackingGraph(graph, location_keys=("x",))


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(LINKED, LINKED)
def test_the_counts_agree_with_traccuracy(predicted, truth):
    from traccuracy.matchers import Matched
    from traccuracy.metrics import BasicMetrics, DivisionMetrics

    twins = [(100 * t + label,) * 2 for t, label in truth.index.intersection(predicted.index)]
    matched = Matched(
        tracking_graph(truth), tracking_graph(predicted), twins, {"name": "label", "matching type": "one-to-one"}
    )
    basic = BasicMetrics().compute(matched).results
    divisions = DivisionMetrics().compute(matched).results["Frame Buffer 0"]
    score = score_lineage(predicted, truth)
    assert score.nuclei == Counts(basic["True Positive Nodes"], basic["Total Pred Nodes"], basic["Total GT Nodes"])
    assert score.links == Counts(basic["True Positive Edges"], basic["Total Pred Edges"], basic["Total GT Edges"])
    names = "True Positive Divisions", "Total Predicted Divisions", "Total GT Divisions"
    assert score.divisions == Counts(*(divisions[name] for name in names))
    if score.links.right:
        assert score.links.f1 == pytest.approx(basic["Edge F1"])
    if score.divisions.right:
        assert score.divisions.f1 == pytest.approx(divisions["Division F1"])


@given(lineages())
def test_other_labels_at_the_same_places_are_a_perfect_score(truth):
    table = truth.nuclei
    renamed = table.assign(label=9 - table["label"], parent_label=9 - table["parent_label"], y_um=table["y_um"] + 3)
    assert score_lineage(Lineage(renamed), truth) == score_lineage(truth, truth, match="label")


def test_a_daughter_given_to_the_wrong_mother_spoils_both_lineages():
    comparison = LineageComparison(lineage_of(DIVIDING | {(2, 2): (1, 4)}), TRUTH)
    score = comparison.score()
    assert (score.links, score.divisions, score.complete_share) == (Counts(4, 5, 5), Counts(0, 1, 1), 0)
    errors = comparison.errors()[["kind", "label", "parent_label"]].to_numpy().tolist()
    assert errors == [["wrong_link", 2, 4], ["missed_link", 2, 1]]


def test_a_broken_track_spoils_one_lineage():
    assert score_lineage(lineage_of(DIVIDING | {(2, 4): None}), TRUTH).complete_share == 0.5


def test_links_that_the_truth_leaves_open_are_not_scored():
    truth = lineage_of(DIVIDING | {(2, 4): None}, **{PARENT_KNOWN: [True] * 6 + [False]})
    assert score_lineage(TRUTH, truth).links == Counts(4, 4, 4)


def test_polar_bodies_count_only_where_the_truth_has_them_as_cells():
    parents = DIVIDING | {(0, 9): None, (1, 9): (0, 9)}
    marked = lineage_of(parents, status=["ok"] * 7 + ["polar_body"] * 2)
    assert score_lineage(marked, TRUTH).links == score_lineage(TRUTH, marked).links == Counts(5, 5, 5)
    assert score_lineage(marked, lineage_of(parents)).links == Counts(6, 6, 6)
    assert score_lineage(lineage_of(parents), TRUTH).links == Counts(5, 6, 5)


def test_a_partial_truth():
    truth = lineage_of({(1, 4): None, (2, 4): (1, 4)})
    assert score_lineage(TRUTH, truth, partial_truth=True).links == Counts(1, 1, 1)


def test_ids_are_never_matched_as_labels():
    with pytest.raises(MorulaError, match="cannot be matched"):
        score_lineage(Lineage(TRUTH.nuclei.drop(columns=POSITION)), lineage_of(DIVIDING, **{SOURCE_ID: range(7)}))


def test_nothing_predicted():
    score = score_lineage(Lineage(TRUTH.nuclei[:0]), TRUTH)
    assert (score.links.f1, score.complete_share) == (0, 0)
    assert np.isnan(score.links.precision)
