from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from morula.stage import NEMATODE, Stages, decoding
from morula.stage.decoding import paper_rules, posteriors, stage_durations, transition_chances, viterbi
from morula.stage.features import moving_features, network_input
from morula.stage.outcomes import share_interval
from morula.stage.training.examples import Examples, held_out

seeds = st.integers(0, 2**16)


def sure(text):
    """A letter for each frame, in the order of the nematode's stages."""
    return np.eye(7, dtype=np.float32)[["upbcfhd".index(letter) for letter in text]]


def letters(labels):
    return "".join("upbcfhd"[label] for label in labels)


@given(seeds)
def test_decoding_finds_the_possible_course_with_the_fewest_expected_errors(seed):
    stages, random = Stages.in_order(["a", "b", "c", "dead"]), np.random.default_rng(seed)
    probabilities = random.dirichlet([0.3] * 4, 5)
    chances = transition_chances([np.sort(random.integers(-1, 4, 9))], stages)
    evidence = (probabilities + decoding.LEAST_PROBABILITY) ** decoding.FRAME_WEIGHT
    paths = np.array(list(product(range(4), repeat=5)))
    weights = evidence[range(5), paths].prod(axis=1) * chances[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    expected = np.array([np.bincount(column, weights) for column in paths.T]) / weights.sum()
    assert np.allclose(posteriors(probabilities, chances), expected)
    found = viterbi(expected, stages.possible)
    assert stages.possible[found[:-1], found[1:]].all()
    assert expected[range(5), found].sum() == pytest.approx(expected[range(5), paths[weights > 0]].sum(axis=1).max())


def decoded(seen, labelled):
    chances, durations = transition_chances([labelled], NEMATODE), stage_durations([labelled], NEMATODE)
    return letters(viterbi(posteriors(seen, chances, durations), NEMATODE.possible))


def test_doubtful_frames_go_to_the_longer_stage():
    seen = (sure("b" * 9 + "c" * 7 + "f" * 9) + sure("b" * 9 + "c" * 2 + "f" * 14)) / 2
    assert decoded(seen, sure("b" * 9 + "c" * 9 + "f" * 90).argmax(axis=1)).count("c") <= 4
    assert decoded(seen, sure("b" * 9 + "c" * 90 + "f" * 9).argmax(axis=1)).count("c") >= 6


def test_a_long_spell_of_false_death_is_undone_by_a_longer_life():
    assert decoded(sure("d" * 800 + "f" * 1200), sure("f" * 90 + "d").argmax(axis=1)) == "f" * 2000


def test_a_spell_of_false_hatching_traps_only_the_papers_rules():
    seen = sure("f" * 20 + "h" * 4 + "f" * 20)
    assert letters(paper_rules(seen, NEMATODE)) == "f" * 20 + "h" * 24
    assert decoded(seen, seen.argmax(axis=1)[:20]) == "f" * 44


def test_the_papers_rules():
    assert letters(paper_rules(sure("ppppfpppp" + "ddddd" + "f" * 8), NEMATODE)) == "p" * 9 + "f" * 13
    assert letters(paper_rules(sure("ffff" + "dddd" + "ffff" + "d" * 8), NEMATODE)) == "f" * 4 + "d" * 16


@given(st.integers(5, 12), seeds)
def test_features_are_of_five_frames_around_each_whatever_the_lamp(count, seed):
    frames = np.random.default_rng(seed).normal(size=(count, 32, 32)).astype(np.float32)
    features = np.array(list(moving_features(frames, 32)))
    assert len(features) == count
    assert np.allclose(features, list(moving_features(50 * frames + np.arange(count)[:, None, None], 32)), atol=1e-4)
    frames[-1, 16, 16] += 100
    changed = np.array(list(moving_features(frames, 32)))[:, 1, 16, 16] > 10
    assert changed.tolist() == [t >= count - 3 or count == 5 for t in range(count)]


def test_a_blank_movie_has_finite_features():
    assert np.isfinite(network_input(np.array(list(moving_features(np.zeros((6, 9, 9)), 64))))).all()


@given(st.integers(1, 60), st.floats(0, 1))
def test_one_wells_interval_is_wilsons(total, share):
    count = round(share * total)
    expected = binomtest(count, total).proportion_ci(method="wilson")
    assert share_interval(np.array([count]), np.array([total])) == pytest.approx(tuple(expected), abs=1e-6)


def test_wells_that_differ_widen_the_interval():
    alike, unlike = (np.ptp(share_interval(np.array(counts), np.full(4, 20))) for counts in ([10] * 4, [0, 20, 1, 19]))
    assert unlike > 2 * alike


@given(st.lists(st.lists(st.integers(0, 6), min_size=1, max_size=4), min_size=1, max_size=30), seeds)
def test_holding_out_leaves_every_stage_to_learn_from(embryos, seed):
    held = held_out([np.array(each) for each in embryos], 0.5, seed)
    left = {stage for number, each in enumerate(embryos) if number not in held for stage in each}
    assert left == {stage for each in embryos for stage in each}
    assert len(held) <= len(embryos) / 2


def test_batches_are_balanced_and_repeatable():
    labels = np.array([0] * 99 + [1])
    examples = Examples(np.ones((100, 2, 8, 8), np.float16), labels, np.ones(100), 0)
    assert np.mean([examples.batch(step)[1] for step in range(10)]) == pytest.approx(0.5, abs=0.1)
    assert np.array_equal(examples.batch(3)[0], examples.batch(3)[0])
