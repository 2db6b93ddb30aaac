"""The arithmetic of each preprocessing step, on one dataset.

Genes are in ``var`` and samples in ``obs``, whichever of them are clustered.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from bioclust.io._duplicates import combine_rows, repeated_ids
from bioclust.io._items import ItemTable, item_table, other_axis
from bioclust.io._models import value_kind
from bioclust.io._times import REPLICATE
from bioclust.io._words import some
from bioclust.messages import InputError
from bioclust.pp._levels import centred

Done = tuple[AnnData, str]  # the new data, and a sentence on what was done
_CONTINUOUS = ("counts", "intensities", "real")
_FEW_GENES = 10


class Unsuited(InputError):
    """The step does not apply to this kind of data."""


def _table(adata: AnnData, axis: str, kinds: Sequence[str], needs: str) -> ItemTable:
    table = item_table(adata, axis)
    if value_kind(table) not in kinds:
        raise Unsuited(f"it needs {needs}")
    return table


def _genes(adata: AnnData, axis: str) -> ItemTable:
    """Continuous data with a row for each gene, or for each item if that is a time course."""
    table = _table(adata, axis, _CONTINUOUS, "continuous values")
    return table if axis == "var" or table.times is not None else item_table(adata, "var")


def _gene_axis(adata: AnnData, table: ItemTable) -> str:
    return "var" if table.items is adata.var.index else "obs"


def _with_values(adata: AnnData, table: ItemTable, values: Any) -> AnnData:
    result = adata.copy()
    result.X = values.T if _gene_axis(adata, table) == "var" else values
    return result


def _kept(adata: AnnData, axis: str, keep: np.ndarray, remedy: str) -> AnnData:
    if not keep.any():
        raise InputError(f"nothing would be left. {remedy}")
    return (adata[keep] if axis == "obs" else adata[:, keep]).copy()


def normalize(adata: AnnData, axis: str, _: bool) -> Done:
    table = _genes(adata, axis)
    if table.observed().min() < 0 or (value_kind(table) == "real" and table.observed().max() < 50):
        raise Unsuited("it needs counts, and these look like log values")
    factors = _size_factors(table)
    values = table.values
    if sparse.issparse(values):
        values.data = np.log2(values.data / factors[values.indices] + 1)
    else:
        values = np.log2(values / factors + 1)
    result = _with_values(adata, table, values)
    getattr(result, other_axis(_gene_axis(adata, table)))["size_factor"] = factors
    return (
        result,
        f"took log2(count / size factor + 1), with factors {factors.min():.2f} to {factors.max():.2f}",
    )


def _size_factors(table: ItemTable) -> np.ndarray:
    """Anders and Huber's median of ratios, from the genes that every sample counted."""
    values = table.values
    stored = sparse.issparse(values)
    totals = np.asarray(values.sum(axis=0)).ravel() if stored else np.nansum(values, axis=0)
    if not (totals > 0).all():
        empty = some(table.features[~(totals > 0)])
        raise InputError(f"{empty} have no counts. Leave them out, with --ignore-columns.")
    counted = values[np.asarray((values > 0).sum(axis=1)).ravel() == values.shape[1]]
    if counted.shape[0] < min(_FEW_GENES, values.shape[0] / 2):  # Sparse counts leave only their totals.
        return totals / np.exp(np.log(totals).mean())
    logs = np.log(counted.toarray() if stored else counted)
    return np.exp(np.median(logs - logs.mean(axis=1, keepdims=True), axis=0))


def log(adata: AnnData, axis: str, _: bool) -> Done:
    table = _genes(adata, axis)
    lowest, values = table.observed().min(), table.values
    if lowest < 0:
        raise Unsuited("it needs values that are not negative")
    offset = float(lowest == 0)
    if sparse.issparse(values):
        values.data = np.log2(values.data + offset)
    else:
        values = np.log2(values + offset)
    return _with_values(adata, table, values), "took log2(x + 1)" if offset else "took log2(x)"


def _logs(adata: AnnData, axis: str) -> ItemTable:
    """Genes on a scale where differences mean something."""
    table = _genes(adata, axis)
    if value_kind(table) != "real":
        raise Unsuited("it needs log values, so add --normalize or --log")
    return table


def baseline(adata: AnnData, axis: str, time: float) -> Done:
    table = _logs(adata, axis)
    if table.times is None:
        raise Unsuited("it needs a time course")
    values = table.dense()
    for columns in table.experiment_columns():
        start = columns[np.isclose(table.times[columns], time)]
        if not len(start):
            which = "the data" if table.experiments is None else repr(str(table.experiments[columns[0]]))
            times = ", ".join(f"{each:g}" for each in np.unique(table.times[columns]))
            raise InputError(f"{which} has no time {time:g}. Its times are {times}.")
        values[:, columns] -= pd.DataFrame(values[:, start]).mean(axis=1).to_numpy()[:, None]
    return _with_values(adata, table, values), f"took log ratios against time {time:g}"


def responsive(adata: AnnData, axis: str, change: float) -> Done:
    table = _logs(adata, axis)
    values, spans = table.dense(), np.zeros(len(table.items))
    for columns in table.experiment_columns():
        means = (
            pd.DataFrame(values[:, columns].T)
            .groupby(columns if table.times is None else table.times[columns])
            .mean()
        )
        spans = np.fmax(spans, (means.max() - means.min()).to_numpy())
    keep = spans >= change
    result = _kept(adata, _gene_axis(adata, table), keep, f"The largest change is {spans.max():.3g}.")
    return result, f"kept the {keep.sum():,} of {len(keep):,} genes that change by at least {change:g}"


def top_variable(adata: AnnData, axis: str, count: int) -> Done:
    table = _logs(adata, axis)
    squares = np.zeros(len(table.items))
    for columns in table.experiment_columns():
        block = table.values[:, columns]
        if sparse.issparse(block):
            squares += np.ravel(block.power(2).sum(axis=1)) - np.ravel(block.sum(axis=1)) ** 2 / len(columns)
        else:
            squares += np.nan_to_num(pd.DataFrame(block).var(axis=1, ddof=0).to_numpy()) * len(columns)
    keep = np.zeros(len(squares), dtype=bool)
    # Ties go by ID, so that the order of the rows does not matter.
    keep[np.lexsort((table.items.to_numpy().astype(str), -squares.astype(np.float32)))[:count]] = True
    result = _kept(adata, _gene_axis(adata, table), keep, "")
    return result, f"kept the {keep.sum():,} most variable of {len(keep):,} genes"


def average_replicates(adata: AnnData, axis: str, _: bool) -> Done:
    table = _table(adata, axis, _CONTINUOUS, "continuous values")
    features = getattr(adata, other_axis(axis))
    if table.times is not None:
        experiments = table.times if table.experiments is None else table.experiments
        codes = pd.MultiIndex.from_arrays([experiments, table.times]).factorize()[0]
    else:
        codes, stems = pd.factorize(_stems(features.get("header", features.index)))
        if np.bincount(codes).min() < 2 or len(stems) < 2:
            raise Unsuited("it needs repeated times, or headers such as wt1, wt2, mut1, mut2")
    first = np.zeros(len(codes), dtype=bool)
    first[np.unique(codes, return_index=True)[1]] = True
    result = _kept(adata, other_axis(axis), first, "")
    means = pd.DataFrame(table.dense().T).groupby(codes).mean().to_numpy(copy=True)
    result.X = means if axis == "var" else means.T
    frame = getattr(result, other_axis(axis))
    varying = [column for column in frame if features[column].groupby(codes).nunique().max() > 1]
    setattr(result, other_axis(axis), frame.drop(columns=varying))
    if table.times is None:
        setattr(result, other_axis(axis) + "_names", list(stems))
    return result, f"averaged {len(codes):,} replicates into {first.sum():,} columns"


def _stems(headers: Sequence[str]) -> pd.Index:
    """Headers without the number of their replicate."""
    typed = pd.Index(list(headers))
    if typed.has_duplicates:
        return typed
    marked = all(REPLICATE.search(header) for header in typed)
    # In wtR1 the R belongs to the name, so a lone r marks a replicate only after a separator.
    ending = (
        REPLICATE
        if marked and not any(re.search(r"[^\W_][rR]\d+$", h) for h in typed)
        else re.compile(r"\d+$")
    )
    return pd.Index([ending.sub("", header).strip(" _.-") for header in typed])


def centre(adata: AnnData, axis: str, _: bool) -> Done:
    table = _genes(adata, axis)
    return _with_values(adata, table, _centred(table)), "centred each gene"


def scale(adata: AnnData, axis: str, _: bool) -> Done:
    table = _genes(adata, axis)
    values = _centred(table)
    spread = pd.DataFrame(values).std(axis=1).to_numpy()
    values /= np.where(spread > 0, spread, 1)[:, None]
    return _with_values(adata, table, values), "centred each gene and scaled it to standard deviation 1"


def _centred(table: ItemTable) -> np.ndarray:
    values = table.dense()
    if table.times is None:
        return values - pd.DataFrame(values).mean(axis=1).to_numpy()[:, None]
    for columns in table.experiment_columns():
        values[:, columns] = centred(values[:, columns])
    return values


def discretize(adata: AnnData, axis: str, quantiles: str | Sequence[float]) -> Done:
    try:
        cuts = np.array(
            quantiles.split(",") if isinstance(quantiles, str) else quantiles, dtype=float, ndmin=1
        )
    except ValueError:
        cuts = np.array([])
    if not len(cuts) or not (np.diff([0, *cuts, 1]) > 0).all():
        raise InputError(f"it takes rising quantiles between 0 and 1, such as 0.25,0.75, not {quantiles!r}.")
    table = _genes(adata, axis)
    values = table.dense()
    measured = ~np.isnan(values).all(axis=1)
    rows = values[measured]
    tolerance = 1e-12 * np.nanmax(abs(rows), axis=1, keepdims=True)  # Rounding must not break a tie.
    levels = 1 + sum(rows > edge[:, None] + tolerance for edge in np.nanquantile(rows, cuts, axis=1))
    values[measured] = np.where(np.isnan(rows), np.nan, levels)
    shown = ", ".join(f"{cut:g}" for cut in cuts)
    return _with_values(
        adata, table, values
    ), f"cut each gene into {len(cuts) + 1} levels at the quantiles {shown}"


def min_ones(adata: AnnData, axis: str, count: int) -> Done:
    table = _table(adata, axis, ("binary",), "zeros and ones")
    ones = np.ravel((table.values == 1).sum(axis=0))
    keep = ones >= count
    result = _kept(adata, other_axis(axis), keep, f"No feature has more than {ones.max()} ones.")
    return result, f"kept the {keep.sum():,} of {len(keep):,} features that have at least {count} ones"


def combine_duplicates(adata: AnnData, axis: str, how: str) -> Done:
    rows = adata if axis == "obs" else adata.copy().T
    combined = combine_rows(rows, how)
    detail = f"combined {len(repeated_ids(rows.obs_names)):,} repeated IDs by their {how}"
    return combined if axis == "obs" else combined.T, detail
