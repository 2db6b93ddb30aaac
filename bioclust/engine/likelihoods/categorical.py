"""Categorical features, each with its own level probabilities in each cluster.

Cells at the dataset's commonest level are not stored, so an item costs only as much as its other cells.
"""

import dataclasses
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from bioclust.engine.arrays import Bools, Floats, Ints
from bioclust.engine.draws import Stream
from bioclust.engine.jit import inlined, lean_kernel
from bioclust.engine.likelihoods._dataset import Dataset, Prepared
from bioclust.engine.likelihoods._protocol import Kernels, Likelihood
from bioclust.engine.likelihoods._selection import draw_inclusion, included_evidence


@dataclasses.dataclass(frozen=True, eq=False)
class Categorical(Likelihood):
    """Level 0 is the common one, and level L, one past the last, stands for a missing cell."""

    starts: Ints
    features: Ints
    levels: Ints
    logs: Floats  # levels + 1 x counts: log(count + prior); the last row has the prior's whole mass
    rising: Floats  # the running sums of those rows
    selecting: int
    pooled: Floats
    included: Floats
    clustered: Floats

    sizes: Ints
    counts: Ints  # slots x levels + 1 x features; row 0 counts the cells that are not common
    tallies: Ints  # slots x counts: how many features have each count in row 0, or empty if not kept
    fresh: Bools
    plain: Floats  # by slot: the score of an item whose cells are all common

    per_slot = ("sizes", "counts", "tallies", "fresh", "plain")
    latent = ("included",)
    scratch = ("clustered",)


def prepare(
    dataset: Dataset, *, concentration: float | Sequence[float] | None = None, select_features: bool = False
) -> Prepared:
    """``concentration`` is the Dirichlet prior: one number, or one for each level in increasing order.

    Left out, its mean is the level frequencies of the whole dataset and its mass half the number of levels.
    """
    cells = dataset.compressed()
    items, features = cells.shape
    values, frequencies = np.unique(cells.data[~np.isnan(cells.data)], return_counts=True)
    if zeros := items * features - cells.nnz:
        place = np.searchsorted(values, 0)
        values, frequencies = np.insert(values, place, 0), np.insert(frequencies, place, zeros)
    if concentration is None:
        prior = frequencies / frequencies.sum() * len(values) / 2
    elif np.size(concentration) in (1, len(values)):
        prior = np.ones(len(values)) * concentration
    else:
        raise ValueError(f"concentration needs one number for each of the {len(values)} levels")

    order = np.argsort(-frequencies, kind="stable")
    if (common := values[order[0]]) != 0:
        dense = dataset.dense()
        cells = sparse.csr_array(dense != common)
        cells.data = dense[dense != common]
    levels = np.append(np.argsort(order), len(values))[np.searchsorted(values, cells.data)]  # NaN sorts last
    logs = np.log(np.arange(items + 1) + np.append(prior[order], prior.sum())[:, None])
    counts = np.zeros((1, len(values) + 1, features), np.int32)
    np.add.at(counts[0], (levels, cells.indices), 1)
    counts[0, 0] = counts[0].sum(axis=0)
    # A tally of equal counts sums over the features faster, where they are many, alike and all in use.
    tallied = not select_features and not counts[0, -1].any() and counts.max() < features
    model = Categorical(
        starts=cells.indptr.astype(np.int64),
        features=cells.indices.astype(np.uint32),
        levels=levels.astype(np.uint32),
        logs=logs,
        rising=np.cumsum(logs, axis=1) - logs,
        selecting=int(select_features),
        pooled=np.zeros(features),
        included=np.ones(features),
        clustered=np.zeros(features),
        sizes=np.array([items]),
        counts=counts,
        tallies=np.zeros((1, counts.max() + 1 if tallied else 0), np.int32),
        fresh=np.zeros(1, bool),
        plain=np.zeros(1),
    )
    _add_evidence(model, 0, model.pooled)
    columns = cells.indices.astype(np.int64) * (len(values) + 1) + levels
    indicators = sparse.csr_array(
        ((levels < len(values)).astype(float), columns, cells.indptr), (items, counts[0].size)
    )
    return Prepared(model, {"concentration": prior, "select_features": select_features}, indicators)


@inlined
def _at(table: Floats, count: int) -> float:
    return table[np.uint64(count)]  # unsigned, so that Numba need not check for a negative index


@lean_kernel
def _add_evidence(model: Categorical, slot: int, result: Floats) -> None:
    size, counts, last = model.sizes[slot], model.counts[slot], len(model.rising) - 1
    common, mass = model.rising[0], model.rising[last]
    for f in range(len(result)):
        result[f] += _at(common, size - counts[0, f]) - _at(mass, size - counts[last, f])
    for level in range(1, last):
        rising, found = model.rising[level], counts[level]
        for f in range(len(result)):
            result[f] += _at(rising, found[f])


@lean_kernel
def _update(model: Categorical, item: int, slot: int, sign: int) -> None:
    counts, tallies = model.counts[slot], model.tallies[slot]
    for cell in range(model.starts[item], model.starts[item + 1]):
        f = model.features[cell]
        if len(tallies):
            tallies[counts[0, f]] -= 1
            tallies[counts[0, f] + sign] += 1
        counts[0, f] += sign
        counts[model.levels[cell], f] += sign
    model.sizes[slot] += sign
    model.fresh[slot] = False


@lean_kernel
def _clear(model: Categorical, slot: int) -> None:
    if model.sizes[slot] > 0:  # removing every item has left exact zeros
        for level in range(len(model.logs)):
            for f in range(len(model.included)):
                model.counts[slot, level, f] = 0
        for count in range(model.tallies.shape[1]):
            model.tallies[slot, count] = 0
    model.sizes[slot] = 0
    model.fresh[slot] = False


@inlined
def _refresh(model: Categorical, slot: int) -> None:
    size, counts, tallies, last = (
        model.sizes[slot],
        model.counts[slot],
        model.tallies[slot],
        len(model.logs) - 1,
    )
    common, mass = model.logs[0], model.logs[last]
    plain = 0.0
    if len(tallies):
        plain = len(model.included) * (common[size] - mass[size])
        # The tally of zero started at 0 and not at the number of features, which the line above makes up for.
        for count in range(min(size + 1, len(tallies))):
            plain += tallies[count] * _at(common, size - count)
    else:
        for f in range(len(model.included)):
            plain += model.included[f] * (
                _at(common, size - counts[0, f]) - _at(mass, size - counts[last, f])
            )
    model.plain[slot] = plain
    model.fresh[slot] = True


@lean_kernel
def _score(model: Categorical, item: int, slots: Ints, scores: Floats) -> None:
    common = model.logs[0]
    for position in range(len(slots)):
        if not model.fresh[slots[position]]:
            _refresh(model, slots[position])
        scores[position] = model.plain[slots[position]]
    for cell in range(model.starts[item], model.starts[item + 1]):
        f, level = model.features[cell], model.levels[cell]
        if model.included[f] == 0:
            continue
        own, missing = model.logs[level], level == len(model.logs) - 1
        for position in range(len(slots)):
            slot = np.uint64(slots[position])
            size, count = model.sizes[slot], model.counts[slot, level, f]
            # The cell takes the place of a common one; a missing cell takes its denominator away too.
            scores[position] += _at(own, size - count if missing else count)
            scores[position] -= _at(common, size - model.counts[slot, 0, f])


@lean_kernel
def _evidence(model: Categorical, slot: int) -> float:
    _add_evidence(model, slot, model.clustered)
    return included_evidence(model.included, model.clustered)


@lean_kernel
def _adapt(model: Categorical, slots: Ints, stream: Stream) -> float:
    if not model.selecting:
        return 0.0
    for position in range(len(slots)):
        _add_evidence(model, slots[position], model.clustered)
    for slot in range(len(model.fresh)):
        model.fresh[slot] = False
    return draw_inclusion(model.included, model.clustered, model.pooled, stream)


Categorical.kernels = Kernels(_update, _clear, _score, _evidence, adapt=_adapt)
