"""Bayesian agglomeration (the supplement's Steps 1 to 7), in O(N) memory.

Clusters stand in a row, each new one at its end, and each remembers its best partner among those before
it. When that partner is merged away the remembered gain is still an upper bound, so the cluster looks
again only once its gain is the highest of all.
"""

import math
from typing import NamedTuple

import numpy as np

from bioclust.engine.arrays import Floats, Ints
from bioclust.engine.cocluster.bounds import BLOCK, Singles, bound_logs, new_lanes, new_scratch, store
from bioclust.engine.cocluster.courses import Pulse
from bioclust.engine.cocluster.mixture import Clusters, Mixture, log_evidence
from bioclust.engine.jit import inlined, lean_kernel

_WORK = 300_000_000  # pairs x dimensions per call of the kernel: about a tenth of a second
_LOG_2 = math.log(2)
_MADE, _USED, _SEEN = range(3)


class Tree(NamedTuple):
    """Merge i joins two nodes into node N + i, and multiplies Eq. 14 and the sizes' n! by exp(gain)."""

    merges: Ints
    gains: Floats


class _Row(NamedTuple):
    """The slots of the row. One that was merged away has size 0, infinite evidence and no gain."""

    nodes: Ints
    sizes: Ints
    partners: Ints
    evidence: Floats
    gains: Floats
    lanes: Singles


@inlined
def _find_partner(row: _Row, slot: int, mixture: Mixture, clusters: Clusters, scratch: Singles) -> None:
    """Maximise Eq. 19 over the earlier slots, scoring exactly only those that the bound cannot reject."""
    best, partner = -math.inf, slot
    half_width = clusters.sums.shape[2] / 2
    own_size = row.sizes[slot]
    constants_0, constants_1 = mixture.constants[0, own_size:], mixture.constants[1, own_size:]
    own_power = mixture.shape + own_size * half_width
    for start in range(0, slot, BLOCK):
        count = min(BLOCK, slot - start)
        bound_logs(row.lanes, slot, start, count, mixture, scratch)
        sizes, evidence = row.sizes[start:], row.evidence[start:]
        for i in range(count):
            size = np.uint32(sizes[i])
            power = own_power + size * half_width
            larger = max(constants_0[size] - power * scratch[0, i], constants_1[size] - power * scratch[1, i])
            if larger + _LOG_2 - evidence[i] > best:
                gain = log_evidence(mixture, clusters, row.nodes[slot], row.nodes[start + i]) - evidence[i]
                # Equal genes pick their nearest twin, so that one merge does not outdate them all.
                if gain >= best:
                    best, partner = gain, start + i
    row.partners[slot] = partner
    row.gains[slot] = best - row.evidence[slot]


@lean_kernel
def _advance(
    row: _Row, marks: Ints, mixture: Mixture, clusters: Clusters, tree: Tree, scratch: Singles
) -> None:
    """Merge until the tree is whole, the row is full, or a share of the work is done."""
    leaves = len(tree.gains) + 1
    empty = len(clusters.sizes) - 1
    made, used, seen = marks[_MADE], marks[_USED], marks[_SEEN]
    work = 0
    while made < leaves - 1 and used < len(row.nodes) and work < _WORK:
        slot = seen
        if seen < used:
            node = row.nodes[slot]
            store(row.lanes, slot, mixture, clusters, node)
            row.sizes[slot] = clusters.sizes[node]
            row.evidence[slot] = log_evidence(mixture, clusters, node, empty)
            seen += 1
        else:
            best = -math.inf
            for other in range(used):
                if row.gains[other] > best:
                    best, slot = row.gains[other], other
            partner = row.partners[slot]
            if partner >= 0 and row.sizes[partner] > 0:
                a, b, node = row.nodes[partner], row.nodes[slot], leaves + made
                tree.merges[made, 0], tree.merges[made, 1], tree.gains[made] = a, b, best
                clusters.sizes[node] = clusters.sizes[a] + clusters.sizes[b]
                clusters.squares[node] = clusters.squares[a] + clusters.squares[b]
                for v in range(2):
                    for j in range(mixture.rank):
                        clusters.sums[node, v, j] = clusters.sums[a, v, j] + clusters.sums[b, v, j]
                row.sizes[slot] = row.sizes[partner] = 0
                row.evidence[slot] = row.evidence[partner] = math.inf
                row.gains[slot] = row.gains[partner] = -math.inf
                row.nodes[used] = node
                made += 1
                used += 1
                continue
        _find_partner(row, slot, mixture, clusters, scratch)
        work += slot * (mixture.rank + 8)
    marks[_MADE], marks[_USED], marks[_SEEN] = made, used, seen


def _new_row(count: int, rank: int) -> _Row:
    slots = count + max(count // 16, 64)
    lanes = new_lanes(slots, rank)
    nodes, sizes, partners = np.arange(slots), np.ones(slots, np.int64), np.zeros(slots, np.int64)
    return _Row(nodes, sizes, partners, np.zeros(slots), np.zeros(slots), lanes)


def _close_up(row: _Row, marks: Ints, rank: int) -> _Row:
    """Drop the slots that were merged away from a full row, whose last slot is yet to be seen."""
    kept = np.flatnonzero(row.sizes)
    closed = _new_row(len(kept), rank)
    for old, new in zip(row, closed, strict=True):
        np.asarray(new)[..., : len(kept)] = np.asarray(old).take(kept, axis=-1)
    moved = np.full(len(row.sizes) + 1, -1)  # the extra entry maps -1 to itself
    moved[kept] = np.arange(len(kept))
    closed.partners[:] = moved[closed.partners]
    marks[_USED], marks[_SEEN] = len(kept), len(kept) - 1
    return closed


def agglomerate(mixture: Mixture, leaves: Clusters, pulse: Pulse) -> Tree:
    """Merge the pair that most raises the posterior, until one cluster is left."""
    count = len(leaves.sizes)
    tree = Tree(np.zeros((count - 1, 2), np.int64), np.zeros(count - 1))
    clusters = Clusters._make(np.concatenate([each, np.zeros_like(each)]) for each in leaves)
    row = _new_row(count, mixture.rank)
    marks = np.array([0, count, 0])
    scratch = new_scratch()
    while marks[_MADE] < count - 1:
        pulse()
        if marks[_USED] == len(row.nodes):
            row = _close_up(row, marks, mixture.rank)
        _advance(row, marks, mixture, clusters, tree, scratch)
    return tree
