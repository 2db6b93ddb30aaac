"""What several figures draw. Each uses few artists, however large the data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import Colormap

from bioclust.engine.arrays import Floats, Ints
from bioclust.pl._canvas import inches, name_rows, numbers
from bioclust.pl._colours import INK, cluster_colour
from bioclust.pl._text import SMALL, fit, width

NAMED_ROWS = 50  # a heat map names its rows up to this many
_IMAGE_ROWS, _LINES, _ANNOTATED = 800, 60, 13


def spread(count: int, most: int) -> Ints:
    """At most ``most`` of ``count`` positions, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def display_names(table: pd.DataFrame) -> pd.Series:
    """Each ``id``'s symbol, or the ID where it has none."""
    ids = table["id"].to_numpy(object)
    names = table["name"].astype(object).fillna("").to_numpy() if "name" in table else ids
    return pd.Series(np.where(names == "", ids, names), ids).astype(str)


def signed_limit(values: Floats) -> float:
    """The end of a colour scale about zero that a few outliers do not stretch."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(np.quantile(sizes, 0.98)) if sizes.size else 1.0


def rows_image(
    ax: Axes,
    values: Floats,
    times: Floats | None,
    cmap: Colormap,
    limits: tuple[float, float],
    *,
    blend: bool = True,
) -> Any:
    """Items x columns as a heat map. A time's column reaches halfway to its neighbours.

    Past some hundreds of rows, neighbours are averaged or, without ``blend``, sampled.
    """
    count = len(values)
    if count > _IMAGE_ROWS:
        starts = np.arange(_IMAGE_ROWS) * count // _IMAGE_ROWS
        seen = np.add.reduceat(~np.isnan(values), starts, dtype=float)
        means = np.add.reduceat(np.nan_to_num(values), starts) / np.where(seen > 0, seen, np.nan)
        values = means if blend else values[starts]
    if times is None or len(times) == 1:
        edges = np.arange(values.shape[1] + 1) - 0.5 + (0 if times is None else times[0])
    else:
        middles = (times[1:] + times[:-1]) / 2
        edges = np.r_[2 * times[0] - middles[0], middles, 2 * times[-1] - middles[-1]]
    rows = np.linspace(0, count, len(values) + 1)
    image: Any = ax.pcolorfast(
        edges, rows, np.ma.masked_invalid(values), cmap=cmap, vmin=limits[0], vmax=limits[1]
    )
    image.set_interpolation("nearest")
    ax.set(xlim=(edges[0], edges[-1]), ylim=(count, 0), yticks=[])
    ax.spines["left"].set_visible(False)
    return image


def name_items(ax: Axes, names: Sequence[str]) -> None:
    """Name the rows of a `rows_image` on its right."""
    for row, name in enumerate(names):
        ax.text(1.02, row + 0.5, name, fontsize=SMALL, va="center", transform=ax.get_yaxis_transform())


def name_columns(ax: Axes, names: Sequence[str]) -> None:
    """Name the columns at 0, 1, 2 and so on from below. Plain texts cost a fraction of ticks."""
    ax.set_xticks([])
    below, place = -0.04 / inches(ax)[1], ax.get_xaxis_transform()
    for column, name in enumerate(names):
        ax.text(column, below, name, fontsize=SMALL, rotation=90, ha="center", va="top", transform=place)


def cluster_strip(ax: Axes, labels: Ints) -> None:
    """Mark the runs of a `rows_image` on its left by colour, and by number where there is room."""
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    ends, (wide, high) = np.r_[starts[1:], len(labels)], inches(ax)
    near, far = -0.02 / wide, -0.1 / wide
    boxes: list[Any] = [[(far, a), (near, a), (near, b), (far, b)] for a, b in zip(starts, ends, strict=True)]
    colours = [cluster_colour(each) for each in labels[starts]]
    strip = PolyCollection(
        boxes, facecolors=colours, linewidths=0, transform=ax.get_yaxis_transform(), clip_on=False
    )
    ax.add_collection(strip, autolim=False)
    middles = (starts + ends) / 2
    named: list[int] = []
    for run in np.argsort(starts - ends, kind="stable")[:20]:
        if all(abs(middles[run] - middles[other]) / len(labels) * high > 0.115 for other in named):
            named.append(run)
    for run in named:
        place = (far - 0.02 / wide, middles[run])
        ax.text(
            *place,
            str(labels[starts[run]]),
            fontsize=SMALL,
            ha="right",
            va="center",
            transform=strip.get_transform(),
        )


def member_lines(ax: Axes, times: Floats, values: Floats, colour: str) -> None:
    """Some of a cluster's profiles, faintly, with missing times bridged."""
    rows = values[spread(len(values), _LINES)]
    lines = [np.column_stack([times, row])[~np.isnan(row)] for row in rows]
    alpha = float(np.clip(4 / max(len(rows), 1), 0.15, 0.6))
    ax.add_collection(LineCollection(lines, colors=colour, linewidths=0.5, alpha=alpha), autolim=False)


def padded(values: Any, share: float = 0.05) -> tuple[float, float]:
    """Limits just round some values, which may be all alike or all missing."""
    finite = np.asarray(values, float)[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if finite.size else (0, 0)
    room = share * (high - low) if high - low > 1e-9 * abs(high) else max(abs(high) * share, 0.5)
    return low - room, high + room


def time_axis(ax: Axes, times: Floats, ticked: bool) -> None:
    """Span some times, with ticks only if asked."""
    ax.set_xlim(padded(times, 0.03))
    if ticked:
        numbers(ax.xaxis)
    else:
        ax.set_xticks([])


def matrix_margins(table: pd.DataFrame) -> tuple[float, float, dict[str, float]]:
    """The width, height and margins in inches that `matrix` needs."""
    cell = 0.4 if max(table.shape) <= _ANNOTATED else 0.13
    left, bottom = (width(map(fit, names)) + 0.2 for names in (table.index, table.columns))
    return cell * table.shape[1], cell * table.shape[0], {"left": max(left, 0.6), "bottom": bottom}


def matrix(ax: Axes, table: pd.DataFrame, cmap: Colormap, limits: tuple[float, float], texts: Any) -> Any:
    """A table as coloured cells, with ``texts`` in them if they are few."""
    values = table.to_numpy(float)
    image = ax.imshow(
        values, cmap=cmap.with_extremes(bad="white"), clim=limits, aspect="auto", interpolation="nearest"
    )
    name_rows(ax, [fit(name) for name in table.index])
    ax.set_xticks(range(table.shape[1]), [fit(name) for name in table.columns], rotation=90)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    if max(table.shape) <= _ANNOTATED:
        dark = np.asarray(image.to_rgba(values))[..., :3] @ [0.3, 0.6, 0.1] < 0.5
        for row, column in np.argwhere(~np.isnan(values)):
            colour = "white" if dark[row, column] else INK
            ax.text(
                column,
                row,
                np.asarray(texts)[row, column],
                fontsize=SMALL,
                ha="center",
                va="center",
                color=colour,
            )
    return image


def bars(ax: Axes, starts: Any, ends: Any, colours: Any) -> PolyCollection:
    """Horizontal bars at 0, 1, 2 and so on."""
    spans = enumerate(zip(*np.broadcast_arrays(starts, ends), strict=True))
    boxes = [[(a, y - 0.36), (b, y - 0.36), (b, y + 0.36), (a, y + 0.36)] for y, (a, b) in spans]
    collection = PolyCollection(boxes, facecolors=colours, linewidths=0)
    ax.add_collection(collection, autolim=False)
    return collection


def two_places(value: float) -> str:
    """A number with two decimals and a true minus sign.

    >>> two_places(-0.001), two_places(-0.5)
    ('0.00', '−0.50')
    """
    return f"{value:z.2f}".replace("-", "−")
