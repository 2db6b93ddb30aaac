"""Figures of the items that are fused across datasets."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bioclust import get
from bioclust.messages import InputError
from bioclust.pl._canvas import beside, grid, label, legend, name_rows, nothing, numbers
from bioclust.pl._cocluster import chosen
from bioclust.pl._colours import GREY, INK, PALE, SERIES, cluster_colour
from bioclust.pl._marks import bars, display_names, member_lines, padded, time_axis
from bioclust.pl._panels import draw_keys, feature_room, key_room, panels_of
from bioclust.pl._ranked import ranked
from bioclust.pl._text import NORMAL, SMALL, counted, fit, width
from bioclust.tl._mdi_slots import Stored

_SETS, _PANELS, _NAMED, _CAPTION = 20, 18, 9, 1.75


def subsets_by_interest(mdata: Any, key: str, datasets: Any = None) -> pd.DataFrame:
    """`bioclust.get.fused_summary`, of all subsets or of some, with each one's ``names``.

    Those with much more fusion than chance come first, and among them those with the most datasets.
    """
    stored, table = Stored.of(mdata, key), get.fused_summary(mdata, key=key)
    if table.empty:
        raise InputError("Fusion needs two datasets or more, and this result has one.")
    masks = stored.record["subsets"]["mask"]
    table["names"] = [[name for k, name in enumerate(stored.names) if mask >> k & 1] for mask in masks]
    if datasets is not None:
        table = table[table["datasets"].isin(get.fused(mdata, datasets, key=key)["datasets"].unique())]
    excess, any_fused = table["expected"] - table["by_chance"], table["n_fused"] > 0
    beyond = any_fused & (excess > table["by_chance"] / 2)
    return table.iloc[np.lexsort([-excess, -table["names"].map(len) * beyond, ~any_fused])]


def fused_sizes(mdata: Any, datasets: Any = None, *, key: str = "mdi", ax: Any = None) -> Axes:
    """The size of each fused set, with the sum of its probabilities and what chance would make of that sum.

    Of more than 20 subsets, it shows that with the most datasets and those furthest beyond chance.
    ``datasets`` picks some, as for `bioclust.tl.fuse`.
    """
    table = subsets_by_interest(mdata, key, datasets)
    rest = table.iloc[1:].sort_values("datasets").assign(gain=lambda t: t["expected"] - t["by_chance"])
    table = pd.concat([table.head(1), rest.nlargest(_SETS - 1, "gain")]).sort_index()
    names, rows = [fit(each, 3.8) for each in table["datasets"]], np.arange(len(table))
    ax = grid(ax, [3.4], [max(0.19 * len(table), 0.55)], left=width(names) + 0.2, right=1.6, top=0.1)[0, 0]
    handles = [
        bars(ax, 0, table["n_fused"], SERIES[4]),
        *ax.plot(table["expected"], rows, "o", color=INK, markersize=3.5),
        *ax.plot(table["by_chance"], rows, "x", color=SERIES[3], markersize=4.5),
    ]
    ax.set_xlim(padded(np.append(table[["n_fused", "expected", "by_chance"]].to_numpy(float), [0, 1]), 0.02))
    name_rows(ax, names)
    numbers(ax.xaxis, integer=True)
    label(ax, x="items")
    legend(ax, handles, ["fused", "sum of probabilities", "that sum by chance"])
    return ax


def fusion_probabilities(
    mdata: Any, datasets: Sequence[str] | None = None, *, key: str = "mdi", ax: Any = None
) -> np.ndarray:
    """Each item's probability of fusion, with two Monte Carlo errors to either side.

    The first of the two Axes ranks all the items. The second names the top 25, in their clusters' colours.
    ``datasets`` is as for `fused_clusters`.
    """
    subset = subsets_by_interest(mdata, key, datasets).iloc[0]
    table = get.fused(mdata, subset["names"], errors=True, key=key)
    table = table.sort_values(["probability", "id"], ascending=[False, True])
    colours = [PALE if pd.isna(each) else cluster_colour(each) for each in table["cluster"]]
    chances, errors = table["probability"].to_numpy(), table["mc_error"].fillna(0).to_numpy()
    axes = ranked(ax, display_names(table).tolist(), chances, colours, "probability of fusion", 2 * errors)
    lines = {
        "threshold": (subset["threshold"], "--"),
        "chance": (subset["by_chance"] / max(len(table), 1), ":"),
    }
    handles = [axes[0].axhline(y, color=GREY, linestyle=style, linewidth=0.9) for y, style in lines.values()]
    legend(axes[0], handles, list(lines))
    label(axes[0], subset["datasets"], "items, by rank")
    return axes


def fused_clusters(
    mdata: Any,
    datasets: Sequence[str] | None = None,
    *,
    clusters: Sequence[int] | None = None,
    key: str = "mdi",
    ax: Any = None,
) -> np.ndarray | Axes:
    """Each fused cluster's data, side by side across the datasets (Fig. 4 of Kirk et al.).

    A time course is drawn as curves with their mean. Any other dataset is a heat map of the members, over the
    features that best mark these clusters.

    Parameters
    ----------
    mdata
        A result of `bioclust.tl.mdi`.
    datasets
        A stored subset of the datasets. Left out, the largest whose fusion is well beyond chance.
    clusters
        Those to show. Left out, the largest: eight, or as few as three beside many datasets.
    key
        The key of the result.
    ax
        Axes to draw into: clusters x datasets, as are those returned. Each experiment counts as a dataset.
    """
    subset = subsets_by_interest(mdata, key, datasets).iloc[0]
    table = get.fused(mdata, subset["names"], key=key).dropna(subset="cluster")
    if table.empty:
        return nothing(ax, "No item is fused across these datasets.")
    most = int(np.clip(_PANELS // len(subset["names"]), 3, 8))
    shown = chosen(clusters, sorted(set(map(int, table["cluster"]))), most, "clusters")
    table = table[table["cluster"].isin(shown)].sort_values(["probability", "id"], ascending=[False, True])
    labels, symbols = table.set_index("id")["cluster"].astype(int), display_names(table)
    panels = panels_of(Stored.of(mdata, key), subset["names"], labels)
    maps = [panel for panel in panels if panel.times is None]
    axes = grid(
        ax,
        [panel.wide for panel in panels],
        [0.75 if len(shown) > 1 else 1.0] * len(shown),
        left=_CAPTION + 0.45,
        right=key_room(maps) + 0.15,
        bottom=feature_room(panels),
        across=[0.15 if panel.times is None else 0.45 for panel in panels[1:]],
        down=0.12,
    )
    drawn = []
    for column, panel in zip(axes.T, panels, strict=True):
        for cell, cluster in zip(column, shown, strict=True):
            rows = (labels == cluster).to_numpy()
            if panel.times is None:
                image = panel.image(cell, rows)
                cell.set_xticks([])
                cell.spines[:].set(visible=True, color=PALE)
                continue
            member_lines(cell, panel.times, panel.values[rows], cluster_colour(cluster))
            mean = pd.DataFrame(panel.values[rows]).mean().to_numpy()
            cell.plot(panel.times, mean, color=cluster_colour(cluster), linewidth=1.4)
            cell.set_ylim(padded(panel.values))
            numbers(cell.yaxis)
            time_axis(cell, panel.times, cluster == shown[-1])
        if panel.times is None:
            panel.name_features(column[-1])
            drawn.append((panel, image))
        label(column[0], panel.title)
        label(column[-1], x="" if panel.times is None else "time")
    for row, cluster in zip(axes, shown, strict=True):
        _caption(row[0], cluster, symbols[labels == cluster].tolist())
    draw_keys(axes[0, -1], drawn, 0)
    return axes


def _caption(ax: Axes, cluster: int, names: list[str]) -> None:
    """A cluster's number, size and most certain members, to the left of its row."""
    words = [fit(name, 0.75, SMALL) for name in names[:_NAMED]]
    letters = int(sum(map(len, words)) / width(["".join(words)], SMALL) * (_CAPTION - 0.25))
    text = ", ".join(words) + (", …" if len(names) > _NAMED else "")
    lines = textwrap.wrap(text, letters, max_lines=4, placeholder=" …", break_on_hyphens=False)
    x, place = -_CAPTION - 0.35, {"va": "top", "transform": beside(ax, 0)}
    ax.text(x, 0, "■", color=cluster_colour(cluster), size=NORMAL, **place)
    ax.text(x + 0.14, 0, f"Cluster {cluster}: {counted(len(names), 'item')}", size=NORMAL, **place)
    ax.text(x, -0.18, "\n".join(lines), size=SMALL, color=INK, **place)
