"""How far partitions, and probabilities of fusion, agree."""

from typing import Any

import numpy as np

from bioclust.engine.arrays import Floats, Ints
from bioclust.engine.jit import inlined, kernel


@inlined
def adjusted(together: Any, first: Any, second: Any, pairs: Any) -> Any:
    """The adjusted Rand index, from the pairs that are together in both partitions and in each."""
    chance = first * second / np.maximum(pairs, 1.0)
    room = (first + second) / 2 - chance
    return 1 - (room + chance - together) * (room > 1e-9) / np.maximum(room, 1e-9)


@kernel
def _adjusted_rand(first: Ints, second: Ints, table: Ints, sizes: Ints, result: Floats) -> None:
    for row in range(len(result)):
        one, other = first[row % len(first)], second[row]
        together = in_one = in_other = items = 0
        for sign in (1, -1):  # count, and then leave the tables empty again
            for item in range(len(one)):
                a, b = one[item], other[item]
                if a >= 0 and b >= 0:
                    if sign > 0:
                        together += table[a, b]
                        in_one += sizes[0, a]
                        in_other += sizes[1, b]
                        items += 1
                    table[a, b] += sign
                    sizes[0, a] += sign
                    sizes[1, b] += sign
        result[row] = adjusted(float(together), float(in_one), float(in_other), items * (items - 1) / 2)


def adjusted_rand(first: Ints, second: Ints) -> Floats:
    """The index between each row of ``second`` and the same row, or the only row, of ``first``.

    Items with a negative label in either are left out.

    >>> adjusted_rand(np.array([0, 0, 1, 1]), np.array([[5, 5, 2, 2], [0, 1, 0, 1]])).round(2)
    array([ 1. , -0.5])
    """
    first, second = (np.ascontiguousarray(np.atleast_2d(each), np.int16) for each in (first, second))
    labels = int(max(first.max(initial=0), second.max(initial=0))) + 1
    result = np.empty(len(second))
    _adjusted_rand(
        first, second, np.zeros((labels, labels), np.int32), np.zeros((2, labels), np.int32), result
    )
    return result


def overlap(first: Floats, second: Floats, slack: float = 0.0) -> float:
    """Σ min / Σ max over two vectors of probabilities. ``slack`` is added to both sums."""
    most = np.nansum(np.maximum(first, second)) + slack
    return float((np.nansum(np.minimum(first, second)) + slack) / most) if most else 1.0
