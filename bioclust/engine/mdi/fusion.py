"""Fusion across sets of datasets (Kirk et al., section 2.4).

Draws are datasets x draws x items, with −1 where a dataset did not measure an item.
"""

import itertools
from typing import NamedTuple

import numpy as np

from bioclust.engine.arrays import Floats, Ints
from bioclust.engine.partitions.estimate import point_estimate

ALL_SUBSETS_UP_TO = 6
_BATCHES = 5
_CLUSTERING_DRAWS = 1500


class Fusion(NamedTuple):
    probability: Floats  # NaN for an item that some dataset did not measure
    error: Floats
    cluster: Ints  # from 1, or 0 where the item is not fused
    by_chance: float  # the expected number of fused items, were each dataset's labels shuffled


def default_subsets(datasets: int) -> list[tuple[int, ...]]:
    """Every set of two or more datasets; beyond six datasets, the pairs and the full set."""
    sizes = range(2, datasets + 1) if datasets <= ALL_SUBSETS_UP_TO else (2, datasets)
    return [subset for size in sizes for subset in itertools.combinations(range(datasets), size)]


def fused_draws(draws: Ints, subset: tuple[int, ...]) -> np.ndarray:
    """Draws x items: whether the item is measured, and has one label, throughout the subset."""
    fused = draws[subset[0]] >= 0
    for k in subset[1:]:
        fused &= draws[k] == draws[subset[0]]
    return fused


def thinned(draws: Ints, most: int) -> Ints:
    return draws[:, :: -(-draws.shape[1] // most)]


def by_size(labels: Ints) -> Ints:
    """Renumber clusters from 1, largest first; ties keep their order."""
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels] + 1


def fuse(draws: Ints, subset: tuple[int, ...], chains: int, threshold: float) -> Fusion:
    fused = fused_draws(draws, subset)
    measured = draws[list(subset), 0].min(axis=0) >= 0
    probability = np.where(measured, fused.mean(axis=0), np.nan)
    # Batch means catch slow mixing within chains, and the chains' own means catch separate modes.
    error = np.zeros(len(measured))
    for parts in (chains, min(chains * _BATCHES, len(fused))):
        if parts > 1:
            means = np.array([part.mean(axis=0) for part in np.array_split(fused, parts)])
            error = np.maximum(error, means.std(axis=0, ddof=1) / np.sqrt(parts))
    cluster = np.zeros(len(measured), np.int64)
    if (chosen := probability > threshold).any():
        some = thinned(draws, _CLUSTERING_DRAWS // len(subset))
        cluster[chosen] = by_size(point_estimate(some[list(subset)][:, :, chosen], trials=20))
    chance = _by_chance(thinned(draws, 100)[list(subset)][:, :, measured])
    return Fusion(probability, np.where(measured, error, np.nan), cluster, chance)


def _by_chance(draws: Ints) -> float:
    _, count, items = draws.shape
    width = int(draws.max(initial=0)) + 1
    cells = draws + width * np.arange(count)[:, None]
    shares = [np.bincount(each.ravel(), minlength=count * width) / max(items, 1) for each in cells]
    return float(items * np.prod(shares, axis=0).sum() / count)


def shared_numbers(estimates: Ints, draws: Ints) -> Ints:
    """Number each dataset's clusters from 1, so that clusters that are fused have the same number.

    Two clusters are fused if the items that they have in common are, on average, more likely fused than not.
    The largest set of fused clusters comes first. An unmeasured item, −1 in ``estimates``, gets 0.
    """
    offsets = np.concatenate([[0], np.cumsum(estimates.max(axis=1) + 1)])
    nodes = np.where(estimates >= 0, estimates + offsets[:-1, None], -1)
    links = []
    for pair in itertools.combinations(range(len(draws)), 2):
        both = (nodes[list(pair)] >= 0).all(axis=0)
        cells, cell_of, sizes = np.unique(
            nodes[list(pair)][:, both], axis=1, return_inverse=True, return_counts=True
        )
        mass = np.bincount(cell_of.ravel(), fused_draws(draws, pair).mean(axis=0)[both], len(sizes))
        links += [(-m, a, b) for m, (a, b), size in zip(mass, cells.T, sizes, strict=True) if m > size / 2]
    group = np.arange(offsets[-1])
    dataset = np.repeat(np.arange(len(draws)), np.diff(offsets))
    for _, a, b in sorted(links):
        if not np.intersect1d(dataset[group == group[a]], dataset[group == group[b]]).size:
            group[group == group[b]] = group[a]
    numbers = np.zeros_like(nodes)
    numbers[nodes >= 0] = by_size(group[nodes[nodes >= 0]])
    return numbers
