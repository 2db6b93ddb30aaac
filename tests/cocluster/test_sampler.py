"""The sampler of Σ and q against quadrature."""

import numpy as np
import pytest
from cocluster import heard
from scipy.special import softmax

import bioclust as bc
from bioclust.engine.cocluster.courses import Courses, Priors, Pulse
from bioclust.engine.cocluster.mixture import Coupling
from bioclust.engine.cocluster.posterior import State
from bioclust.engine.cocluster.sampler import Sampler, _Target, flat

SHAPE, SCALE, DF = 2.0, 0.2, 5


def simulated(n_experiments, missing):
    adata = bc.datasets.simulate_timecourses(
        12, 6, n_experiments=n_experiments, times=(0, 1, 3), signal=1, missing=missing, rng=1
    )
    times, experiments = adata.obs["time"].to_numpy(), adata.obs["experiment"].cat.codes.to_numpy(int)
    courses = Courses.of(adata.X.T, times, experiments, Priors(SHAPE, SCALE, DF, 1.0, False), Pulse())
    coupling, labels = Coupling(np.eye(n_experiments), 0.5), adata.var["true_cluster"].cat.codes.to_numpy(int)
    return State(courses, coupling, labels), heard.Model(
        adata.X.T, times, experiments, *coupling, SHAPE, SCALE
    )


def quadrature(model, labels):
    """The posterior means and deviations of Σ's entries and q, on a grid of log variances and correlation."""
    logs, middles = np.linspace(-3.5, 3, 20), (np.arange(24) + 0.5) / 24
    a, b, rho = (each.ravel() for each in np.meshgrid(np.exp(logs), np.exp(logs), 2 * middles - 1))
    sigmas = np.array([[a, rho * np.sqrt(a * b)], [rho * np.sqrt(a * b), b]]).transpose(2, 0, 1)
    inverse_wishart = -(DF + 3) / 2 * np.linalg.slogdet(sigmas)[1] - np.linalg.inv(sigmas).trace(0, 1, 2) / 2
    density = (inverse_wishart + 1.5 * np.log(a * b))[:, None]
    for genes in heard.members(labels):
        x, y = model.stacked(genes)
        terms = []
        for sigma in (sigmas, sigmas * np.eye(2)):
            prior = np.kron(sigma, np.eye(3))
            precision = x.T @ x + np.linalg.inv(prior)
            residual = y @ y - np.linalg.solve(precision, x.T @ y) @ (x.T @ y)
            log_det = np.linalg.slogdet(precision @ prior)[1]
            terms.append(-log_det / 2 - (SHAPE + len(y) / 2) * np.log(SCALE + residual / 2))
        density = density + np.logaddexp(
            terms[0][:, None] + np.log(middles), terms[1][:, None] + np.log1p(-middles)
        )
    weights = softmax(density)
    means, squares = (
        np.append(weights.sum(axis=1) @ sigmas.reshape(-1, 4) ** power, weights.sum(axis=0) @ middles**power)
        for power in (1, 2)
    )
    return means, np.sqrt(squares - means**2)


@pytest.mark.parametrize("missing", [0, 0.25])
def test_sigma_and_q_match_quadrature(missing):
    state, model = simulated(2, missing)
    means, deviations = quadrature(model, state.labels)
    estimate = Sampler(state.courses, np.random.default_rng(0)).estimate(state, 8000, stop_early=False)
    assert estimate.steps == 8000
    assert np.abs((flat(estimate.coupling) - means) / deviations).max() < 0.15
    np.testing.assert_allclose(estimate.deviations, deviations, rtol=0.2)


def test_gradient_matches_differences():
    state, _ = simulated(3, 0)
    target = _Target(state, state.courses.values)
    position = np.random.default_rng(0).normal(size=7)
    slopes = [
        (target(position + h).log_density - target(position - h).log_density) / 2e-5 for h in 1e-5 * np.eye(7)
    ]
    np.testing.assert_allclose(target(position).gradient, slopes, atol=1e-5)


def test_stops_early_when_the_error_is_small():
    state, _ = simulated(2, 0)
    assert Sampler(state.courses, np.random.default_rng(0)).estimate(state, 10_000).steps < 2000
