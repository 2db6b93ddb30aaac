"""Partitions of the genes, as labels that count from 0 and leave no number out."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from bioclust.engine.arrays import Floats, Ints


def totals(rows: Floats, labels: Ints, count: int | None = None) -> Floats:
    """Add up the rows of each of ``count`` clusters."""
    genes = len(labels)
    shape = (genes, count or labels.max() + 1)
    members = csr_array((np.ones(genes), labels, np.arange(genes + 1)), shape=shape)
    return (members.T @ rows.reshape(genes, -1)).reshape(-1, *rows.shape[1:])


def log_count_prior(count: Ints | int, genes: int) -> Floats:
    """The factor of Eq. 15 that depends on the number of clusters alone."""
    return gammaln(count) - gammaln(genes + count) - np.log(genes)


def log_partition_prior(labels: Ints) -> float:
    """Eq. 15."""
    sizes = np.bincount(labels)
    return float(log_count_prior(len(sizes), len(labels)) + gammaln(sizes + 1).sum())


def by_size(labels: Ints) -> Ints:
    """Renumber any labels from 0, largest cluster first; the earlier first member wins a tie."""
    _, first, inverse, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))[inverse]


def cut(merges: Ints, count: int) -> Ints:
    """The labels that a tree has at ``count`` clusters; merge i makes node N + i, as in SciPy."""
    genes = len(merges) + 1
    parents = np.arange(2 * genes - count)
    parents[merges[: genes - count]] = parents[genes:, None]
    while not np.array_equal(above := parents[parents], parents):
        parents = above
    return by_size(parents[:genes])
