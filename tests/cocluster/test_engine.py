"""The engine against the paper's formulas."""

from concurrent.futures import CancelledError
from dataclasses import replace

import numpy as np
import pytest
from cocluster import heard
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bioclust.engine.cocluster import agglomerate, bounds
from bioclust.engine.cocluster.courses import Courses, Priors, Pulse
from bioclust.engine.cocluster.mixture import Coupling, singletons, tabulate
from bioclust.engine.cocluster.partition import by_size, cut
from bioclust.engine.cocluster.posterior import State
from bioclust.engine.cocluster.relocate import Mover
from bioclust.engine.cocluster.search import Search, search
from bioclust.engine.cocluster.selection import held_out_score
from bioclust.engine.cocluster.tree import best_cut, greedy_tree, log_posteriors, tree_through
from bioclust.engine.splines import curve_covariance, design_matrix

# Unequal grids, and unequal numbers of replicates.
TIMES = np.array([0, 0, 2, 5, 9, 9, 9, 0, 3, 3, 9.0])
EXPERIMENTS = np.array([0] * 7 + [1] * 4)
COUPLING = Coupling(np.array([[0.8, 0.5], [0.5, 0.6]]), 0.7)
PRIORS = Priors(noise_shape=1.5, noise_scale=0.7, wishart_df=None, wishart_scale=0.1, raw_time=False)
seeds = st.integers(0, 2**32 - 1)


def case(seed, genes=8, clusters=3, missing=0.0, signal=2.0):
    """A state at the true labels, and the naive model of the same data."""
    rng = np.random.default_rng(seed)
    labels = by_size(rng.integers(clusters, size=genes))
    design = heard.design(TIMES, EXPERIMENTS)
    values = (signal * rng.normal(size=(clusters, design.shape[1])) @ design.T)[labels]
    values += rng.normal(size=values.shape) * rng.uniform(0.5, 2, clusters)[labels, None]
    values[:, 1:][rng.random((genes, len(TIMES) - 1)) < missing] = np.nan
    if missing:
        values[0, EXPERIMENTS == 1] = np.nan
    courses = Courses.of(values, TIMES, EXPERIMENTS, PRIORS, Pulse())
    coupling = Coupling(COUPLING.sigma * signal**2, COUPLING.q)
    return State(courses, coupling, labels), heard.Model(values, TIMES, EXPERIMENTS, *coupling, 1.5, 0.7)


def test_design_is_the_papers():
    hours = np.array([1.0, 4, 8])
    assert design_matrix(hours, np.zeros(3, int), raw_time=True).tolist() == [[1, 0, 0], [1, 3, 0], [1, 7, 4]]
    design = design_matrix(60 * TIMES + 7, EXPERIMENTS)
    np.testing.assert_allclose(design, heard.design(TIMES, EXPERIMENTS))
    dense = design @ np.kron(COUPLING.sigma, np.eye(5)) @ design.T
    np.testing.assert_allclose(curve_covariance(design, COUPLING.sigma), dense)


@given(seeds, st.sampled_from([0, 0.3]))
def test_marginal_likelihood_is_a_multivariate_t(seed, missing):
    state, model = case(seed, missing=missing)
    clusters = heard.members(state.labels)
    assert state.log_likelihood == pytest.approx(sum(map(model.log_marginal, clusters)))
    correlated = [np.exp(model.terms(genes)[0] - model.log_marginal(genes)) for genes in clusters]
    np.testing.assert_allclose(state.posterior.weights[0], correlated, atol=1e-8)


def test_log_posterior_follows_eq_17():
    state, model = case(0)
    other = replace(state, coupling=Coupling(np.eye(2), 0.2), labels=np.arange(8))
    naive = heard.Model(model.values, TIMES, EXPERIMENTS, *other.coupling, 1.5, 0.7)
    prior = stats.invwishart(3, 0.1 * np.eye(2))
    expected = model.log_joint(heard.members(state.labels)) + prior.logpdf(state.coupling.sigma)
    expected -= naive.log_joint(heard.members(other.labels)) + prior.logpdf(np.eye(2))
    assert state.log_posterior - other.log_posterior == pytest.approx(expected)


@pytest.mark.parametrize(("seed", "signal"), [(0, 0.2), (1, 1), (2, 30)])
def test_merge_order_is_that_of_steps_1_to_8(seed, signal):
    state, model = case(seed, genes=16, clusters=4, signal=signal)
    made, path = heard.agglomerate(16, model.log_marginal)
    tree = greedy_tree(state)
    assert heard.merged(tree.merges) == made
    ours = log_posteriors(state, tree, 16)[::-1]
    np.testing.assert_allclose(ours - ours[0], path - path[0], atol=1e-6)
    assert best_cut(state, tree).labels.max() + 1 == 16 - path.argmax()


@pytest.mark.parametrize("signal", [0.1, 1, 3000])
def test_bounds_change_no_merge(signal):
    """Enough genes for several blocks and for closing up the row, against scoring every pair exactly."""
    count = bounds.BLOCK + 90
    state, _ = case(3, genes=count, clusters=12, signal=signal)
    mixture = tabulate(state.courses, state.coupling)
    sizes, squares, sums = singletons(mixture, *state.expected())

    def evidence(sizes, squares, sums):
        shrink = mixture.eigenvalues / (1 + sizes[:, None, None] * mixture.eigenvalues)
        residuals = squares[:, None] - (shrink * sums**2).sum(axis=2)
        fits = (mixture.shape + sizes[:, None] * len(TIMES) / 2) * np.log(mixture.scale + residuals / 2)
        return np.logaddexp(*(mixture.constants[:, sizes] - fits.T))

    def rescore(k):
        others = np.flatnonzero(alive & (np.arange(count) != k))
        joint = evidence(sizes[others] + sizes[k], squares[others] + squares[k], sums[others] + sums[k])
        gains[k, others] = gains[others, k] = joint - own[others] - own[k]

    own, gains, alive = evidence(sizes, squares, sums), np.full((count, count), -np.inf), np.ones(count, bool)
    for k in range(count):
        rescore(k)
    slots = list(range(count))
    tree = greedy_tree(state)
    for (a, b), gain in zip(tree.merges, tree.gains, strict=True):
        a, b = slots[a], slots[b]
        assert gains[a, b] == pytest.approx(gains.max(), abs=1e-3)
        assert gain == pytest.approx(gains[a, b], abs=1e-2)
        for part in (sizes, squares, sums):
            part[a] += part[b]
        alive[b], gains[b], gains[:, b] = False, -np.inf, -np.inf
        own[a] = evidence(sizes[[a]], squares[[a]], sums[[a]])[0]
        rescore(a)
        slots.append(a)


@given(seeds, st.sampled_from([0, 0.3]))
def test_rebuilt_tree_passes_through_the_partition(seed, missing):
    state, model = case(seed, missing=missing)
    state = replace(state, labels=by_size(np.random.default_rng(seed).integers(4, size=8)))
    tree = tree_through(state)
    assert cut(tree.merges, state.labels.max() + 1).tolist() == state.labels.tolist()
    path = log_posteriors(state, tree, 8)
    first, other = (model.log_joint(heard.members(cut(tree.merges, count))) for count in (1, 1 + seed % 8))
    assert path[seed % 8] - path[0] == pytest.approx(other - first, abs=1e-6)
    np.testing.assert_allclose(
        log_posteriors(state, tree, 5) - log_posteriors(state, tree, 5)[0], path[:5] - path[0]
    )


def choices(model, labels, gene):
    """The log posterior with a gene in each cluster, then alone, and its present place among those."""
    places = np.unique(np.r_[np.delete(labels, gene), labels.max() + 1])
    scores = [
        model.log_joint(heard.members(np.where(np.arange(len(labels)) == gene, k, labels))) for k in places
    ]
    return np.array(scores), np.searchsorted(places, labels[gene]) if labels[gene] in places else -1


@pytest.mark.parametrize("seed", range(3))
def test_probabilities_are_conditional_posteriors(seed):
    state, model = case(seed, signal=0.3)
    state = replace(state, labels=np.array([0, 0, 0, 0, 1, 1, 1, 2]))
    for gene, probability in enumerate(Mover(state, 10).probabilities()):
        scores, own = choices(model, state.labels, gene)
        assert probability == pytest.approx(np.exp(scores[own] - np.logaddexp.reduce(scores)))


def test_a_gene_is_judged_on_its_observed_cells():
    state, model = case(1, signal=0.3)
    model.values[2, [1, 3, 7, 8, 9, 10]] = np.nan
    courses = Courses.of(model.values, TIMES, EXPERIMENTS, PRIORS, Pulse())
    scores, own = choices(model, state.labels, 2)
    found = Mover(replace(state, courses=courses), 10).probabilities()[2]
    assert 0.01 < found < 0.99
    assert found == pytest.approx(np.exp(scores[own] - np.logaddexp.reduce(scores)))


def test_climbing_ends_where_no_move_helps():
    state, model = case(4, genes=12, signal=0.7)
    climbed = replace(state, labels=np.arange(12) % 4)
    for _ in range(4):  # a new cluster is offered to other genes only by the next mover
        climbed = Mover(climbed, 10).climb(20)
    for gene in range(12):
        scores, own = choices(model, climbed.labels, gene)
        assert scores[own] == pytest.approx(scores.max())


def test_curves_bands_and_draws_follow_eq_8():
    state, model = case(5, missing=0.3)
    posterior, unit, points = state.posterior, state.courses.unit, state.courses.points
    rng = np.random.default_rng(0)
    draws = np.array([posterior.draw(rng)[0] for _ in range(2000)])[:, :, points] * unit
    for k, genes in enumerate(heard.members(state.labels)):
        weights = np.exp(model.terms(genes) - model.log_marginal(genes))
        parts = []
        for mean, covariance, shape, scale in (model.regression(genes, v) for v in range(2)):
            spread = np.sqrt(np.diag(model.design @ covariance @ model.design.T) * scale / shape)
            parts.append(stats.t(2 * shape, model.design @ mean, spread))
        means, half = posterior.means[k, points] * unit, posterior.half_widths()[k, points] * unit
        np.testing.assert_allclose(means, weights @ [part.mean() for part in parts])
        covered = weights @ [part.cdf(means + half) - part.cdf(means - half) for part in parts]
        np.testing.assert_allclose(covered, 0.95, atol=0.005)
        np.testing.assert_allclose((np.abs(draws[:, k] - means) < half).mean(axis=0), 0.95, atol=0.02)


@pytest.mark.parametrize("missing", [0, 0.2])
def test_held_out_score_is_a_ratio_of_marginal_likelihoods(missing):
    state, model = case(6, genes=10, missing=missing)
    held_out, settings = np.isin(TIMES, (2, 3)), Search("refined", rounds=1, steps=200)
    training = state.courses.subset(np.ones(10, bool), ~held_out)
    found = search(training, settings, np.random.default_rng(1)).state
    whole, part = (
        heard.Model(values, TIMES, EXPERIMENTS, *found.coupling, 1.5, 0.7)
        for values in (model.values, np.where(held_out, np.nan, model.values))
    )
    expected = whole.log_joint(heard.members(found.labels)) - part.log_joint(heard.members(found.labels))
    assert held_out_score(state.courses, held_out, settings, 1) == pytest.approx(expected)


def test_a_stopped_pulse_ends_the_work():
    state, _ = case(0)
    mixture = tabulate(state.courses, state.coupling)
    state.courses.pulse.stopped = True
    with pytest.raises(CancelledError):
        agglomerate.agglomerate(mixture, singletons(mixture, *state.expected()), state.courses.pulse)
