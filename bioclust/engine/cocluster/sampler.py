"""Metropolis-Hastings on Σ and q given a partition: the E-step.

The chain moves on q's logit and on the square root W of Σ, whose row e is exp(s) (z, 1) / |(z, 1)|, so
that variances and correlations have their own coordinates. Proposals drift along the gradient (Langevin),
which takes far fewer steps than a plain random walk.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from bioclust.engine.arrays import Floats
from bioclust.engine.cocluster.courses import Courses
from bioclust.engine.cocluster.mixture import Coupling, marginal_terms
from bioclust.engine.cocluster.partition import totals
from bioclust.engine.cocluster.posterior import State
from bioclust.engine.curves import spectrum

_BATCH = 25  # steps between draws of the missing cells, and between looks at the error
_ACCEPTANCE = 0.57


class Estimate(NamedTuple):
    """The posterior mean; the posterior deviations of Σ's entries and then q; and the steps taken."""

    coupling: Coupling
    deviations: Floats
    steps: int


class _Point(NamedTuple):
    position: Floats
    log_density: float
    gradient: Floats
    parameters: Floats


def flat(coupling: Coupling) -> Floats:
    """Σ's entries, and then q."""
    return np.append(coupling.sigma, coupling.q)


def negligible(coupling: Coupling) -> Floats:
    """Changes in `flat` too small to matter: 2% of each range, and more for correlations that few follow."""
    deviations = np.sqrt(np.diag(coupling.sigma))
    followed = np.where(np.eye(len(deviations)), 1, coupling.q)
    return 0.02 * np.append(np.outer(deviations, deviations) / followed, 1)


def _coupling(parameters: Floats) -> Coupling:
    count = round(np.sqrt(len(parameters) - 1))
    # With one experiment the components are the same, and q is idle.
    return Coupling(parameters[:-1].reshape(count, count), float(parameters[-1]) if count > 1 else 0.5)


class _Target:
    """Eq. 17 as a density of the chain's coordinates, for complete profiles."""

    def __init__(self, state: State, profiles: Floats) -> None:
        courses = self.courses = state.courses
        count = courses.n_experiments
        self.sizes = np.bincount(state.labels).astype(float)
        self.cells = self.sizes * profiles.shape[1]
        self.squares = np.bincount(state.labels, (profiles**2).sum(axis=1))
        self.sums = totals(profiles, state.labels) @ courses.frame[:, : len(courses.times)]
        self.members = np.eye(count)[courses.experiments]
        self.grams = Coupling(np.ones((count, count)), 0.5).covariances(courses.framed_design)
        self.lower = np.tril_indices(count)
        self.diagonal = np.diag_indices(count)

    def _likelihood(self, sigma: Floats, log_weights: Floats) -> tuple[float, Floats, float]:
        """Eq. 14's log, its gradient in Σ, and the expected number of correlated clusters."""
        courses = self.courses
        eigenvalues, bases = spectrum(self.grams * (self.members @ sigma @ self.members.T))
        growth = 1 + self.sizes[:, None] * eigenvalues[:, None, :]
        rotated = self.sums @ bases
        shrunk = rotated / growth
        residuals = np.maximum(self.squares - ((shrunk * rotated) @ eigenvalues[:, :, None])[..., 0], 0)
        terms = marginal_terms(courses, self.cells, np.log(growth).sum(axis=2), residuals).sum(axis=0)
        terms += log_weights[:, None]
        marginals = np.logaddexp(terms[0], terms[1])
        weights = np.exp(terms - marginals)
        precisions = weights * (courses.shape + self.cells / 2) / (courses.scale + residuals / 2)
        slopes = bases @ ((shrunk * precisions[:, :, None]).swapaxes(1, 2) @ shrunk)
        slopes -= bases * ((weights * self.sizes)[:, None, :] @ (1 / growth))
        slope = (slopes @ bases.swapaxes(1, 2) * self.grams).sum(axis=0) / 2
        return marginals.sum(), self.members.T @ slope @ self.members, weights[0].sum()

    def __call__(self, position: Floats) -> _Point:
        courses, diagonal = self.courses, self.diagonal
        rows = np.zeros((len(diagonal[0]),) * 2)
        rows[self.lower] = position[:-1]
        deviations = np.exp(rows[diagonal])
        rows[diagonal] = 1
        squares = (rows * rows).sum(axis=1)
        pivots = deviations / np.sqrt(squares)
        root = rows * pivots[:, None]
        sigma, q = root @ root.T, expit(position[-1])
        log_weights = log_expit([position[-1], -position[-1]])
        log_density, slope, correlated = self._likelihood(sigma, log_weights)

        # The priors, with the Jacobian of these coordinates, are Π W_ee^-df exp(-scale |W⁻¹|² / 2) q (1 - q).
        inverse = np.linalg.inv(root)
        log_density += log_weights.sum() - courses.wishart_df * np.log(pivots).sum()
        log_density -= courses.wishart_scale * (inverse * inverse).sum() / 2
        by_root = 2 * slope @ root + courses.wishart_scale * inverse.T @ inverse @ inverse.T
        by_root[diagonal] -= courses.wishart_df / pivots
        by_scale = (by_root * root).sum(axis=1)
        by_rows = by_root * pivots[:, None] - rows * (by_scale / squares)[:, None]
        by_rows[diagonal] = by_scale
        gradient = np.append(by_rows[self.lower], correlated + 1 - (len(self.sizes) + 2) * q)
        return _Point(position, log_density, gradient, np.append(sigma, q))


class Sampler:
    """A chain that starts at Σ = I and q = ½, and keeps its place and tuning from round to round."""

    def __init__(self, courses: Courses, rng: np.random.Generator) -> None:
        count = courses.n_experiments
        self._rng = rng
        self._position = np.zeros(count * (count + 1) // 2 + 1)
        self._scales = np.append(np.full(len(self._position) - 1, 0.05), 0.3)
        self._step = 1.0
        self._coupling = Coupling(np.eye(count), 0.5)

    def _drifted(self, point: _Point, scales: Floats) -> Floats:
        # Far from the mode the full drift would overshoot, and every proposal be refused.
        return point.position + scales * np.clip(scales * point.gradient / 2, -2, 2)

    def _batch(self, state: State, steps: int, tune: bool) -> list[_Point]:
        target = _Target(state, replace(state, coupling=self._coupling).drawn(self._rng))
        points = [target(self._position)]
        for _ in range(steps):
            state.courses.pulse()
            point, scales = points[-1], self._step * self._scales
            noise = self._rng.standard_normal(len(scales))
            proposal = target(self._drifted(point, scales) + scales * noise)
            back = (point.position - self._drifted(proposal, scales)) / scales
            log_ratio = proposal.log_density - point.log_density + (noise @ noise - back @ back) / 2
            accepted = bool(-self._rng.exponential() < log_ratio)
            points.append(proposal if accepted else point)
            if tune:
                self._step = min(self._step * np.exp(0.2 * (accepted - _ACCEPTANCE)), 3.0)
        self._position, self._coupling = points[-1].position, _coupling(points[-1].parameters)
        return points

    def _warm_up(self, state: State, most: int) -> int:
        """Tune the proposals until the chain has stopped climbing, and return the steps taken."""
        steps = 0
        while steps + _BATCH <= most:
            points = self._batch(state, _BATCH, tune=True)
            steps += _BATCH
            # For a Gaussian, the spread of the positions over that of the gradients is the variance.
            moves, slopes = np.std([(point.position, point.gradient) for point in points], axis=0)
            before = self._scales
            if slopes.min() > 1e-9:
                self._scales = np.clip(np.sqrt(moves / slopes), before / 3, np.minimum(3 * before, 1.5))
            climbing = points[-1].log_density - points[0].log_density > len(before) / 2 + 3
            if not climbing and np.abs(np.log(self._scales / before)).max() < 0.7:
                break
        return steps

    def estimate(self, state: State, most: int, stop_early: bool = True) -> Estimate:
        """Take ``most`` steps, or only so many that the means' Monte Carlo error is small."""
        steps = self._warm_up(state, most // 4)
        batches = []
        while steps + _BATCH <= most:
            batches.append(
                np.array([point.parameters for point in self._batch(state, _BATCH, tune=False)[1:]])
            )
            steps += _BATCH
            if stop_early and len(batches) >= 4 and _precise(np.concatenate(batches)):
                break
        draws = np.concatenate(batches)
        return Estimate(_coupling(draws.mean(axis=0)), draws.std(axis=0), steps)


def _precise(draws: Floats) -> bool:
    """Whether each mean's error, from five stretches of the chain, is small."""
    errors = draws.reshape(5, -1, draws.shape[1]).mean(axis=1).std(axis=0, ddof=1) / np.sqrt(5)
    allowed = np.maximum(draws.std(axis=0) / 4, negligible(_coupling(draws.mean(axis=0))) / 2)
    return bool((draws[0] != draws[-1]).any() and (errors <= allowed).all())
