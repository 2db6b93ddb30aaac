"""Upper bounds on the merge scores of one cluster with many, in single precision and without logarithms.

The residual of a union is written as a sum of positive terms, which keeps its rounding error small: the
scatter within each part, Ward's distance between the parts, and the prior's penalty on the joint mean.
"""

import math

import numpy as np
from numpy.typing import NDArray

from bioclust.engine.cocluster.mixture import Clusters, Mixture
from bioclust.engine.jit import inlined

Singles = NDArray[np.float32]

#: Clusters are bounded in blocks that fit the fastest cache, padded to whole vectors.
BLOCK = 512
_PADDING = 16
#: Rows of the lanes, which have a column per cluster; the components' rotated sums follow in turn.
_SIZE, _SCATTER, _SUMS = 0, 1, 2
#: Rows of the scratch space. The bounds end up in rows 0 and 1, one for each component.
_WARD, _INVERSE, _JOINT_INVERSE = 2, 3, 4

_ONE, _TWO = np.float32(1), np.float32(2)
_LOG_2 = np.float32(math.log(2))
_SLACK = np.float32(4e-5)  # far more than rounding can add to a logarithm
_SERIES = tuple(np.float32(2 / power) for power in (9, 7, 5, 3, 1))


def _aligned(rows: int, columns: int) -> Singles:
    """Zeros in padded rows that start on cache lines, which no vector then straddles."""
    columns += -columns % _PADDING
    spare = np.zeros(rows * columns + _PADDING, np.float32)
    skip = -spare.ctypes.data // spare.itemsize % _PADDING
    return spare[skip : skip + rows * columns].reshape(rows, columns)


def new_lanes(slots: int, rank: int) -> Singles:
    """Room for so many clusters."""
    return _aligned(_SUMS + 2 * rank, slots)


def new_scratch() -> Singles:
    """Room for `bound_logs` to work in."""
    return _aligned(_JOINT_INVERSE + 1, BLOCK)


@inlined
def store(lanes: Singles, slot: int, mixture: Mixture, clusters: Clusters, k: int) -> None:
    """Copy cluster k into a column of the lanes."""
    size = clusters.sizes[k]
    # The deduction covers the digits lost where two large means are close.
    scatter = clusters.squares[k] * (1 - 1e-8)
    for j in range(mixture.rank):
        lanes[_SUMS + 2 * j, slot] = clusters.sums[k, 0, j]
        lanes[_SUMS + 2 * j + 1, slot] = clusters.sums[k, 1, j]
        scatter -= clusters.sums[k, 0, j] * clusters.sums[k, 0, j] / size
    lanes[_SIZE, slot] = size
    lanes[_SCATTER, slot] = scatter


@inlined
def _log_below(x: np.float32) -> np.float32:
    """A little less than log x, from its exponent and a series of positive terms for its mantissa."""
    bits = np.float32(x).view(np.int32)
    mantissa = np.int32((bits & 0x7FFFFF) | 0x3F800000).view(np.float32)
    t = (mantissa - _ONE) / (mantissa + _ONE)
    a, b, c, d, e = _SERIES
    square = t * t
    series = t * (e + square * (d + square * (c + square * (b + square * a))))
    return np.float32(np.int32((bits >> 23) - 127)) * _LOG_2 + series - _SLACK


@inlined
def bound_logs(lanes: Singles, slot: int, start: int, count: int, mixture: Mixture, scratch: Singles) -> None:
    """Bound log(scale + residual / 2) from below, for one slot's unions with ``count`` others."""
    count += -count % _PADDING
    size, scatter, scale = lanes[_SIZE, slot], lanes[_SCATTER, slot], np.float32(mixture.scale)
    sizes, scatters = lanes[_SIZE, start:], lanes[_SCATTER, start:]
    first, second, ward = scratch[0], scratch[1], scratch[_WARD]
    inverse, joint_inverse = scratch[_INVERSE], scratch[_JOINT_INVERSE]
    for i in range(count):
        first[i] = second[i] = ward[i] = 0
    for i in range(count):
        inverse[i] = _ONE / sizes[i]
        joint_inverse[i] = _ONE / (size + sizes[i])
    for j in range(mixture.rank):
        sums_0, sums_1 = lanes[_SUMS + 2 * j, start:], lanes[_SUMS + 2 * j + 1, start:]
        own_0, own_1 = lanes[_SUMS + 2 * j, slot], lanes[_SUMS + 2 * j + 1, slot]
        value_0, value_1 = np.float32(mixture.eigenvalues[0, j]), np.float32(mixture.eigenvalues[1, j])
        mean = own_0 / size
        for i in range(count):
            gap = sums_0[i] * inverse[i] - mean
            joint_0, joint_1 = sums_0[i] + own_0, sums_1[i] + own_1
            variance_0, variance_1 = joint_inverse[i] + value_0, joint_inverse[i] + value_1
            ward[i] += gap * gap
            first[i] += joint_0 * joint_0 / variance_0
            second[i] += joint_1 * joint_1 / variance_1
    for i in range(count):
        ward[i] = scatter + scatters[i] + ward[i] * size * sizes[i] * joint_inverse[i]
    for v in range(2):
        penalties = scratch[v]
        for i in range(count):
            residual = ward[i] + penalties[i] * joint_inverse[i] * joint_inverse[i]
            penalties[i] = _log_below(scale + max(residual, np.float32(0)) / _TWO)
