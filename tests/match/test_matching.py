import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from morula.lineage import POSITION
from morula.match.clouds import NOBODY
from morula.match.matching import Matching, match_nuclei
from morula.match.registration import LEAST_LEAD, fit_clouds, which_is_which, why_unfit
from tests.match.fixation import Fixation
from tests.match.stained import last_nuclei

STILL = Fixation(jitter_um=0.5, lost=0, added=0)


def cloud(seed=1):
    return last_nuclei(seed)[POSITION].to_numpy()


def fixed(fixation, seed=1):
    return fixation.apply(cloud(seed), np.random.default_rng(seed))


@pytest.mark.parametrize(
    ("fixation", "least"),
    [
        (Fixation(), 0.95),
        (Fixation(mirrored=True), 0.95),
        (Fixation(squash=0.3, jitter_um=1), 0.95),
        (Fixation(collapse=0.5, jitter_um=1), 0.95),
        (Fixation(unseen=0.2), 0.9),
    ],
)
def test_nuclei_are_found_again(fixation, least):
    points, truth = fixed(fixation)
    fit = fit_clouds(cloud(), points)
    matching = match_nuclei(fit)
    assert fit.is_same_embryo and matching.mirrored == fixation.mirrored
    assert (matching.owner == truth).mean() >= least


def test_both_daughters_of_a_later_division_go_to_their_mother():
    points, truth = fixed(Fixation(divided=0.1, jitter_um=1, lost=0, added=0))
    daughters = np.bincount(truth)[truth] == 2
    assert (match_nuclei(fit_clouds(cloud(), points)).owner == truth)[daughters].mean() >= 0.9


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_another_embryo_is_refused(seed):
    assert not fit_clouds(cloud(), fixed(Fixation(), seed)[0]).is_same_embryo


def test_the_edge_of_a_second_embryo_does_no_harm():
    points, truth = fixed(Fixation())
    neighbour = cloud(2)[cloud(2)[:, 2] < -20] + (0, 0, 150)
    owner = match_nuclei(fit_clouds(cloud(), np.vstack([points, neighbour]))).owner
    assert (owner == np.r_[truth, np.full(len(neighbour), NOBODY)]).mean() >= 0.95


def test_two_nuclei_that_cannot_be_told_apart_share_their_probability():
    points, truth = fixed(STILL)
    twin = np.vstack([cloud(), cloud()[truth[0]] + 0.01])
    shares = match_nuclei(fit_clouds(twin, points)).shares[0]
    assert shares[[truth[0], len(twin) - 1]] == pytest.approx([0.5, 0.5], abs=0.12)


def test_the_probabilities_add_up_to_the_matches_that_are_right():
    expected = wrong = 0
    for seed in range(1, 5):
        points, truth = fixed(Fixation(jitter_um=3), seed)
        matching = match_nuclei(fit_clouds(cloud(seed), points))
        expected, wrong = expected + (1 - matching.probability).sum(), wrong + (matching.owner != truth).sum()
    assert expected > 5 and abs(wrong - expected) < 3 * np.sqrt(2 * expected)


def test_a_pin_holds_and_takes_its_cell_from_the_others():
    points, truth = fixed(STILL)
    far = int(np.linalg.norm(points - points[0], axis=1).argmax())
    other = next(row for row in range(1, 3) if row != far)
    matching = match_nuclei(fit_clouds(cloud(), points), {0: int(truth[far]), other: NOBODY})
    assert (matching.owner[[0, other]] == [truth[far], NOBODY]).all() and (matching.probability[[0, other]] == 1).all()
    assert matching.owner[far] != truth[far]
    assert (matching.owner == truth).sum() == len(truth) - 3


@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.floats(0.01, 100), st.floats(-1e4, 1e4))
def test_the_pose_and_unit_of_the_stack_do_not_matter(seed, scale, shift):
    points, truth = fixed(STILL)
    moved = Rotation.random(rng=seed).apply(points) * scale + shift
    fit = fit_clouds(cloud(), moved)
    assert fit.is_same_embryo and (truth[fit.alignments.partner[0]] == np.arange(len(truth))).all()


def test_flat_and_degenerate_clouds_are_refused_without_a_fault():
    assert not fit_clouds(cloud(), cloud(2) * (0, 1, 1)).is_same_embryo
    assert not fit_clouds(cloud(), np.outer(np.arange(30.0), (1, 2, 3))).is_same_embryo
    assert "needs 12 to 600" in why_unfit(cloud()[:8])
    assert "twice" in why_unfit(np.vstack([cloud(), cloud()]))


def test_each_stack_goes_to_one_movie_at_most():
    assert which_is_which(np.array([[3, 2, 0.1], [4, 0, 0.2], [0.3, 0, 0.9]]) * LEAST_LEAD) == {0: 1, 1: 0}


def test_a_doubt_between_two_alike_stains_takes_nothing_from_the_class():
    shares = np.array([[0.5, 0.5, 0, 0], [0.5, 0.5, 0, 0], [0, 0, 0.2, 0.8]])
    matching = Matching(shares, np.zeros((3, 3)), 50, False)
    assert matching.chances(np.array([1, 1, 1.0])) == pytest.approx([1, 1, 0.6])
    assert matching.chances(np.array([1, 0, np.nan])) == pytest.approx([0.5, 0.5, 0.5])
    assert np.isnan(matching.values(np.array([1.0, 2, 3]))[2])
