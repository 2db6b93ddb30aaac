"""Trees of the genes, and the log posterior along them (the supplement's Step 8)."""

import heapq
from dataclasses import replace

import numpy as np
from scipy.special import gammaln

from bioclust.engine.arrays import Floats
from bioclust.engine.cocluster.agglomerate import Tree, agglomerate
from bioclust.engine.cocluster.mixture import Clusters, singletons, tabulate
from bioclust.engine.cocluster.partition import cut, log_count_prior, totals
from bioclust.engine.cocluster.posterior import Posterior, State


def greedy_tree(state: State) -> Tree:
    """Agglomerate all genes afresh; the state's partition only fills their missing cells."""
    mixture = tabulate(state.courses, state.coupling)
    return agglomerate(mixture, singletons(mixture, *state.expected()), state.courses.pulse)


def tree_through(state: State) -> Tree:
    """Agglomerate within the state's clusters and then between them, so that one cut is its partition."""
    mixture = tabulate(state.courses, state.coupling)
    genes = singletons(mixture, *state.expected())
    members = np.split(np.argsort(state.labels, kind="stable"), np.bincount(state.labels).cumsum()[:-1])
    nodes = [each.tolist() for each in members]
    branches = []
    for k, each in enumerate(members):
        inner = agglomerate(mixture, Clusters._make(part[each] for part in genes), state.courses.pulse)
        branches.append(zip((-inner.gains).tolist(), [k] * len(each), inner.merges.tolist(), strict=False))
    merges: list[tuple[int, int]] = []
    gains = []
    for loss, k, (a, b) in heapq.merge(*branches):
        nodes[k].append(len(state.labels) + len(merges))
        merges.append((nodes[k][a], nodes[k][b]))
        gains.append(-loss)
    outer = agglomerate(mixture, genes.pooled(state.labels), state.courses.pulse)
    names = np.r_[[each[-1] for each in nodes], len(state.labels) + len(merges) + np.arange(len(outer.gains))]
    within = np.array(merges, np.int64).reshape(-1, 2)
    return Tree(np.vstack([within, names[outer.merges]]), np.r_[gains, outer.gains])


def _exact_gains(state: State, tree: Tree, most: int) -> Floats:
    """The gains of the merges from ``most`` clusters down to one, on the observed cells alone."""
    genes = len(state.labels)
    labels = cut(tree.merges, most)
    tallies = totals(np.column_stack([state.courses.tallies, np.ones(genes)]), labels)
    tallies = np.vstack([tallies, np.empty_like(tallies[1:])])
    rows = labels.tolist()
    for a, _ in tree.merges[: genes - most].tolist():
        rows.append(rows[a])
    children = np.array([*rows, *range(most, len(tallies))])[tree.merges[genes - most :]]
    for row, (a, b) in enumerate(children.tolist(), most):
        tallies[row] = tallies[a] + tallies[b]
    evidence = Posterior(state.courses, state.coupling, tallies[:, :-1]).log_marginals
    evidence += gammaln(tallies[:, -1] + 1)
    return evidence[most:] - evidence[children].sum(axis=1)


def _path(gains: Floats, genes: int) -> Floats:
    return log_count_prior(np.arange(1, len(gains) + 2), genes) - np.r_[0, gains[::-1].cumsum()]


def log_posteriors(state: State, tree: Tree, most: int) -> Floats:
    """The log posterior of the tree's cuts into 1 to ``most`` clusters, up to a constant."""
    genes = len(state.labels)
    gains = tree.gains[genes - most :] if state.courses.complete else _exact_gains(state, tree, most)
    return _path(gains, genes)


def best_cut(state: State, tree: Tree) -> State:
    """Cut where the posterior is highest, looking well past where the filled profiles put that."""
    genes = len(state.labels)
    most = min(genes, int(1.5 * _path(tree.gains, genes).argmax()) + 20)
    return replace(state, labels=cut(tree.merges, int(log_posteriors(state, tree, most).argmax()) + 1))
