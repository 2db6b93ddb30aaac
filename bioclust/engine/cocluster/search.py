"""The EM loop, which alternates between the partition and the experiments' covariance."""

from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from bioclust.engine.cocluster.agglomerate import Tree
from bioclust.engine.cocluster.courses import Courses
from bioclust.engine.cocluster.mixture import Coupling
from bioclust.engine.cocluster.posterior import State
from bioclust.engine.cocluster.relocate import Mover
from bioclust.engine.cocluster.sampler import Estimate, Sampler, flat, negligible
from bioclust.engine.cocluster.tree import best_cut, greedy_tree, tree_through

_OPTIONS = 10  # clusters offered to each gene in the search
_TEMPERATURES = (1.0, 0.8, 0.6, 0.4)
_SWEEPS = 4
_POLISHES = 6
_height = attrgetter("log_posterior")


@dataclass(frozen=True)
class Search:
    """The algorithm, and the most EM rounds and Metropolis steps per round."""

    algorithm: str
    rounds: int
    steps: int

    @property
    def refine(self) -> bool:
        return self.algorithm == "refined"


class Round(NamedTuple):
    """How one round of EM ended."""

    clusters: int
    log_posterior: float
    q: float
    steps: int


class Outcome(NamedTuple):
    """The state found, the plain tree and its best cut under the same Σ and q, and the way there."""

    state: State
    greedy: State
    greedy_tree: Tree
    rounds: list[Round]
    settled: bool


def _refined(state: State, rng: np.random.Generator, shake: bool = True) -> State:
    """Relocate genes, then split or merge clusters along their tree; never end lower."""
    if len(state.labels) == 1:
        return state
    mover = Mover(state, _OPTIONS)
    for temperature in _TEMPERATURES if shake else ():
        mover.shake(temperature, rng)
    moved = mover.climb(_SWEEPS)
    return max(state, best_cut(moved, tree_through(moved)), key=_height)


def _polished(state: State, rng: np.random.Generator) -> State:
    for polish in range(_POLISHES):
        state, before = _refined(state, rng, shake=polish == 0), state
        if polish and state is before:
            break
    return state


def _moved_by(old: Coupling, estimate: Estimate) -> float:
    """The largest change in Σ or q, in posterior deviations or in `negligible` amounts, whichever is less."""
    units = np.maximum(estimate.deviations, negligible(estimate.coupling))
    return float((np.abs(flat(estimate.coupling) - flat(old)) / units).max())


def search(courses: Courses, settings: Search, rng: np.random.Generator) -> Outcome:
    """Run the supplement's EM algorithm. Every gene must have a value."""
    state = State(courses, Coupling(np.eye(courses.n_experiments), 0.5), np.arange(len(courses.values)))
    sampler = Sampler(courses, rng)
    visited: list[State] = []
    rounds: list[Round] = []
    change = np.inf
    while len(rounds) < settings.rounds and change >= 1:
        # While Σ is on the move, a fresh tree beats mending a partition that was made under another.
        if not settings.refine or change > 8:
            fresh = best_cut(state, greedy_tree(state))
            state = max(state, fresh, key=_height) if settings.refine and rounds else fresh
        if settings.refine:
            state = _refined(state, rng)
        estimate = sampler.estimate(state, settings.steps)
        # A partition that was seen before has the same posterior for Σ and q; EM would go round in circles.
        repeated = any(np.array_equal(state.labels, earlier.labels) for earlier in visited)
        change = 0 if repeated else _moved_by(state.coupling, estimate)
        state = replace(state, coupling=estimate.coupling)
        visited.append(state)
        rounds.append(
            Round(int(state.labels.max()) + 1, state.log_posterior, state.coupling.q, estimate.steps)
        )

    if settings.refine:
        state = max(visited, key=_height, default=state)
    tree = greedy_tree(state)
    greedy = best_cut(state, tree)
    state = _polished(max(state, greedy, key=_height), rng) if settings.refine else greedy
    return Outcome(state, greedy, tree, rounds, change < 1)
