"""The mathematics that the spline model and the Gaussian process share.

A cluster holds n profiles y = f + e, with f ~ N(0, σ²K), e ~ N(0, σ²I) and σ² ~ InvGamma(shape, scale).
In the eigenbasis of K = UΛU' the dimensions separate, so a cluster is summed up by n, by the sum of its
squared values, and by the sum w of its rotated profiles.
"""

import math

import numpy as np

from bioclust.engine import vector_math
from bioclust.engine.arrays import Floats, Ints
from bioclust.engine.jit import inlined

LOG_2PI = math.log(2 * math.pi)


def spectrum(covariance: Floats) -> tuple[Floats, Floats]:
    """Return the eigenvalues Λ, none negative, and the basis U; ``profiles @ U`` are rotated profiles."""
    eigenvalues, basis = np.linalg.eigh(covariance)
    return np.maximum(eigenvalues, 0.0), np.ascontiguousarray(basis)


@inlined
def log_constant(cells: float, log_det: float, shape: float, scale: float) -> float:
    """The part of the log marginal likelihood that the values do not enter.

    ``cells`` counts the cluster's values, and ``log_det`` is Σ log(1 + nλ).
    """
    half = cells / 2
    return (
        math.lgamma(shape + half)
        - math.lgamma(shape)
        + shape * math.log(scale)
        - half * LOG_2PI
        - log_det / 2
    )


@inlined
def log_fit(cells: float, residual: float, shape: float, scale: float) -> float:
    """The rest of it (Heard et al., Eq. 10), where ``residual`` is Σ|y|² − Σ λw² / (1 + nλ)."""
    return -(shape + cells / 2) * vector_math.log(scale + (residual if residual > 0 else 0.0) / 2)


@inlined
def explained(size: int, sums: Floats, eigenvalues: Floats) -> float:
    """Σ λw² / (1 + nλ): how much of a cluster's sum of squares its mean accounts for."""
    result = 0.0
    for j in range(len(sums)):
        result += eigenvalues[j] * sums[j] * sums[j] / (1 + size * eigenvalues[j])
    return result


@inlined
def log_marginal(
    size: int, sum_squares: float, sums: Floats, eigenvalues: Floats, shape: float, scale: float
) -> float:
    """The log marginal likelihood of a cluster of ``size`` complete profiles, from its rotated ``sums``."""
    log_det = 0.0
    for j in range(len(sums)):
        log_det += math.log1p(size * eigenvalues[j])
    residual = sum_squares - explained(size, sums, eigenvalues)
    cells = size * len(sums)
    return log_constant(cells, log_det, shape, scale) + log_fit(cells, residual, shape, scale)


@inlined
def forget_cells(
    deviation: Floats, precision: Floats, basis: Floats, missing: Ints, factor: Floats, pull: Floats
) -> tuple[float, float]:
    """Integrate a profile's missing cells out of a Gaussian that is diagonal in the rotated basis.

    ``deviation`` is the rotated profile less the mean, with any values in its missing cells, and row c of
    ``basis`` is the rotation of cell c. Returns what the quadratic form Σ precision·deviation² loses, and
    what the log determinant of the covariance gains, on keeping only the observed cells.

    Leaves the Cholesky factor L of the missing cells' precision in ``factor``, and L⁻¹ times the gradient
    in ``pull``, for `solve_cells`.
    """
    loss = 0.0
    determinant = 0.0
    for a in range(len(missing)):
        row = missing[a]
        gradient = 0.0
        for j in range(len(deviation)):
            gradient += basis[row, j] * precision[j] * deviation[j]
        for b in range(a + 1):
            other = missing[b]
            entry = 0.0
            for j in range(len(deviation)):
                entry += basis[row, j] * precision[j] * basis[other, j]
            for c in range(b):
                entry -= factor[a, c] * factor[b, c]
            if b < a:
                factor[a, b] = entry / factor[b, b]
                gradient -= factor[a, b] * pull[b]
            else:
                factor[a, a] = math.sqrt(entry)
                determinant += math.log(entry)
        pull[a] = gradient / factor[a, a]
        loss += pull[a] * pull[a]
    return loss, determinant


@inlined
def solve_cells(count: int, factor: Floats, pull: Floats) -> None:
    """Turn ``pull`` into the amounts by which the missing cells exceed their conditional means.

    Adding normal noise of standard deviation σ to ``pull`` beforehand gives a draw in place of the mean.
    """
    for a in range(count - 1, -1, -1):
        for b in range(a + 1, count):
            pull[a] -= factor[b, a] * pull[b]
        pull[a] /= factor[a, a]
