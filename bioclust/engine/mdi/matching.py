"""Giving one label, in a draw, to clusters of different datasets that are plainly the same cluster.

When every other cluster is matched, the prior cannot tell a shared cluster from two that have different
labels and hold the same items: either way they have nowhere else to go. The posterior then often leaves the
largest shared cluster unmatched, though nothing in the partitions says so. This step changes no partition.
"""

import math

import numpy as np

from bioclust.engine.arrays import Bools, Floats, Ints
from bioclust.engine.jit import inlined, kernel

_SHARED = 3  # items, at least
_MAJORITY = 0.5  # the share of their items that they have in common, as a geometric mean, at least
_CORRELATION = 0.3  # between their indicators, at least, since two huge clusters share most items anyway
_FALSE_MATCHES = 0.05  # expected between two unrelated partitions, at most


def match_labels(labels: Ints, measured: Bools, components: int) -> None:
    """Relabel draws x datasets x items in place."""
    table = np.zeros((components, components), np.int32)
    used = np.zeros(components, np.int64)
    _match(labels, measured, table, np.zeros((2, components)), used)


@inlined
def _log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


@inlined
def _same(shared: float, one: float, other: float, items: float, comparisons: float) -> bool:
    if shared <= _MAJORITY * math.sqrt(one * other):
        return False
    excess = shared * items - one * other
    if excess <= _CORRELATION * math.sqrt(one * other * (items - one) * (items - other)):
        return False
    log_chance = (
        _log_choose(one, shared) + _log_choose(items - one, other - shared) - _log_choose(items, other)
    )
    return log_chance < math.log(_FALSE_MATCHES / comparisons)


@kernel
def _match(draws: Ints, measured: Bools, table: Ints, sizes: Floats, used: Ints) -> None:
    datasets, items = measured.shape
    for number in range(len(draws)):
        labels = draws[number]
        for label in range(len(used)):
            used[label] = 0
        for k in range(datasets):
            for item in range(items):
                used[labels[k, item]] |= measured[k, item] << k
        for k in range(datasets):
            for other in range(k):
                both = firsts = seconds = 0.0
                for label in range(len(used)):
                    sizes[0, label] = sizes[1, label] = 0
                for item in range(items):
                    if measured[k, item] and measured[other, item]:
                        a, b = labels[k, item], labels[other, item]
                        table[a, b] += 1
                        firsts += sizes[0, a] == 0
                        seconds += sizes[1, b] == 0
                        sizes[0, a] += 1
                        sizes[1, b] += 1
                        both += 1
                renamed = 0
                for item in range(items):
                    a, b = labels[k, item], labels[other, item]
                    shared = float(table[a, b])
                    table[a, b] = 0
                    free = shared >= _SHARED and min(used[a], used[b]) > 0 and not used[a] & used[b]
                    if free and _same(shared, sizes[0, a], sizes[1, b], both, firsts * seconds):
                        used[b] |= used[a]
                        used[a] = -1 - b  # marks where its items go
                        renamed += 1
                if renamed:
                    for each in range(datasets):
                        for item in range(items):
                            if used[labels[each, item]] < 0:
                                labels[each, item] = -1 - used[labels[each, item]]
                    for label in range(len(used)):
                        used[label] = max(used[label], 0)
