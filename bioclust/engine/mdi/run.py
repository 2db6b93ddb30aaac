"""Running chains in short blocks, so that they can be spread over workers, interrupted and resumed."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from bioclust.engine.arrays import Floats, Ints
from bioclust.engine.mdi.chain import Sampler, default_schedule
from bioclust.engine.mdi.matching import match_labels
from bioclust.engine.mdi.problem import Problem, Snapshot

FIRST_STAGE = 1000
TEMPERED = 100  # sweeps, at most
_FIRST_POWER = 0.05
_MOST_SWEEPS = 48_000
_RUN_WORK = 120_000_000
_BLOCK_WORK = 300_000
_STORED_LABELS = 12_000_000


@dataclasses.dataclass(frozen=True, eq=False)
class Draws:
    """One chain's recorded sweeps; the first axis of each array is the draw."""

    sweeps: Ints
    labels: Ints  # x datasets x items
    alpha: Floats  # x datasets
    phi: Floats  # x pairs, in the order of numpy.triu_indices
    log_likelihood: Floats  # x datasets
    included: np.ndarray  # x the features of all the datasets that select them

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def __getitem__(self, chosen: Any) -> "Draws":
        return Draws(**{name: array[chosen] for name, array in self.arrays().items()})

    @classmethod
    def joined(cls, parts: Sequence["Draws"]) -> "Draws":
        return cls(
            **{name: np.concatenate([getattr(part, name) for part in parts]) for name in parts[0].arrays()}
        )


@dataclasses.dataclass(frozen=True)
class Plan:
    """What is fixed before the chains start. The run's length is not: it goes by stages."""

    chains: int
    tempered: int
    block: int
    most_draws: int  # for each chain
    matched: bool

    @classmethod
    def of(cls, problem: Problem, chains: int, first_stage: int, matched: bool) -> "Plan":
        most = np.clip(_STORED_LABELS // problem.rows.size, 400, 4000) // chains
        block = max(1, int(_BLOCK_WORK / problem.work))
        return cls(chains, min(TEMPERED, first_stage // 5), block, max(int(most), 50), matched)

    def kept(self, sweeps: Ints, length: int) -> np.ndarray:
        """Which sweeps a run of this length keeps. A longer run never needs one that a shorter drops."""
        burn_in, gap = max(length // 4, self.tempered), 1
        while (length - burn_in) // gap > self.most_draws:
            gap *= 2
        return (sweeps > burn_in) & (sweeps % gap == 0)


@dataclasses.dataclass(eq=False)
class Run:
    """The chains after ``done`` sweeps, on their way to ``length``."""

    snapshots: list[Snapshot]
    parts: list[list[Draws]]
    done: int = 0
    length: int = 0

    @classmethod
    def start(cls, problem: Problem, plan: Plan, seed: int) -> "Run":
        seeds = np.random.SeedSequence(seed).spawn(plan.chains)
        return cls([Snapshot.first(problem, each) for each in seeds], [[] for _ in seeds])

    def draws(self) -> list[Draws]:
        self.parts = [[Draws.joined(parts)] if len(parts) > 1 else parts for parts in self.parts]
        return [parts[0] for parts in self.parts]

    def extend(
        self, problem: Problem, plan: Plan, length: int, map_tasks: Callable[..., Any]
    ) -> Iterator[int]:
        """Run to this length, yielding the number of sweeps done after each block."""
        self.length = length
        self.parts = [[part[plan.kept(part.sweeps, length)] for part in parts] for parts in self.parts]
        task = functools.partial(_advance, problem, plan, length)
        while self.done < length:
            stop = min(length, (self.done // plan.block + 1) * plan.block)
            results = list(map_tasks(task, self.snapshots, [range(self.done, stop)] * plan.chains))
            self.snapshots = [snapshot for snapshot, _ in results]
            for parts, (_, draws) in zip(self.parts, results, strict=True):
                parts.append(draws)
            self.done = stop
            yield stop


def default_bound(problem: Problem) -> int:
    """The most sweeps that an automatic run takes: fewer where each costs more."""
    return max(
        each for each in stages(None, _MOST_SWEEPS) if each <= max(_RUN_WORK / problem.work, FIRST_STAGE)
    )


def stages(sweeps: int | None, most: int) -> list[int]:
    """The lengths at which a run may stop.

    >>> stages(None, 5000), stages(300, 5000)
    ([1000, 1500, 2000, 3000, 4000, 5000], [300])
    """
    if sweeps is not None:
        return [sweeps]
    lengths = (FIRST_STAGE * 2**doubling * halves // 2 for doubling in range(30) for halves in (2, 3))
    return [*(length for length in lengths if length < most), most]


def _advance(
    problem: Problem, plan: Plan, length: int, snapshot: Snapshot, block: range
) -> tuple[Snapshot, Draws]:
    sampler = Sampler(problem, snapshot)
    datasets, items = problem.rows.shape
    moves = default_schedule(datasets)
    sweeps = np.array(block) + 1
    powers = _FIRST_POWER ** np.maximum(1 - sweeps / max(plan.tempered, 1), 0)
    ends = np.flatnonzero(plan.kept(sweeps, length)) + 1
    count, pairs = len(ends), np.triu_indices(datasets, 1)
    selected = [each.included for each in sampler.likelihoods if getattr(each, "selecting", False)]  # type: ignore[attr-defined]
    draws = Draws(
        sweeps=sweeps[ends - 1],
        labels=np.empty((count, datasets, items), np.int16),
        alpha=np.empty((count, datasets)),
        phi=np.empty((count, len(pairs[0]))),
        log_likelihood=np.empty((count, datasets)),
        included=np.empty((count, sum(map(len, selected))), bool),
    )
    start = 0
    for draw, end in enumerate(ends):
        sampler.run(moves, powers[start:end])
        start = end
        draws.labels[draw] = sampler.chain.labels
        draws.alpha[draw] = sampler.chain.alpha
        draws.phi[draw] = sampler.chain.coupling.phi[pairs]
        draws.log_likelihood[draw] = sampler.log_likelihood()
        if selected:
            draws.included[draw] = np.concatenate(selected)
    sampler.run(moves, powers[start:])
    if plan.matched:
        match_labels(draws.labels, problem.rows >= 0, problem.components)
    return sampler.snapshot(), draws
