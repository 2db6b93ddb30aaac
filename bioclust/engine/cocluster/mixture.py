"""The two-component likelihood of Eq. 12, laid out for kernels that merge and move complete profiles.

Component 0 is the correlated one, Σ⊗I, and component 1 its diagonal.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from bioclust.engine.arrays import Floats, Ints
from bioclust.engine.cocluster.courses import Courses
from bioclust.engine.cocluster.partition import totals
from bioclust.engine.curves import log_constant, log_fit, spectrum
from bioclust.engine.jit import inlined, lean_kernel
from bioclust.engine.splines import curve_covariance


class Coupling(NamedTuple):
    """The experiments' covariance Σ, and the share q of the clusters that follow its correlations."""

    sigma: Floats
    q: float

    @property
    def log_weights(self) -> Floats:
        return np.log([self.q, 1 - self.q])

    def covariances(self, design: Floats) -> Floats:
        """The curves' covariance under each component."""
        return np.array([curve_covariance(design, s) for s in (self.sigma, np.diag(np.diag(self.sigma)))])


class Mixture(NamedTuple):
    """Each component's spectrum, and what depends only on a cluster's size.

    Only the first ``rank`` eigenvalues differ from zero. ``offsets[v, n]`` is the log of the component's
    weight times Eq. 15's n!, and ``constants`` adds `log_constant` to that.
    """

    eigenvalues: Floats
    bases: Floats
    rank: int
    log_dets: Floats
    offsets: Floats
    constants: Floats
    shape: float
    scale: float


class Clusters(NamedTuple):
    """Sizes, sums of squares, and sums of rotated profiles (clusters x components x columns)."""

    sizes: Ints
    squares: Floats
    sums: Floats

    def pooled(self, labels: Ints, count: int | None = None) -> "Clusters":
        """Join those that have the same label."""
        sizes = np.bincount(labels, self.sizes, count or 0).astype(np.int64)
        return Clusters(sizes, totals(self.squares, labels, count), totals(self.sums, labels, count))


@lean_kernel
def _terms(
    cells: Floats, log_dets: Floats, residuals: Floats, shape: float, scale: float, out: Floats
) -> None:
    for v in range(2):
        for k in range(len(cells)):
            out[0, v, k] = log_constant(cells[k], log_dets[v, k], shape, scale)
            out[1, v, k] = log_fit(cells[k], residuals[v, k], shape, scale)


def marginal_terms(courses: Courses, cells: Floats, log_dets: Floats, residuals: Floats) -> Floats:
    """`log_constant` and `log_fit`, each for components x clusters."""
    out = np.empty((2, 2, len(cells)))
    _terms(cells, log_dets, residuals, courses.shape, courses.scale, out)
    return out


def tabulate(courses: Courses, coupling: Coupling) -> Mixture:
    """Lay the likelihood out for clusters of every size."""
    genes, columns = courses.values.shape
    rank = len(courses.times)
    eigenvalues = np.zeros((2, columns))
    eigenvalues[:, :rank], rotations = spectrum(coupling.covariances(courses.framed_design))
    bases = np.array([courses.frame, courses.frame])
    bases[:, :, :rank] = courses.frame[:, :rank] @ rotations
    sizes = np.arange(genes + 1.0)
    log_dets = np.log1p(sizes[:, None] * eigenvalues[:, None, :rank]).sum(axis=2)
    offsets = coupling.log_weights[:, None] + gammaln(sizes + 1)
    constants = offsets + marginal_terms(courses, sizes * columns, log_dets, np.zeros_like(log_dets))[0]
    return Mixture(eigenvalues, bases, rank, log_dets, offsets, constants, courses.shape, courses.scale)


def singletons(mixture: Mixture, profiles: Floats, unexplained: Floats) -> Clusters:
    """One cluster per gene; ``unexplained`` is the variance that filling its missing cells left out."""
    sums = np.ascontiguousarray((profiles @ mixture.bases).swapaxes(0, 1))
    return Clusters(np.ones(len(profiles), np.int64), (profiles**2).sum(axis=1) + unexplained, sums)


@inlined
def log_add(a: float, b: float) -> float:
    return max(a, b) + math.log1p(math.exp(-abs(a - b)))


@inlined
def log_evidence(mixture: Mixture, clusters: Clusters, k: int, other: int) -> float:
    """The log of Eq. 12 times n!, for the union of two clusters; ``other`` may be an empty one."""
    size = clusters.sizes[k] + clusters.sizes[other]
    cells = float(size * clusters.sums.shape[2])
    total = -math.inf
    for v in range(2):
        residual = clusters.squares[k] + clusters.squares[other]
        for j in range(mixture.rank):
            eigenvalue = mixture.eigenvalues[v, j]
            joint = clusters.sums[k, v, j] + clusters.sums[other, v, j]
            residual -= eigenvalue * joint * joint / (1 + size * eigenvalue)
        term = mixture.constants[v, size] + log_fit(cells, residual, mixture.shape, mixture.scale)
        total = log_add(total, term) if v else term
    return total
