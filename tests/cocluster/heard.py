"""The paper's formulas as they are printed, with dense matrices and nothing from the engine."""

from itertools import combinations
from math import lgamma, log

import numpy as np
from scipy.stats import multivariate_t


def design(times, experiments):
    knots = sorted(set(times))
    step = (knots[-1] - knots[0]) / (len(knots) - 1)
    rows = np.zeros((len(times), (max(experiments) + 1) * len(knots)))
    for row, time, e in zip(rows, times, experiments, strict=True):
        row[e * len(knots) : (e + 1) * len(knots)] = [1] + [max(time - knot, 0) / step for knot in knots[:-1]]
    return rows


class Model:
    def __init__(self, values, times, experiments, sigma, q, shape, scale):
        self.values, self.q, self.shape, self.scale = values, q, shape, scale
        self.design = design(times, experiments)
        identity = np.eye(self.design.shape[1] // len(sigma))
        self.priors = [np.kron(sigma, identity), np.kron(np.diag(np.diag(sigma)), identity)]

    def stacked(self, genes):
        y = self.values[list(genes)].ravel()
        return np.tile(self.design, (len(genes), 1))[~np.isnan(y)], y[~np.isnan(y)]

    def terms(self, genes):
        """Each component's weight times Eq. 9 with σ² integrated out, which is a multivariate t."""
        x, y = self.stacked(genes)
        spreads = [(x @ v @ x.T + np.eye(len(y))) * self.scale / self.shape for v in self.priors]
        densities = [multivariate_t(shape=spread, df=2 * self.shape).logpdf(y) for spread in spreads]
        return np.log([self.q, 1 - self.q]) + densities

    def log_marginal(self, genes):
        return np.logaddexp(*self.terms(genes))

    def log_joint(self, clusters):
        return log_prior([len(genes) for genes in clusters]) + sum(map(self.log_marginal, clusters))

    def regression(self, genes, component):
        """Eq. 8: the coefficients' mean, their covariance over σ², and σ²'s shape and scale."""
        x, y = self.stacked(genes)
        covariance = np.linalg.inv(x.T @ x + np.linalg.inv(self.priors[component]))
        mean = covariance @ x.T @ y
        return mean, covariance, self.shape + len(y) / 2, self.scale + (y @ y - y @ x @ mean) / 2


def log_prior(sizes):
    """Eq. 15."""
    count, genes = len(sizes), sum(sizes)
    return lgamma(count) + sum(lgamma(size + 1) for size in sizes) - log(genes) - lgamma(genes + count)


def members(labels):
    return [tuple(np.flatnonzero(labels == k)) for k in np.unique(labels)]


def agglomerate(count, log_marginal):
    """Steps 1 to 7: the cluster made by each merge, and the log posterior from ``count`` clusters down."""
    known = {}

    def evidence(genes):
        if genes not in known:
            known[genes] = log_marginal(genes) + lgamma(len(genes) + 1)
        return known[genes]

    def closeness(pair):
        return evidence(tuple(sorted(pair[0] + pair[1]))) - evidence(pair[0]) - evidence(pair[1])

    def log_joint():
        return log_prior([len(c) for c in clusters]) + sum(evidence(c) - lgamma(len(c) + 1) for c in clusters)

    clusters = [(gene,) for gene in range(count)]
    made, path = [], [log_joint()]
    while len(clusters) > 1:
        a, b = max(combinations(clusters, 2), key=closeness)
        made.append(tuple(sorted(a + b)))
        clusters = [c for c in clusters if c not in (a, b)] + [made[-1]]
        path.append(log_joint())
    return made, np.array(path)


def merged(merges):
    """The cluster made by each row of a linkage."""
    nodes = [(gene,) for gene in range(len(merges) + 1)]
    for a, b in np.asarray(merges)[:, :2].astype(int):
        nodes.append(tuple(sorted(nodes[a] + nodes[b])))
    return nodes[len(merges) + 1 :]
