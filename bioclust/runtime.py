"""What every fit shares: its seed, and the executor that runs its independent tasks."""

import contextlib
import functools
import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from bioclust.messages import logger
from bioclust.options.run import SEED

Seed = int | np.random.Generator | None
#: Like the built-in ``map``: results come lazily, in the order of the tasks.
Map = Callable[..., Iterator[Any]]


def resolve_seed(rng: Seed) -> int:
    """Turn a function's ``rng`` argument into the integer that is stored with its result."""
    # Drawn seeds fit R's integers, so that they can be given back from any front end.
    if isinstance(rng, np.random.Generator):
        return int(rng.integers(2**31 - 1))
    if rng is None:
        seed = secrets.randbelow(2**31 - 1)
        logger.info("No seed was given; using %d.", seed)
        return seed
    return int(SEED.checked(rng))


def cores(jobs: int | None) -> int:
    """The number of threads to use."""
    if jobs is not None:
        return jobs
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _itself(function: Callable[..., Any]) -> Callable[..., Any]:
    return function


def _alone(function: Callable[..., Any], *arguments: Any) -> Any:
    with threadpool_limits(1):
        return function(*arguments)


@contextlib.contextmanager
def executor(jobs: int | None = None, client: Any = None) -> Iterator[Map]:
    """Yield a ``map`` that runs tasks on local threads, or on the cluster of a Dask ``client``.

    A task must depend on its arguments alone and return all that it changed, since Dask may run it
    elsewhere, or twice. Linear algebra gets one thread, which keeps its rounding the same everywhere.
    """
    with threadpool_limits(1):
        if client is not None:
            # A function may carry much data. As a task of its own it travels once, and outlives a worker.
            shipped = functools.cache(lambda function: client.submit(_itself, function, pure=False))

            def remote(function: Callable[..., Any], *iterables: Iterable[Any]) -> Iterator[Any]:
                tasks = zip(*iterables, strict=False)
                futures = [client.submit(_alone, shipped(function), *task, pure=False) for task in tasks]
                return (future.result() for future in futures)

            yield remote
            return
        pool = ThreadPoolExecutor(cores(jobs))
        try:
            yield pool.map
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
