"""Whether independent halves of the chains would report the same thing."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bioclust.engine.arrays import Floats, Ints
from bioclust.engine.mdi.fusion import default_subsets, fused_draws, thinned
from bioclust.engine.partitions.agreement import adjusted_rand, overlap
from bioclust.engine.partitions.estimate import point_estimate

# For a verdict of convergence. Halves differ √2 times as much as whole runs, whose overlap is then 0.87.
LEAST_ARI, LEAST_OVERLAP = 0.90, 0.82
_AMPLE = 0.06
_DRAWS = 2500
_SLACK = 1.0  # so that a subset in which next to nothing is fused does not hinge on noise


class Halves(NamedTuple):
    """Agreement between two halves, averaged over a few ways of halving the chains."""

    ari: Floats  # by dataset
    overlap: Floats  # by default subset

    @property
    def margin(self) -> float:
        """By how much the worst figure exceeds what a verdict of convergence needs."""
        return float(np.r_[self.ari - LEAST_ARI, self.overlap - LEAST_OVERLAP].min())


def settled(margins: Mapping[int, float]) -> bool:
    """Whether a run may stop early, given the `Halves.margin` at each length so far.

    A run that looks often must not stop on luck. So its margin must be ample, or have been positive on
    average since the run was a quarter as long, when its errors were twice as large.

    >>> settled({2000: 0.03, 4000: 0.01}), settled({2000: 0.03, 4000: -0.01, 8000: 0.01})
    (False, True)
    """
    length = max(margins)
    recent = [margin for each, margin in margins.items() if 4 * each >= length]
    steady = 4 * min(margins) <= length and sum(recent) >= 0
    return margins[length] >= (0 if steady else _AMPLE)


def dataset_estimate(draws: Ints, trials: int = 200) -> Ints:
    """The clustering of one dataset's draws x items, with −1 where it measured none.

    Binder's loss with a low bar parts items only where the draws mostly do. The adjusted Rand index also
    divides a cluster whose divisions are in doubt, and how it does so changes with the seed.
    """
    measured = draws[0] >= 0
    labels = np.full(len(measured), -1)
    labels[measured] = point_estimate(draws[None][:, :, measured], trials, adjusting=False)
    return labels


def _halvings(chains: int) -> list[tuple[Sequence[int], Sequence[int]]]:
    numbers = range(chains)
    firsts = [numbers[: chains // 2], numbers[1::2], [c for c in numbers if c % 4 in (1, 2)]]
    return [(first, [c for c in numbers if c not in first]) for first in firsts[: chains - 1]]


def _fusion_overlaps(draws: Ints) -> Floats:
    datasets, chains = draws.shape[:2]
    overlaps = []
    for subset in default_subsets(datasets):
        by_chain = fused_draws(draws, subset).mean(axis=1)
        pairs = ([by_chain[list(half)].mean(axis=0) for half in halves] for halves in _halvings(chains))
        overlaps.append(np.mean([overlap(first, second, _SLACK) for first, second in pairs]))
    return np.array(overlaps)


def compare_halves(draws: Ints, map_tasks: Callable[..., Any]) -> Halves:
    """Compare the halves of datasets x chains x draws x items, of two chains or more."""
    datasets, chains, _, items = draws.shape
    halves = list(itertools.chain(*_halvings(chains)))

    def estimate(task: tuple[int, Sequence[int]]) -> Ints:
        own = draws[task[0], list(task[1])].reshape(1, -1, items)
        return dataset_estimate(thinned(own, _DRAWS)[0], trials=100)

    labels = np.array(list(map_tasks(estimate, itertools.product(range(datasets), halves))))
    ari = adjusted_rand(labels[0::2], labels[1::2]).reshape(datasets, -1).mean(axis=1)
    return Halves(ari, _fusion_overlaps(draws))
