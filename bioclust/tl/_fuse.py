"""Extracting fused items and fused clusters from stored draws."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bioclust.engine.arrays import Ints
from bioclust.engine.mdi import fusion
from bioclust.messages import InputError
from bioclust.options.mdi import THRESHOLD
from bioclust.options.option import takes
from bioclust.options.run import JOBS
from bioclust.runtime import Map, executor
from bioclust.tl._mdi_slots import Stored, aligned

if TYPE_CHECKING:
    from mudata import MuData

_SLOTS = {"probability": np.nan, "error": np.nan, "cluster": 0}


@takes(THRESHOLD, JOBS)
def fuse(
    mdata: "MuData",
    datasets: Sequence[str] | Sequence[Sequence[str]] | None = None,
    *,
    threshold: float = 0.5,
    jobs: int | None = None,
    key: str = "mdi",
    copy: bool = False,
) -> "MuData | None":
    """Find the items that are fused across some datasets, and cluster them. Nothing is refitted.

    An item's probability of fusion is the share of draws in which it has one label in all those datasets.
    The fused clusters maximise the posterior expected adjusted Rand index, averaged over them.

    Parameters
    ----------
    mdata
        A result of `mdi`.
    datasets
        The names of two or more datasets, or a list of such lists. Left out, every subset of up to six
        datasets, and beyond that the pairs and the full set.
    {options}
    key
        The key of the result.
    copy
        Return a changed copy, and leave ``mdata`` alone.

    Returns
    -------
    None, or the copy. Adds or replaces these subsets in the following slots, which `bioclust.get.fused`
    reads (``obsm`` where samples were clustered):

    ``varm[key + "_fusion_probability"]``, ``varm[key + "_fusion_error"]``, ``varm[key + "_fusion_cluster"]``
        Items x subsets. The cluster is 0 for an item that is not fused.
    ``uns[key]["subsets"]``
        Each subset's datasets, as a bit mask, its threshold, and the fusion expected by chance.

    Examples
    --------
    >>> import bioclust as bc
    >>> mdata = bc.datasets.simulate_datasets(60, 3, rng=0)
    >>> bc.tl.mdi(mdata, rng=0)
    >>> bc.tl.fuse(mdata, ["binding", "expression"], threshold=0.9)
    >>> bc.get.fused(mdata, ["binding", "expression"])["cluster"].nunique()
    3
    """
    stored = Stored.of(mdata, key).copied() if copy else Stored.of(mdata, key)
    subsets = requested_subsets(stored, datasets)
    items = stored.sorted_items()
    with executor(jobs) as map_tasks:
        store_fusion(
            stored, stored.draws(range(len(stored.names)), items), items, subsets, threshold, map_tasks
        )
    return stored.mdata if copy else None


def requested_subsets(
    stored: Stored, datasets: Sequence[str] | Sequence[Sequence[str]] | None
) -> list[tuple[int, ...]]:
    if len(stored.names) < 2:
        raise InputError("Fusion needs two datasets or more, and this result has one.")
    if datasets is None:
        return fusion.default_subsets(len(stored.names))
    nested = not isinstance(datasets, str) and not any(isinstance(each, str) for each in datasets)
    subsets = list(dict.fromkeys(stored.subset(each) for each in (datasets if nested else [datasets])))  # type: ignore[arg-type]
    if not subsets or min(map(len, subsets)) < 2:
        raise InputError(f"Fusion needs two datasets or more, such as {','.join(stored.names[:2])}.")
    return subsets


def mask_of(subset: Sequence[int]) -> int:
    return sum(1 << k for k in subset)


def store_fusion(
    stored: Stored,
    draws: Ints,
    items: pd.Index,
    subsets: list[tuple[int, ...]],
    threshold: float,
    map_tasks: Map,
) -> None:
    """Work out the fusion of some subsets, and put it beside that of any others."""
    chains = stored.record["params"]["chains"]
    results = list(map_tasks(lambda subset: fusion.fuse(draws, subset, chains, threshold), subsets))
    table = pd.DataFrame(
        {
            "mask": [mask_of(subset) for subset in subsets],
            "threshold": threshold,
            "by_chance": [result.by_chance for result in results],
        }
    )
    columns = {
        name: aligned(
            np.column_stack([getattr(each, name) for each in results]), items, stored.frame().index, fill
        )
        for name, fill in _SLOTS.items()
    }
    if "subsets" in stored.record:
        kept = ~stored.record["subsets"]["mask"].isin(table["mask"]).to_numpy()
        table = pd.concat([stored.record["subsets"][kept], table], ignore_index=True)
        for name in _SLOTS:
            columns[name] = np.hstack(
                [stored.arrays()[f"{stored.key}_fusion_{name}"][:, kept], columns[name]]
            )
    members = [[k for k in range(len(draws)) if mask >> k & 1] for mask in table["mask"]]
    order = sorted(range(len(table)), key=lambda row: (len(members[row]), members[row]))
    # A new record, since `MuData.copy` shares the old one with its original.
    stored.mdata.uns[stored.key] = {**stored.record, "subsets": table.iloc[order].reset_index(drop=True)}
    for name, values in columns.items():  # Floats, since mudata 0.3 cannot update a container with integers.
        stored.arrays()[f"{stored.key}_fusion_{name}"] = values[:, order].astype(float)
