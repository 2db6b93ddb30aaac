"""Sums over the pairs of genes in each cluster, without visiting the pairs.

Genes x terms is a CSR matrix (``starts``, ``terms``). Each row of ``orders`` is one labelling: its cluster c
is ``orders[row, bounds[c]:bounds[c + 1]]``. The results go into arrays of labellings x clusters.
"""

import numpy as np

from bioclust.engine.arrays import Ints
from bioclust.engine.jit import lean_kernel


@lean_kernel
def count_shared_terms(
    starts: Ints, terms: Ints, orders: Ints, bounds: Ints, seen: Ints, shared: Ints
) -> None:
    """Count the terms that pairs share: each gene shares a term with every earlier gene that has it.

    ``seen`` has a zero for each term. Its counts start from a floor that rises with each cluster, so that
    they never need clearing.
    """
    floor = 0
    for row in range(orders.shape[0]):
        for cluster in range(bounds.size - 1):
            total = 0
            for place in range(bounds[cluster], bounds[cluster + 1]):
                gene = orders[row, place]
                for entry in range(starts[gene], starts[gene + 1]):
                    term = terms[entry]
                    earlier = seen[term] - floor if seen[term] > floor else 0
                    seen[term] = floor + earlier + 1
                    total += earlier
            shared[row, cluster] = total
            floor += bounds[cluster + 1] - bounds[cluster]


@lean_kernel
def count_linked_pairs(
    starts: Ints, terms: Ints, orders: Ints, bounds: Ints, holders: Ints, partners: Ints, linked: Ints
) -> None:
    """Count the pairs that share a term, 64 partners at a time.

    ``holders[term]`` is the set of the cluster's earlier genes that have the term, one bit each, and
    ``partners`` is the union of those sets for one gene. Both are all zero before and after.
    """
    one = np.uint64(1)
    for row in range(orders.shape[0]):
        for cluster in range(bounds.size - 1):
            first, total = bounds[cluster], 0
            for place in range(bounds[cluster + 1] - first):
                gene, last = orders[row, first + place], place >> 6
                for entry in range(starts[gene], starts[gene + 1]):
                    term = terms[entry]
                    for word in range(last + 1):
                        partners[word] |= holders[term, word]
                    holders[term, last] |= one << np.uint64(place & 63)
                for word in range(last + 1):
                    bits = partners[word]
                    partners[word] = 0
                    while bits:  # compiles to one population count
                        bits &= bits - one
                        total += 1
            linked[row, cluster] = total
            for place in range(bounds[cluster + 1] - first):
                gene = orders[row, first + place]
                for entry in range(starts[gene], starts[gene + 1]):
                    holders[terms[entry], place >> 6] = 0
