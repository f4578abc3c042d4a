"""Each cost against the formula of its docstring, worked out by other means on an embryo whose lineage is known."""

import copy

import numpy as np
import pytest
from scipy import integrate, stats

from morula.track.costs import appearance_change, cell_cycle, false_nuclei, metaphase_plate, mitosis, rates
from morula.track.costs.densities import Scatter, student_cost
from morula.track.costs.model import CostModel
from morula.track.estimate import Estimate
from morula.track.links import Links
from morula.track.nodes import NONE, Nodes, in_order
from tests import embryos


def fitted(nuclei):
    nodes = Nodes(in_order(nuclei))
    parent = np.array([nodes.row_of.get(embryos.links(nuclei).get(key), NONE) for key in nodes.keys])
    links = Links(parent, np.zeros(nodes.size, bool))
    return CostModel(nodes, np.tile(np.eye(4), (nodes.frames, 1, 1)), Estimate.of(links)), nodes


@pytest.fixture(scope="module")
def steady():
    return fitted(embryos.steady())


def rows(nodes, *nuclei):
    return [np.array([nodes.row_of[nucleus]]) for nucleus in nuclei]


def t_cost(x, middle, spread, freedom=4):
    return -stats.t.logpdf(x, freedom, middle, spread)


def test_the_student_cost_is_the_negative_log_density():
    x = np.array([[0.0, 0, 0], [1, -2, 3]])
    assert student_cost((x**2).sum(1), 2.0, 3) == pytest.approx(
        -stats.multivariate_t(shape=4 * np.eye(3), df=4).logpdf(x)
    )


def test_the_densities_of_a_direction_and_of_a_piece_sum_to_one():
    axes = stats.uniform_direction(3, seed=0).rvs(50_000)
    first = np.zeros(len(axes), int)
    assert np.exp(-Scatter(np.diag([1.0, 2, 5])[None]).direction_cost(first, axes)).mean() == pytest.approx(1, abs=0.02)
    plate = metaphase_plate.MetaphasePlate(np.diag([1.0, 9, 9])[None], first[:0], axes[:0])
    assert np.exp(-plate.cost(first, axes)).mean() == pytest.approx(1, abs=0.02)
    assert np.diff(plate.cost(first[:2], np.eye(3)[:2])) > 2
    volume = integrate.quad(lambda r: 4 * np.pi * r**2 * np.exp(-(r**4)), 0, 5)[0]
    assert volume == pytest.approx(false_nuclei.TOUCHING_VOLUME, abs=0.001)


def test_the_rates_of_a_movie_in_which_nothing_happens(steady):
    model, nodes = steady

    def rate(name):
        usual = rates.PRIOR_NUCLEI * rates.PRIOR_RATES[name] / (nodes.size + rates.PRIOR_NUCLEI)
        return (12 * usual / 2 + rates.BURST_NUCLEI * usual) / (12 + rates.BURST_NUCLEI)

    early, later, late, last = rows(nodes, (3, 1), (6, 1), (10, 1), (11, 1))
    assert model._rates.gap_cost(early, later) == pytest.approx(-np.log(rate("miss") * rates.MISSED_AGAIN))
    assert model.exit(late) == pytest.approx(-np.log(rate("exit") + rate("miss")))
    assert model.exit(last) == pytest.approx(-np.log(rate("exit") + 1))
    unseen = rate("miss") * rates.MISSED_AGAIN**2
    room = rates.ROOM * nodes.spacing[early] ** 3
    assert model._rates.entry_cost(early) == pytest.approx(np.log(room / (rate("entry") + unseen)))
    anywhere = rate("false") / (false_nuclei.ROOM * nodes.spacing[early] ** 3)
    looks = t_cost(nodes.log_volume[early] - nodes.usual(nodes.log_volume)[early], *appearance_change.VOLUME.false)
    assert model.false(early) == pytest.approx(-np.log(anywhere) + looks, abs=0.05)


def test_a_change_of_volume_is_usual_or_sudden(steady):
    (volume,), change = steady[0]._appearances, np.array([0.0, -0.4, 0.3])
    sudden = sum(np.exp(-t_cost(sign * change, *appearance_change.VOLUME.condensing)) for sign in (1, -1)) / 2
    usual = np.exp(-t_cost(change, 0, volume._change * 3**appearance_change.WIDENING))
    expected = -np.log((1 - appearance_change.SUDDEN) * usual + appearance_change.SUDDEN * sudden)
    assert volume.link(change, np.full(3, 3.0)) == pytest.approx(expected)


@pytest.mark.parametrize("prior", [appearance_change.VOLUME, appearance_change.BRIGHTNESS])
def test_a_cell_that_enters_looks_ordinary_or_false_and_is_weighted_once(steady, prior):
    (looks,) = map(copy.copy, steady[0]._appearances)
    looks.prior, looks.relative = prior, np.array([0.0, -0.5, -1.5])
    ordinary, odd = (np.exp(-t_cost(looks.relative, *bell)) for bell in (looks._population, prior.false))
    assert looks.entry(np.arange(3)) == pytest.approx(-prior.weight * np.log(0.82 * ordinary + 0.18 * odd), abs=0.02)


def test_a_division_before_any_was_seen_costs_what_the_priors_say(steady):
    model, nodes = steady
    (mother,), axis, apart = rows(nodes, (0, 1)), np.array([[0.0, 0, 1]]), np.array([25.0])
    usual = np.median(nodes.spacing)
    unit = usual * (nodes.spacing[mother] / usual) ** mitosis.SHRINKING
    expected = mitosis.SEPARATION * unit
    shell = t_cost(apart, expected, mitosis.SEPARATION_SPREAD * expected, 8) + np.log(2 * np.pi * apart**2)
    scatter = model.motion.scatter.matrices[0] + (mitosis.OFF_CENTRE * unit) ** 2 * np.eye(3)
    stretch, middle = np.diag([1, 1, mitosis.ALONG_SPINDLE]), np.array([[1.0, -2, 3]])
    off_centre = -stats.multivariate_t(shape=stretch @ scatter @ stretch, df=4).logpdf(middle)
    assert model._mitosis.cost(mother, axis, apart, middle) == pytest.approx(shell + off_centre)


def test_a_cell_that_was_just_born_hardly_divides():
    model, nodes = fitted(embryos.dividing(embryos.steady(), 6, 3))
    newborn = model.cycle.division(*rows(nodes, (6, 3), (7, 3), (7, 1)))
    assert newborn == pytest.approx(-np.log(0.05 + 0.95 * cell_cycle.RAREST), abs=0.02)
    assert model.cycle.division(*rows(nodes, (6, 2), (7, 2), (7, 1))) == 0


def test_a_link_across_a_pause_pays_for_not_dividing():
    nuclei = embryos.two_divisions_at_once()
    for column in "t", "true_t":
        nuclei[column] += 20 * (nuclei[column] >= 6)
    model, nodes = fitted(nuclei)
    before, earlier = rows(nodes, (5, 1), (4, 1))
    assert model._pause.link(np.r_[before, earlier]) == pytest.approx([-np.log(1 - 2 / 12), 0])
