"""The normalising constant Z of the coupling prior (Kirk et al., Eq. 3), in O(3^K + 2^K N).

Sets of datasets are bit masks. Expanding the product of the (1 + φ·1[same label]) gives a sum over graphs on
the datasets. A connected set B of them shares one label, and contributes links(B) · overlaps(B), where
links(B) sums Πφ over the connected graphs on B, and overlaps(B) = Σ_label Π_{k∈B} weight.
"""

import dataclasses

import numpy as np

from bioclust.engine.arrays import Floats, Ints
from bioclust.engine.jit import inlined, subroutine
from bioclust.engine.struct import Struct


@dataclasses.dataclass(frozen=True, eq=False)
class Coupling(Struct):
    weights: Floats  # datasets x labels
    phi: Floats  # datasets x datasets, symmetric
    boosts: Floats  # by set: Π (1 + φ) over its pairs
    links: Floats
    overlaps: Floats
    totals: Floats  # by set: the Z of those datasets alone
    products: Floats
    sets: Ints

    @classmethod
    def of(cls, weights: Floats, phi: Floats) -> "Coupling":
        tables = (np.zeros(2 ** len(phi)) for _ in range(5))
        return cls(np.array(weights), np.array(phi), *tables, np.zeros(2 ** len(phi), np.uint32))  # type: ignore[call-arg]


@inlined
def everyone(coupling: Coupling) -> int:
    return len(coupling.totals) - 1


@inlined
def _convolve(first: Floats, second: Floats, members: int) -> float:
    """Σ first(A) · second(B∖A) over the proper subsets A of B that hold B's first member."""
    lowest = members & -members
    rest = members ^ lowest
    result, left_out = 0.0, rest
    while left_out:
        result += first[np.uint64(members ^ left_out)] * second[np.uint64(left_out)]
        left_out = (left_out - 1) & rest
    return result


@subroutine
def update_links(coupling: Coupling, changed: int) -> None:
    """Bring the boosts and links up to date with φ, for the sets that hold all of ``changed``."""
    boosts = coupling.boosts
    boosts[0] = 1
    for k in range(len(coupling.phi)):
        top = 1 << k
        boosts[top] = 1
        for other in range(k):
            for members in range(1 << other):
                boosts[top | 1 << other | members] = boosts[top | members] * (1 + coupling.phi[k, other])
        for members in range(top):
            boosts[top | members] *= boosts[members]
    for members in range(1, len(boosts)):
        if members & changed == changed:
            coupling.links[members] = boosts[members] - _convolve(coupling.links, boosts, members)


@subroutine
def label_products(coupling: Coupling, label: int, among: int) -> int:
    """List the subsets of ``among`` whose weights for a label are not zero, with their products."""
    sets, products = coupling.sets, coupling.products
    sets[0], products[0] = 0, 1
    count = 1
    for k in range(len(coupling.phi)):
        weight = coupling.weights[k, label]
        if among >> k & 1 and weight > 0:
            more_sets, more_products = sets[count:], products[count:]
            for entry in range(count):
                more_sets[entry] = sets[entry] | 1 << k
                more_products[entry] = products[entry] * weight
            count *= 2
    return count


@subroutine
def update_overlaps(coupling: Coupling) -> None:
    for members in range(len(coupling.overlaps)):
        coupling.overlaps[members] = 0
    for label in range(coupling.weights.shape[1]):
        for entry in range(label_products(coupling, label, everyone(coupling))):
            coupling.overlaps[coupling.sets[entry]] += coupling.products[entry]


@subroutine
def update_totals(coupling: Coupling, changed: int) -> float:
    """Bring Z up to date for the sets that hold all of ``changed``, and return that of all datasets."""
    terms, totals = coupling.products, coupling.totals
    totals[0] = 1
    for members in range(1, len(totals)):
        terms[members] = coupling.links[members] * coupling.overlaps[members]
        if members & changed == changed:
            totals[members] = terms[members] + _convolve(terms, totals, members)
    return totals[everyone(coupling)]


@subroutine
def slope(coupling: Coupling, k: int, label: int) -> float:
    """The derivative of Z in one weight; Z is linear in each dataset's weights."""
    others = everyone(coupling) ^ 1 << k
    result = 0.0
    for entry in range(label_products(coupling, label, others)):
        joined = coupling.sets[entry]
        result += (
            coupling.products[entry] * coupling.links[joined | 1 << k] * coupling.totals[others ^ joined]
        )
    return result
