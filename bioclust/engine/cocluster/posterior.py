"""The exact posterior of clusters given their observed cells, which need not be the same for each gene."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from bioclust.engine.arrays import Floats, Ints
from bioclust.engine.cocluster.courses import Courses
from bioclust.engine.cocluster.mixture import Coupling, marginal_terms
from bioclust.engine.cocluster.partition import log_partition_prior, totals

_BLOCK = 500_000  # matrix entries handled at once


class Posterior:
    """Eq. 8, 10 and 12 for clusters given by their `Courses.tallies`.

    With n_j values at point j, the scaled means z_j / √n_j have covariance σ²(I + √n K √n). Arrays are
    clusters x points, after an axis of components where they differ by component.
    """

    def __init__(self, courses: Courses, coupling: Coupling, tallies: Floats) -> None:
        self.courses = courses
        self.coupling = coupling
        self.covariances = coupling.covariances(courses.design)
        counts, sums = np.split(tallies[:, :-1], 2, axis=1)
        self.roots = np.sqrt(counts)
        self.scaled = sums / np.maximum(self.roots, 1)
        self.cells = counts.sum(axis=1)
        log_dets = np.empty((2, len(tallies)))
        self.solved = np.empty((2, *sums.shape))
        for block, matrices in self._blocks():
            log_dets[:, block] = np.linalg.slogdet(matrices).logabsdet
            self.solved[:, block] = np.linalg.solve(matrices, self.scaled[None, block, :, None])[..., 0]
        residuals = np.maximum(tallies[:, -1] + (self.scaled * (self.solved - self.scaled)).sum(axis=2), 0)
        terms = marginal_terms(courses, self.cells, log_dets, residuals).sum(axis=0)
        terms += coupling.log_weights[:, None]
        self.log_marginals = np.logaddexp(*terms)
        self.weights = np.exp(terms - self.log_marginals)
        self.shapes = courses.shape + self.cells / 2
        self.scales = courses.scale + residuals / 2

    def _blocks(self) -> Iterator[tuple[slice, Floats]]:
        count, points = self.roots.shape
        step = 1 + _BLOCK // points**2
        for start in range(0, count, step):
            self.courses.pulse()
            roots = self.roots[start : start + step]
            matrices = self.covariances[:, None] * (roots[:, :, None] * roots[:, None, :])
            matrices += np.eye(points)
            yield slice(start, start + step), matrices

    @cached_property
    def noise(self) -> Floats:
        """Each cluster's noise variance."""
        return (self.weights * self.scales).sum(axis=0) / self.shapes

    @cached_property
    def _component_means(self) -> Floats:
        return (self.roots * self.solved) @ self.covariances

    @cached_property
    def means(self) -> Floats:
        """Each cluster's curve."""
        return (self.weights[:, :, None] * self._component_means).sum(axis=0)

    def half_widths(self, level: float = 0.95) -> Floats:
        """Pointwise credible bands round `means`, from one Student's t fitted to the mixture of two."""
        spreads = np.empty_like(self.solved)
        for block, matrices in self._blocks():
            cross = self.roots[block, :, None] * self.covariances[:, None]
            spreads[:, block] = -(cross * np.linalg.solve(matrices, cross)).sum(axis=2)
        spreads = np.maximum(spreads + self.covariances.diagonal(axis1=1, axis2=2)[:, None], 0)
        variances = (
            spreads * (self.scales / self.shapes)[:, :, None] + (self._component_means - self.means) ** 2
        )
        quantiles = stdtrit(2 * self.shapes, (1 + level) / 2)
        return quantiles[:, None] * np.sqrt((self.weights[:, :, None] * variances).sum(axis=0))

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Draw each cluster's curve and noise deviation, by correcting a draw from the prior."""
        count = len(self.cells)
        sigma, design = self.coupling.sigma, self.courses.design
        component = (rng.random(count) > self.weights[0]).astype(int)
        chosen = component, np.arange(count)
        deviations = np.sqrt(self.scales[chosen] / rng.gamma(self.shapes))[:, None]
        factors = np.array([np.linalg.cholesky(sigma), np.diag(np.sqrt(np.diag(sigma)))])[component]
        coefficients = factors @ rng.standard_normal((count, len(sigma), design.shape[1] // len(sigma)))
        curves = deviations * (coefficients.reshape(count, -1) @ design.T)
        gaps = self.scaled - self.roots * curves - deviations * rng.standard_normal(curves.shape)
        for block, matrices in self._blocks():
            own = matrices[component[block], np.arange(matrices.shape[1])]
            gaps[block] = np.linalg.solve(own, gaps[block, :, None])[..., 0]
        return curves + ((self.roots * gaps) @ self.covariances)[chosen], deviations[:, 0]


@dataclass(frozen=True)
class State:
    """A partition under one Σ and q."""

    courses: Courses
    coupling: Coupling
    labels: Ints

    @cached_property
    def posterior(self) -> Posterior:
        return Posterior(self.courses, self.coupling, totals(self.courses.tallies, self.labels))

    @cached_property
    def log_likelihood(self) -> float:
        """The log of Eq. 14, as a density of the observed values in their own unit."""
        jacobian = self.posterior.cells.sum() * np.log(self.courses.unit)
        return float(self.posterior.log_marginals.sum() - jacobian)

    @cached_property
    def log_posterior(self) -> float:
        """The log of Eq. 17, less the normalising constant of Σ's prior."""
        courses, sigma = self.courses, self.coupling.sigma
        log_prior = (courses.wishart_df + len(sigma) + 1) * np.linalg.slogdet(sigma).logabsdet
        log_prior += courses.wishart_scale * np.trace(np.linalg.inv(sigma))
        return self.log_likelihood + log_partition_prior(self.labels) - float(log_prior) / 2

    def expected(self) -> tuple[Floats, Floats]:
        """The profiles with missing cells at their expected values, and the variance that leaves out."""
        courses = self.courses
        if courses.complete:
            return courses.values, np.zeros(len(self.labels))
        curves = self.posterior.means[np.ix_(self.labels, courses.points)]
        unexplained = (~courses.observed).sum(axis=1) * self.posterior.noise[self.labels]
        return np.where(courses.observed, courses.values, curves), unexplained

    def drawn(self, rng: np.random.Generator) -> Floats:
        """The profiles with missing cells drawn from their posterior."""
        profiles = self.courses.values.copy()
        if not self.courses.complete:
            curves, deviations = self.posterior.draw(rng)
            genes, columns = np.nonzero(~self.courses.observed)
            labels = self.labels[genes]
            noise = deviations[labels] * rng.standard_normal(len(genes))
            profiles[genes, columns] = curves[labels, self.courses.points[columns]] + noise
        return profiles
