"""Figures laid out in inches from their labels' sizes, which is much faster than a layout engine."""

import contextlib
import contextvars
from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from bioclust.messages import InputError
from bioclust.pl._text import NORMAL, SMALL, fit, width

KEY_WIDTH = 0.85  # inches beside an Axes that a colour key takes
_KEY_HEIGHT, _SHADES = 0.9, 48
_EDITABLE: Any = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "bioclust"}
_offscreen = contextvars.ContextVar("offscreen", default=False)


class EditableFigure(Figure):
    """A figure whose text is saved as text."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with mpl.rc_context(_EDITABLE):
            super().savefig(*args, **kwargs)


def figure_of(axes: Any) -> Figure:
    """The whole figure behind what a plotting function returns."""
    return np.ravel(np.asarray(axes, object))[0].figure.figure


def save(axes: Any, path: str | PathLike[str], *, dpi: float = 300) -> None:
    """Write the figure that holds some axes, with text that stays editable in PDF and SVG.

    Parameters
    ----------
    axes
        What a function of `bioclust.pl` returned, or any Axes or Figure.
    path
        The file, whose extension gives the format.
    dpi
        The resolution of a PNG, and of the heat maps inside a PDF or SVG.
    """
    with mpl.rc_context(_EDITABLE):
        figure_of(axes).savefig(path, dpi=dpi)


@contextlib.contextmanager
def offscreen() -> Iterator[None]:
    """Make figures that pyplot does not know of: they open no window, and need no closing."""
    token = _offscreen.set(True)
    try:
        yield
    finally:
        _offscreen.reset(token)


def grid(
    given: Any,
    widths: Sequence[float],
    heights: Sequence[float],
    *,
    left: float = 0.65,
    bottom: float = 0.5,
    right: float = 0.2,
    top: float = 0.3,
    across: float | Sequence[float] = 0.2,
    down: float = 0.15,
) -> np.ndarray:
    """Rows x columns of Axes: the given ones, or new ones of these sizes, margins and gaps."""
    shape = len(heights), len(widths)
    if given is not None:
        axes = np.asarray(given, object)
        if axes.size != np.prod(shape):
            raise InputError(f"This figure needs {shape[0]} x {shape[1]} axes, and ax has {axes.size}.")
        return axes.reshape(shape)
    gaps = np.broadcast_to(across, len(widths) - 1)
    starts = left + np.r_[0, np.cumsum(np.add(widths[:-1], gaps))]
    ends = top + np.cumsum(np.add(heights, down)) - down
    size = starts[-1] + widths[-1] + right, ends[-1] + bottom
    if _offscreen.get():
        figure: Figure = EditableFigure(size)
    else:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=size, FigureClass=EditableFigure)
    figure.set_layout_engine("none")
    axes = np.empty(shape, object)
    for row, column in np.ndindex(shape):
        box = np.divide([starts[column], size[1] - ends[row], widths[column], heights[row]], size * 2)
        axes[row, column] = ax = figure.add_axes(tuple(box))
        ax.tick_params(labelsize=SMALL + 0.5, length=2.5, width=0.6, pad=2)
        for side, spine in ax.spines.items():
            spine.set(linewidth=0.6, visible=side in ("left", "bottom"))
    return axes


def wrapped(given: Any, count: int, columns: int, size: tuple[float, float], **margins: Any) -> np.ndarray:
    """``count`` Axes of one size, in rows of at most ``columns``."""
    rows = -(-count // columns) if given is None else 1
    axes = grid(given, [size[0]] * -(-count // rows), [size[1]] * rows, **margins).ravel()
    for spare in axes[count:]:
        spare.remove()
    return axes[:count]


def inches(ax: Axes) -> tuple[float, float]:
    """The width and height of an Axes."""
    return ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi


def label(ax: Axes, title: object = None, x: str = "", y: str = "", note: str = "") -> None:
    """Name an Axes. The title may be a user's text, and has the note on a line below it."""
    if title is not None:
        text = fit(title, inches(ax)[0] + 0.05) + (f"\n{note}" if note else "")
        ax.set_title(text, fontsize=NORMAL, y=1, pad=4)
    if x:
        ax.set_xlabel(x, fontsize=NORMAL, labelpad=3)
    if y:
        ax.set_ylabel(y, fontsize=NORMAL, labelpad=3)


def _round_ticks(
    low: float, high: float, room: float, upright: bool, integer: bool = False
) -> dict[float, str]:
    """As many round numbers as fit into some inches, written in full."""
    for bins in (5, 4, 3, 2):
        ticks = MaxNLocator(bins, integer=integer, steps=[1, 2, 5, 10], min_n_ticks=2).tick_values(low, high)
        inside = [each for each in map(float, ticks) if low <= each <= high and not (integer and each % 1)]
        texts = {each: f"{each:z,.8g}".replace("-", "−") for each in inside}
        needed = 0.17 if upright else width(texts.values()) + 0.08
        crowding = needed / ((ticks[1] - ticks[0]) / (high - low) * room)
        if crowding <= 1:
            break
    return dict(list(texts.items())[:: int(np.ceil(crowding))])


def numbers(axis: Any, *, integer: bool = False) -> None:
    """Tick an axis between its present limits."""
    (low, high), upright = sorted(axis.get_view_interval()), axis.axis_name == "y"
    ticks = _round_ticks(low, high, inches(axis.axes)[upright], upright, integer)
    axis.set_ticks(list(ticks), list(ticks.values()))


def name_rows(ax: Axes, names: Sequence[str]) -> None:
    """Put names at 0, 1, 2 and so on, from the top down."""
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(max(len(names), 1) - 0.4, -0.6)


def beside(ax: Axes, side: int = 1) -> Any:
    """A transform in inches from the top corner of an Axes: its right (1) or its left (0)."""
    return ax.figure.dpi_scale_trans + ScaledTranslation(side, 1, ax.transAxes)  # type: ignore[arg-type]


def colour_key(ax: Axes, image: Any, title: str, *, offset: float = 0, ticks: Any = None) -> None:
    """A colour bar to the right of an Axes, far cheaper than one with an Axes of its own.

    ``ticks`` maps values to their names.
    """
    (low, high), x, place = image.get_clim(), 0.12 + offset, {"transform": beside(ax), "clip_on": False}
    shares = np.linspace(0, 1, _SHADES)
    # Each shade runs up under the next, so that no seam shows.
    boxes = [
        [(x, y), (x + 0.09, y), (x + 0.09, 0), (x, 0)]
        for y in (np.arange(_SHADES) / _SHADES - 1) * _KEY_HEIGHT
    ]
    ax.add_collection(
        PolyCollection(boxes, facecolors=image.cmap(shares), linewidths=0, **place), autolim=False
    )
    named = {value: fit(name, 0.42, SMALL) for value, name in (ticks or {}).items()}
    named = named or _round_ticks(low, high, _KEY_HEIGHT, True)
    for value, name in named.items():
        ax.text(x + 0.12, (value - high) / (high - low) * _KEY_HEIGHT, name, size=SMALL, va="center", **place)
    x += 0.17 + width(named.values(), SMALL)
    ax.text(x, -_KEY_HEIGHT / 2, title, size=SMALL, rotation=90, va="center", ma="center", **place)


def legend(ax: Axes, handles: Sequence[Any], names: Sequence[str], title: str | None = None) -> None:
    """A legend to the right of an Axes, where it hides nothing."""
    # The space keeps a name that starts with an underscore from being left out.
    ax.legend(
        handles,
        [f" {name}" for name in names],
        title=title,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        edgecolor="#DDDDDD",
        fancybox=False,
        fontsize=SMALL + 0.5,
        title_fontsize=SMALL + 0.5,
        alignment="left",
        handlelength=1.4,
        handletextpad=0.3,
        borderpad=0.4,
    )


def nothing(given: Any, reason: str) -> Axes:
    """An Axes that says why it is empty."""
    ax = (
        grid(None, [3.5], [0.3], bottom=0.1)[0, 0]
        if given is None
        else np.ravel(np.asarray(given, object))[0]
    )
    ax.set_axis_off()
    ax.text(0.5, 0.5, reason, ha="center", va="center", fontsize=NORMAL, transform=ax.transAxes)
    return ax
