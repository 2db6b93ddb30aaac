"""Choosing which experiments to cluster together, by cross-validation on the interior times."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from bioclust.engine.arrays import Bools, Floats, Ints
from bioclust.engine.cocluster.courses import Courses
from bioclust.engine.cocluster.posterior import State
from bioclust.engine.cocluster.search import Search, search

#: Up to this many experiments, every grouping is scored.
EXHAUSTIVE = 5

Group = tuple[int, ...]
Grouping = tuple[Group, ...]


class Selection(NamedTuple):
    """Each grouping's score in each fold, best first; and a chain of mergers that passes through the best."""

    scores: dict[Grouping, Floats]
    mergers: list[Grouping]


def make_folds(times: Floats, experiments: Ints, most: int | None = None) -> Bools:
    """Folds x columns: fold r leaves out each experiment's r-th interior time, with its replicates."""
    ranks = np.empty(len(times), int)
    for experiment in np.unique(experiments):
        own = np.unique(times[experiments == experiment], return_inverse=True)[1]
        ranks[experiments == experiment] = np.where(own == own.max(), 0, own)
    count = min(ranks.max(), most or ranks.max())
    chosen = 1 + (2 * np.arange(count) + 1) * ranks.max() // (2 * max(count, 1))
    return ranks == chosen[:, None]


def held_out_score(courses: Courses, held_out: Bools, settings: Search, seed: int) -> float:
    """The log predictive density of some columns, under the clusters, Σ and q fitted without them."""
    if not courses.observed[:, held_out].any():
        return 0.0
    known = courses.observed[:, ~held_out].sum(axis=1) > 0
    found = search(courses.subset(known, ~held_out), settings, np.random.default_rng(seed)).state
    # Genes that are known by their left-out values alone share one more cluster.
    labels = np.full(len(known), found.labels.max() + 1)
    labels[known] = found.labels
    return State(courses, found.coupling, labels).log_likelihood - found.log_likelihood


def groupings(count: int) -> Iterator[Grouping]:
    """Every partition of so many experiments."""
    if count == 0:
        yield ()
        return
    for smaller in groupings(count - 1):
        yield (*smaller, (count - 1,))
        for k, group in enumerate(smaller):
            yield (*smaller[:k], (*group, count - 1), *smaller[k + 1 :])


def _mergers(grouping: Grouping) -> list[Grouping]:
    return [
        tuple(sorted([tuple(sorted(a + b)), *(group for group in grouping if group not in (a, b))]))
        for a, b in combinations(grouping, 2)
    ]


def _within(finer: Grouping, coarser: Grouping) -> bool:
    return all(any(set(part) <= set(whole) for whole in coarser) for part in finer)


def select(count: int, score_groups: Callable[[list[Group]], Floats]) -> Selection:
    """Score groupings of ``count`` experiments; ``score_groups`` gives groups x folds, and sees each once."""
    by_group: dict[Group, Floats] = {}
    scores: dict[Grouping, Floats] = {}

    def best_of(candidates: Iterable[Grouping]) -> Grouping:
        candidates = list(candidates)
        # The largest fits go first, so that the workers finish together.
        new = sorted({g for each in candidates for g in each} - set(by_group), key=lambda g: (-len(g), g))
        if new:
            by_group.update(zip(new, score_groups(new), strict=True))
        scores.update({each: np.sum([by_group[group] for group in each], axis=0) for each in candidates})
        return max(candidates, key=lambda each: scores[each].sum())

    mergers: list[Grouping] = [tuple((experiment,) for experiment in range(count))]
    best = best_of(groupings(count) if count <= EXHAUSTIVE else mergers)
    while len(mergers[-1]) > 1:
        options = _mergers(mergers[-1])
        mergers.append(best_of([each for each in options if _within(each, best)] or options))
    return Selection(dict(sorted(scores.items(), key=lambda item: -item[1].sum())), mergers)
