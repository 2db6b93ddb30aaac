"""Figures of MDI's clusters, and of how far the datasets agree."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bioclust import get
from bioclust.pl._canvas import (
    KEY_WIDTH,
    colour_key,
    grid,
    label,
    legend,
    name_rows,
    nothing,
    numbers,
    wrapped,
)
from bioclust.pl._cocluster import chosen
from bioclust.pl._colours import AMOUNT, SERIES, SIGNED
from bioclust.pl._marks import (
    NAMED_ROWS,
    bars,
    cluster_strip,
    display_names,
    matrix,
    matrix_margins,
    name_items,
    spread,
    two_places,
)
from bioclust.pl._panels import draw_keys, feature_room, key_room, panels_of
from bioclust.pl._text import SMALL, counted, fit, width
from bioclust.tl._mdi_slots import Stored

SIMILARITY_ITEMS = 300


def ordered_labels(mdata: Any, key: str, clusterings: Sequence[str]) -> pd.DataFrame:
    """Labels by ID: by cluster, and within each the most confident first. Unlabelled items are NaN."""
    labels, sure = (
        table.set_index("id") for table in (get.clusters(mdata, key), get.confidence(mdata, key=key))
    )
    labels = labels[list(clusterings)].astype(float)
    keys = [labels.index.to_numpy(str), -sure[clusterings[0]], labels[clusterings[0]]]
    return labels.iloc[np.lexsort(keys)].dropna(subset=clusterings[0])


def consensus(
    mdata: Any, datasets: Sequence[str] | None = None, *, key: str = "mdi", ax: Any = None
) -> np.ndarray:
    """Every item's data in each dataset, in the order of the consensus clusters.

    A dataset that is no time course shows the features that best mark those clusters. Grey is not measured.

    Parameters
    ----------
    mdata
        A result of `bioclust.tl.mdi`.
    datasets
        Those to show. Left out, all.
    key
        The key of the result.
    ax
        Axes to draw into, one for each dataset as are those returned. Each experiment counts as a dataset.
    """
    stored = Stored.of(mdata, key)
    labels = ordered_labels(mdata, key, ["consensus"])["consensus"].astype(int)
    panels = panels_of(stored, chosen(datasets, stored.names, len(stored.names), "datasets"), labels)
    few = labels.index if len(labels) <= NAMED_ROWS else []
    symbols = [fit(each, 1.2, SMALL) for each in display_names(get.clusters(mdata, key)).reindex(few)]
    room = width(symbols, SMALL) + 0.05
    sizes = [panel.wide for panel in panels], [np.clip(0.125 * len(labels), 1.2, 6.3 if symbols else 4.5)]
    axes = grid(ax, *sizes, right=key_room(panels) + room, bottom=feature_room(panels))[0]
    drawn = [(panel, panel.image(each)) for each, panel in zip(axes, panels, strict=True)]
    for each, panel in zip(axes, panels, strict=True):
        if panel.times is None:
            panel.name_features(each)
        else:
            numbers(each.xaxis)
        label(each, panel.title, "" if panel.times is None else "time")
    cluster_strip(axes[0], labels.to_numpy())
    label(axes[0], y="consensus cluster")
    axes[0].yaxis.labelpad = 28
    name_items(axes[-1], symbols)
    draw_keys(axes[-1], drawn, room)
    return axes


def agreement(mdata: Any, *, key: str = "mdi", ax: Any = None) -> np.ndarray | Axes:
    """Two matrices between the datasets: the mean φ, and the adjusted Rand index (Fig. 2d of Kirk et al.)."""
    names, pairs = Stored.of(mdata, key).names, get.agreement(mdata, key=key)
    if pairs.empty:
        return nothing(ax, "Agreement needs two datasets or more.")
    phi, ari = (
        pairs.pivot(index="second", columns="first", values=each).reindex(index=names[1:], columns=names[:-1])
        for each in ("phi", "ari")
    )
    wide, high, margins = matrix_margins(phi)
    axes = grid(ax, [max(wide, 1.1)] * 2, [max(high, 0.6)], across=margins["left"] + 0.1, **margins)[0]
    matrix(axes[0], phi, AMOUNT, (0, phi.max(axis=None)), phi.map(lambda x: f"{x:.{int(x < 100)}f}"))
    matrix(axes[1], ari, SIGNED, (-1, 1), ari.map(two_places))
    label(axes[0], "Mean φ")
    label(axes[1], "Agreement (ARI)")
    return axes


def similarity(
    mdata: Any, datasets: Sequence[str] | None = None, *, key: str = "mdi", ax: Any = None
) -> np.ndarray:
    """The probability that two items share a cluster, in each dataset and in the order of its clusters.

    Of more than 300 items, 300 are taken evenly along that order. The arguments are as for `consensus`.
    """
    every = Stored.of(mdata, key).names
    names = chosen(datasets, every, len(every), "datasets")
    side = 2.1 if len(names) <= 6 else 1.6
    margins = {"left": 0.45, "right": KEY_WIDTH, "top": 0.45, "bottom": 0.15, "across": 0.5, "down": 0.55}
    axes = wrapped(ax, len(names), 3 if len(names) <= 6 else 4, (side, side), **margins)
    for panel, name in zip(axes, names, strict=True):
        labels = ordered_labels(mdata, key, [name])[name].astype(int)
        shown = labels.iloc[spread(len(labels), SIMILARITY_ITEMS)]
        values = get.similarity(mdata, name, items=shown.index.tolist(), key=key).to_numpy()
        extent = (0, len(shown), len(shown), 0)
        image = panel.imshow(
            values, cmap=AMOUNT, clim=(0, 1), extent=extent, aspect="auto", interpolation="nearest"
        )
        panel.set_axis_off()
        cluster_strip(panel, shown.to_numpy())
        part = f"{len(shown)} of " if len(shown) < len(labels) else ""
        label(panel, name, note=part + counted(len(labels), "item"))
    colour_key(max(axes, key=lambda each: each.get_position().x1), image, "probability")
    return axes


def confidence(mdata: Any, *, key: str = "mdi", ax: Any = None) -> Axes:
    """How many of each clustering's labels are confident, as `bioclust.get.confidence` has it."""
    table = get.confidence(mdata, key=key)[[*Stored.of(mdata, key).names, "consensus"]]
    names = [fit(each) for each in table.columns]
    ax = grid(ax, [3.8], [max(0.22 * len(names), 0.7)], left=width(names) + 0.2, right=1.2, top=0.1)[0, 0]
    bands = {"0.9 or more": (0.9, SERIES[0]), "0.5 to 0.9": (0.5, SERIES[4]), "under 0.5": (0, SERIES[1])}
    start, handles = 0, []
    for least, colour in bands.values():
        handles.append(bars(ax, start, start := (table >= least).sum().to_numpy(), colour))
    ax.set_xlim(0, table.count().max())
    name_rows(ax, names)
    numbers(ax.xaxis, integer=True)
    label(ax, x="items")
    legend(ax, handles, list(bands), "confidence")
    return ax
