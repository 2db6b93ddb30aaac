"""Moving single genes between clusters, each judged on its observed cells."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bioclust.engine.arrays import Floats, Ints
from bioclust.engine.cocluster.mixture import Clusters, Mixture, log_add, log_evidence, singletons, tabulate
from bioclust.engine.cocluster.partition import by_size
from bioclust.engine.cocluster.posterior import State
from bioclust.engine.curves import forget_cells, log_constant, log_fit, solve_cells
from bioclust.engine.jit import inlined, lean_kernel

_WORK = 200_000_000  # multiplications per call of the kernel
_BLOCK = 100_000  # genes x clusters ranked at once
_STAY = 1e-9  # a move must gain more than rounding can


class _Genes(NamedTuple):
    """Gene i lacks the columns ``missing[starts[i] : starts[i + 1]]``, and may join its ``options``."""

    alone: Clusters
    starts: Ints
    missing: Ints
    options: Ints
    labels: Ints
    probabilities: Floats


class _Scratch(NamedTuple):
    evidence: Floats
    deviation: Floats
    precision: Floats
    factor: Floats
    pull: Floats


@inlined
def _join(
    genes: _Genes, i: int, clusters: Clusters, k: int, v: int, mixture: Mixture, scratch: _Scratch
) -> tuple[float, float]:
    """Component v's term of the evidence for cluster k with gene i's observed cells, and their noise."""
    size, width = clusters.sizes[k], len(scratch.deviation)
    residual = clusters.squares[k]
    for j in range(width):
        variance = mixture.eigenvalues[v, j] / (1 + size * mixture.eigenvalues[v, j])
        mean = variance * clusters.sums[k, v, j]
        deviation, precision = genes.alone.sums[i, v, j] - mean, 1 / (1 + variance)
        residual += precision * deviation * deviation - mean * clusters.sums[k, v, j]
        scratch.deviation[j], scratch.precision[j] = deviation, precision
    missing = genes.missing[genes.starts[i] : genes.starts[i + 1]]
    cells = float((size + 1) * width - len(missing))
    constant = mixture.constants[v, size + 1]
    if len(missing):
        loss, log_det = forget_cells(
            scratch.deviation, scratch.precision, mixture.bases[v], missing, scratch.factor, scratch.pull
        )
        residual -= loss
        log_det += mixture.log_dets[v, size + 1]
        constant = mixture.offsets[v, size + 1] + log_constant(cells, log_det, mixture.shape, mixture.scale)
    noise = (mixture.scale + max(residual, 0.0) / 2) / (mixture.shape + cells / 2)
    return constant + log_fit(cells, residual, mixture.shape, mixture.scale), noise


@inlined
def _refill(genes: _Genes, i: int, v: int, noise: float, mixture: Mixture, scratch: _Scratch) -> None:
    """Set gene i's missing cells to what the last `_join` expects of them."""
    count = genes.starts[i + 1] - genes.starts[i]
    solve_cells(count, scratch.factor, scratch.pull)
    squares = count * noise
    for j in range(len(scratch.deviation)):
        for a in range(count):
            column = genes.missing[genes.starts[i] + a]
            for u in range(2):
                genes.alone.sums[i, u, j] -= scratch.pull[a] * mixture.bases[u, column, j]
        squares += genes.alone.sums[i, v, j] * genes.alone.sums[i, v, j]
    genes.alone.squares[i] = squares


@inlined
def _shift(genes: _Genes, i: int, sign: int, clusters: Clusters, k: int, mixture: Mixture) -> float:
    """Add gene i to cluster k or take it out, and return the cluster's evidence."""
    clusters.sizes[k] += sign
    clusters.squares[k] += sign * genes.alone.squares[i]
    for v in range(2):
        for j in range(clusters.sums.shape[2]):
            clusters.sums[k, v, j] += sign * genes.alone.sums[i, v, j]
    return log_evidence(mixture, clusters, k, len(clusters.sizes) - 1) if clusters.sizes[k] else 0.0


@lean_kernel
def _sweep(
    genes: _Genes,
    first: int,
    last: int,
    luck: Floats,
    clusters: Clusters,
    mixture: Mixture,
    scratch: _Scratch,
) -> int:
    """Put each gene where its log posterior plus its ``luck`` is highest, and count those that moved.

    The choices are its own cluster, a new one, and its options. Notes the probability of the first.
    """
    total = len(genes.labels)
    count = spare = moved = 0
    for k in range(total):
        if clusters.sizes[k]:
            count += 1
            scratch.evidence[k] = log_evidence(mixture, clusters, k, len(clusters.sizes) - 1)
    for i in range(first, last):
        own = genes.labels[i]
        scratch.evidence[own] = _shift(genes, i, -1, clusters, own, mixture)
        count -= clusters.sizes[own] == 0
        while clusters.sizes[spare]:
            spare = (spare + 1) % total
        best, chosen, component, stay, everywhere = -math.inf, own, 0, 0.0, 0.0
        for c in range(luck.shape[1]):
            k = own if c == 0 else spare if c == 1 else genes.options[i, c - 2]
            if (c == 1 and clusters.sizes[own] == 0) or (c > 1 and (k == own or clusters.sizes[k] == 0)):
                continue
            joint, likelier = 0.0, 0
            for v in range(2):
                term = _join(genes, i, clusters, k, v, mixture, scratch)[0]
                likelier = v if term > joint else 0
                joint = log_add(joint, term) if v else term
            score = joint - scratch.evidence[k] if clusters.sizes[k] else joint - math.log1p(total / count)
            stay = stay if c else score
            everywhere = log_add(everywhere, score) if c else score
            if score + luck[i, c] > best + _STAY:
                best, chosen, component = score + luck[i, c], k, likelier
        genes.probabilities[i] = math.exp(stay - everywhere)
        if chosen != own and genes.starts[i + 1] > genes.starts[i]:
            noise = _join(genes, i, clusters, chosen, component, mixture, scratch)[1]
            _refill(genes, i, component, noise, mixture, scratch)
        moved += chosen != own
        count += clusters.sizes[chosen] == 0
        genes.labels[i] = chosen
        scratch.evidence[chosen] = _shift(genes, i, 1, clusters, chosen, mixture)
    return moved


def _plausible(state: State, most: int) -> Ints:
    """Each gene's likeliest clusters, by a Student's t round their curves that ignores correlation."""
    courses, posterior = state.courses, state.posterior
    sizes = np.bincount(state.labels)
    if len(sizes) <= most:
        return np.tile(np.arange(len(sizes)), (len(state.labels), 1))
    spreads = posterior.noise * (1 + 1 / sizes)
    terms = np.column_stack([posterior.means**2, -2 * posterior.means, np.ones(len(sizes))])
    terms /= (2 * posterior.shapes * spreads)[:, None]
    options = []
    for genes in np.array_split(courses.tallies, 1 + len(state.labels) * len(sizes) // _BLOCK):
        courses.pulse()
        halves = genes[:, : len(courses.times)].sum(axis=1, keepdims=True) / 2
        costs = (posterior.shapes + halves) * np.log1p(np.maximum(genes @ terms.T, 0))
        costs += halves * np.log(spreads) - np.log(sizes + 1)
        options.append(np.sort(np.argpartition(costs, most, axis=1)[:, :most], axis=1))
    return np.vstack(options)


class Mover:
    """Sweeps over the genes of a state, offering each its ``most`` plausible clusters."""

    def __init__(self, state: State, most: int) -> None:
        count, width = state.courses.values.shape
        self._start = state
        self._mixture = tabulate(state.courses, state.coupling)
        gaps = (~state.courses.observed).sum(axis=1)
        self._genes = _Genes(
            singletons(self._mixture, *state.expected()),
            np.r_[0, gaps.cumsum()],
            np.flatnonzero(~state.courses.observed) % width,
            _plausible(state, most),
            state.labels.copy(),
            np.ones(count),
        )
        self._clusters = self._genes.alone.pooled(state.labels, count + 1)
        deviation, precision, pull = np.zeros((3, width))
        self._scratch = _Scratch(np.zeros(count), deviation, precision, np.zeros((width, width)), pull)
        self._choices = (count, self._genes.options.shape[1] + 2)
        work = (self._choices[1] * width * (8 + gaps) ** 2).cumsum() // _WORK
        self._edges = [0, *(np.flatnonzero(np.diff(work)) + 1).tolist(), count]

    def _run(self, luck: Floats) -> int:
        moved = 0
        for first, last in zip(self._edges, self._edges[1:], strict=False):
            self._start.courses.pulse()
            moved += _sweep(self._genes, first, last, luck, self._clusters, self._mixture, self._scratch)
        return moved

    def shake(self, temperature: float, rng: np.random.Generator) -> None:
        """One Gibbs sweep, on the posterior raised to the power 1 / temperature."""
        self._run(rng.gumbel(scale=temperature, size=self._choices))

    def climb(self, sweeps: int) -> State:
        """Move genes to their best clusters until none moves, or for at most so many sweeps."""
        for _ in range(sweeps):
            if not self._run(np.zeros(self._choices)):
                break
        return replace(self._start, labels=by_size(self._genes.labels))

    def probabilities(self) -> Floats:
        """Each gene's probability of being where it is, given where all the others are."""
        luck = np.zeros(self._choices)
        luck[:, 0] = np.inf
        self._run(luck)
        return self._genes.probabilities
