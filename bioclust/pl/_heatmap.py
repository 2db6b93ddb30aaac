"""All the data, in the order of the clusters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from bioclust import get
from bioclust.engine.arrays import Floats, Ints
from bioclust.get._cocluster import GroupKey, stored_group
from bioclust.pl._canvas import KEY_WIDTH, colour_key, grid, label, numbers
from bioclust.pl._cocluster import chosen_experiments
from bioclust.pl._colours import GREY, INK, SIGNED
from bioclust.pl._marks import NAMED_ROWS, cluster_strip, display_names, name_items, rows_image, signed_limit
from bioclust.pl._text import SMALL, counted, fit, width

_BRANCHES = 1500
MOST_EXPERIMENTS = 16


def heatmap(
    adata: Any, *, group: GroupKey = None, experiments: Sequence[str] | None = None, key: str = "cocluster"
) -> np.ndarray:
    """The genes in the order of their tree, beside the tree of the experiments (Fig. 3 of Heard et al.).

    Each column is as wide as its time interval. The experiments' tree is that of the cross-validation if it
    joined them all, and otherwise the average linkage of their correlations. This makes its own figure.

    Parameters
    ----------
    adata
        A result of `bioclust.tl.cocluster`.
    group
        Where the experiments were clustered in several groups, one's number from 1, name or experiment.
    experiments
        Those to show. Left out, the first 16.
    key
        The key of the result.

    Returns
    -------
    The Axes of the genes' tree, then of each experiment.
    """
    stored, names = (
        stored_group(adata, key, group),
        chosen_experiments(adata, key, group, experiments, MOST_EXPERIMENTS),
    )
    tree = _experiment_tree(adata, key, group, names)
    names = [names[leaf] for leaf in _leaves(tree)]
    labels = get.cut_tree(adata, group=group, key=key)
    labels = labels.iloc[_leaves(stored["linkage"])]
    values = get.profiles(adata, key=key).reindex(labels.index)
    few = labels.index if len(labels) <= NAMED_ROWS else []
    symbols = [
        fit(each, 1.2, SMALL) for each in display_names(get.clusters(adata, key)).reindex(few).fillna("")
    ]
    room = width(symbols, SMALL) + 0.05
    axes = grid(
        None,
        [1.2] + [np.clip(6 / len(names), 0.8, 3)] * len(names),
        [np.clip(0.125 * len(labels), 1.2, 6.3)],
        left=0.3,
        right=KEY_WIDTH + room,
        top=0.75 if len(tree) else 0.3,
        across=[0.4] + [0.18] * (len(names) - 1),
    )[0]
    _gene_tree(axes[0], stored["linkage"], int(stored["n_clusters"]))
    limit = signed_limit(values[names].to_numpy())
    for ax, name in zip(axes[1:], names, strict=True):
        image = rows_image(
            ax, values[name].to_numpy(), values[name].columns.to_numpy(float), SIGNED, (-limit, limit)
        )
        numbers(ax.xaxis)
        label(ax, name, "time")
    cluster_strip(axes[1], labels.to_numpy())
    name_items(axes[-1], symbols)
    colour_key(axes[-1], image, "value", offset=room)
    if len(tree):
        boxes, high = [ax.get_position() for ax in axes[1:]], axes[0].figure.get_figheight()
        heights = boxes[0].y1 + (0.24 + 0.42 * np.arange(len(names)) / len(tree)) / high
        places = np.array([(box.x0 + box.x1) / 2 for box in boxes])[np.argsort(_leaves(tree))]
        branches = LineCollection(list(_branches(tree, places, heights)), colors=INK, linewidths=0.7)
        axes[0].figure.add_artist(branches)
    return axes


def _leaves(tree: Floats) -> Ints:
    """The leaves of a linkage from left to right. A tree of genes is too deep for recursion."""
    children, count = tree[:, :2].astype(int).tolist(), len(tree) + 1
    leaves, waiting = [], [2 * count - 2]
    while waiting:
        if (node := waiting.pop()) < count:
            leaves.append(node)
        else:
            waiting += children[node - count][::-1]
    return np.array(leaves)


def _branches(tree: Floats, places: Floats, heights: Floats) -> Floats:
    """Merges x 4 corners x (place, height), given the leaves' places, and their height and each merge's."""
    children, middles = tree[:, :2].astype(int), places.tolist()
    for first, second in children.tolist():
        middles.append((middles[first] + middles[second]) / 2)
    feet = np.r_[np.full(len(places), heights[0]), heights[1:]][children]
    levels = np.column_stack([feet[:, 0], heights[1:], heights[1:], feet[:, 1]])
    return np.stack([np.array(middles)[children].repeat(2, axis=1), levels], axis=2)


def _gene_tree(ax: Axes, tree: Floats, n_clusters: int) -> None:
    """Each merge is at the logarithm of the number of clusters that it leaves."""
    count = len(tree) + 1
    depths = np.log10(np.arange(count, 0, -1))
    branches = _branches(tree, np.add(np.argsort(_leaves(tree)), 0.5), depths)[-_BRANCHES:, :, ::-1]
    ax.add_collection(LineCollection(list(branches), colors=INK, linewidths=0.4), autolim=False)
    ax.axvline(np.log10(n_clusters - 0.5), color=GREY, linestyle="--", linewidth=0.7)
    end = np.log10(np.clip(count, 2, _BRANCHES))
    ticks = np.arange(int(end) + 1)
    ax.set_xticks(ticks, [f"{10**each:,}" for each in ticks])
    ax.set(xlim=(-0.15 if n_clusters > 1 else -0.4, end), ylim=(count, 0), yticks=[])
    ax.spines["left"].set_visible(False)
    label(ax, x="clusters", y=counted(count, "gene"))


def _experiment_tree(adata: Any, key: str, group: GroupKey, names: list[str]) -> Floats:
    if len(names) == 1:
        return np.empty((0, 4))
    selection = adata.uns[key].get("selection")
    if selection in adata.uns and list(adata.uns[selection]["experiments"]) == names:
        return get.experiment_linkage(adata, key=selection)
    from scipy.cluster.hierarchy import linkage

    alike = get.correlations(adata, group=group, key=key).loc[names, names].to_numpy()
    return linkage(np.maximum(1 - alike[np.triu_indices(len(names), 1)], 0), "average")
