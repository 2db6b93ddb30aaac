"""BHI and GOTO in one namespace, for many labellings at once."""

import numpy as np
from scipy.sparse import csr_array

from bioclust.engine.arrays import Floats, Ints
from bioclust.go.ontology import NAMESPACES
from bioclust.metrics._annotated import Annotated
from bioclust.metrics._pairs import count_linked_pairs, count_shared_terms


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> Floats:
    """A quotient that is NaN where there is nothing to divide by."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


class Index:
    """A score that averages something over the pairs of genes in a cluster, and then over the clusters."""

    metric: str
    namespaces: tuple[str, ...]

    def __init__(self, annotated: Annotated, namespace: str) -> None:
        self.namespace = namespace
        matrix = self._annotations(annotated)
        # A term that no two genes share adds nothing to any pair.
        shared = annotated.columns(namespace) & (np.bincount(matrix.indices, minlength=matrix.shape[1]) > 1)
        matrix = matrix[:, np.flatnonzero(shared)]
        # Unsigned, so that the kernels need not check for negative indices.
        self._matrix = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
        self._n_terms = matrix.shape[1]

    def __call__(self, orders: Ints, bounds: Ints) -> Floats:
        """Labellings x (1 + clusters): the overall score, then each cluster's. NaN where there is no pair."""
        scores, weights = self.by_cluster(orders, bounds)
        overall = ratio(np.nansum(scores * weights, axis=1), weights.sum(axis=1))
        return np.column_stack([overall, scores])

    def _annotations(self, annotated: Annotated) -> csr_array:
        raise NotImplementedError

    def by_cluster(self, orders: Ints, bounds: Ints) -> tuple[Floats, Ints]:
        """Each cluster's score and its weight in the overall score, as labellings x clusters."""
        raise NotImplementedError

    def observed(self, members: Ints, bounds: Ints) -> Floats:
        """The scores of the real labelling."""
        return self(members[None, : bounds[-1]], bounds)[0]


class Bhi(Index):
    """The share of annotated pairs that have a direct term in common (Datta and Datta 2006)."""

    metric = "bhi"
    namespaces = ("all", *NAMESPACES)

    def __init__(self, annotated: Annotated, namespace: str) -> None:
        super().__init__(annotated, namespace)
        self.is_annotated = annotated.n_terms(namespace) > 0

    def _annotations(self, annotated: Annotated) -> csr_array:
        return annotated.direct

    def by_cluster(self, orders: Ints, bounds: Ints) -> tuple[Floats, Ints]:
        linked = np.zeros((len(orders), len(bounds) - 1), np.int64)
        words = np.diff(bounds).max(initial=0) // 64 + 1
        holders, partners = np.zeros((self._n_terms, words), np.uint64), np.zeros(words, np.uint64)
        count_linked_pairs(*self._matrix, orders, bounds, holders, partners, linked)
        n = np.add.reduceat(self.is_annotated[orders], bounds[:-1], axis=1, dtype=np.int64)
        return ratio(linked, n * (n - 1) / 2), (n > 1).astype(np.int64)


class Goto(Index):
    """The mean number of terms that a pair shares, ancestors included (Mistry and Pavlidis 2008)."""

    metric = "goto"
    namespaces = NAMESPACES

    def _annotations(self, annotated: Annotated) -> csr_array:
        return annotated.closed

    def by_cluster(self, orders: Ints, bounds: Ints) -> tuple[Floats, Ints]:
        shared = np.zeros((len(orders), len(bounds) - 1), np.int64)
        count_shared_terms(*self._matrix, orders, bounds, np.zeros(self._n_terms, np.int64), shared)
        n = np.broadcast_to(np.diff(bounds), shared.shape)
        return shared / (n * (n - 1) / 2), n
