"""Figures of the Gene Ontology's evidence."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bioclust.pl._canvas import (
    KEY_WIDTH,
    beside,
    colour_key,
    grid,
    label,
    legend,
    name_rows,
    nothing,
    numbers,
)
from bioclust.pl._cocluster import chosen
from bioclust.pl._colours import GREY, LEVELS, PALE, SERIES
from bioclust.pl._marks import bars, padded
from bioclust.pl._text import fit, width

_CLUSTERINGS, _CLUSTERS, _TERMS = 20, 15, 2


def scores(validation: Any, *, ax: Any = None) -> np.ndarray:
    """Each clustering's scores against the central 95% of their permutation nulls.

    Parameters
    ----------
    validation
        What `bioclust.metrics.validate` returned, or the table of `bhi` or `goto`. The first 20 clusterings
        are shown.
    ax
        Axes to draw into, one for each metric and namespace as are those returned.
    """
    table = validation if isinstance(validation, pd.DataFrame) else validation.scores
    clusterings = table["clustering"].unique()[:_CLUSTERINGS]
    names, rows = [fit(each, 2.2) for each in clusterings], np.arange(len(clusterings))
    kinds = table.groupby(["metric", "namespace"], sort=False)
    sizes = [0.85] * kinds.ngroups, [max(0.2 * len(rows), 0.45)]
    axes = grid(ax, *sizes, left=width(names) + 0.2, right=1.1, bottom=0.3, across=0.25)[0]
    for panel, ((metric, namespace), part) in zip(axes, kinds, strict=True):
        part = part.set_index("clustering").reindex(clusterings)
        null = bars(panel, part["null_low"], part["null_high"], PALE)
        null.set(edgecolor=GREY, linewidth=0.4)
        (dots,) = panel.plot(part["score"], rows, "o", color=SERIES[0], markersize=4)
        panel.set_xlim(padded(np.r_[0, part["score"], part["null_high"]], 0.08))
        name_rows(panel, names)
        if panel is not axes[0]:
            panel.set_yticks([])
        numbers(panel.xaxis)
        label(panel, f"{metric.upper()} {namespace}")
    legend(axes[-1], [dots, null], ["score", "null, 95%"])
    return axes


def main_clustering(terms: pd.DataFrame) -> str:
    """Among the clusterings that have enriched terms, the consensus or else the first."""
    return "consensus" if (terms["clustering"] == "consensus").any() else terms["clustering"].iloc[0]


def enrichment(validation: Any, clustering: str | None = None, *, ax: Any = None) -> Axes:
    """A dot plot of the two strongest terms of each of the 15 most enriched clusters.

    Parameters
    ----------
    validation
        What `bioclust.metrics.validate` returned, or the table of `bioclust.metrics.enrichment`.
    clustering
        Its name. Left out, the consensus if that has enriched terms, or else the first that has.
    ax
        An Axes to draw into.
    """
    table = validation if isinstance(validation, pd.DataFrame) else validation.enrichment
    if table.empty:
        return nothing(ax, "No cluster has an enriched term.")
    wanted = main_clustering(table) if clustering is None else clustering
    name = chosen(wanted, table["clustering"].unique().tolist(), 1, "A clustering with enriched terms")[0]
    table = table[table["clustering"] == name]
    clusters = table.groupby("cluster", sort=False)["fdr"].min()
    clusters = clusters.index[clusters.index.isin(clusters.nsmallest(_CLUSTERS).index)]
    table = table[table["cluster"].isin(clusters)]
    terms = (
        table.groupby("cluster", sort=False).head(_TERMS).drop_duplicates("term").set_index("term")["name"]
    )
    table = table[table["term"].isin(terms.index)]
    names, heads = [fit(each, 3.6) for each in terms], [fit(each, 1.2) for each in clusters]
    upright = width(heads) < 0.26
    sizes = [max(0.28 * len(clusters), 1.5)], [max(0.19 * len(terms), 1.9)]
    ax = grid(
        ax, *sizes, left=width(names) + 0.2, right=KEY_WIDTH + 0.3, bottom=0.45 + (not upright) * width(heads)
    )[0, 0]
    strength = -np.log10(table["fdr"].clip(lower=1e-300))
    dots = ax.scatter(
        clusters.get_indexer(table["cluster"]),
        terms.index.get_indexer(table["term"]),
        8 + 100 * (table["n_genes"] / table["cluster_size"]).to_numpy(float),
        strength,
        cmap=LEVELS,
        vmin=0,
        vmax=max(strength.max(), 2),
        linewidths=0,
        zorder=3,
    )
    ax.hlines(range(len(terms)), -0.6, len(clusters) - 0.4, color="#EEEEEE", linewidth=0.6)
    name_rows(ax, names)
    ax.set_xticks(range(len(clusters)), heads, rotation=0 if upright else 90)
    ax.set_xlim(-0.6, len(clusters) - 0.4)
    label(ax, name, "cluster")
    colour_key(ax, dots, "−log₁₀ FDR")
    shares = (0.1, 0.5, 1.0)
    marks = [
        Line2D([], [], ls="", marker="o", ms=(8 + 100 * each) ** 0.5, mew=0, color=GREY) for each in shares
    ]
    legend(ax, marks, [f"{each:.0%}" for each in shares], "of the cluster")
    ax.get_legend().set_bbox_to_anchor((0.03, -1.05), beside(ax))
    return ax
