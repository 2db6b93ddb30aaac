"""Many probabilities: all of them by rank, and the highest by name."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bioclust.engine.arrays import Floats
from bioclust.pl._canvas import grid, label, name_rows, numbers
from bioclust.pl._colours import GREY, SERIES
from bioclust.pl._marks import spread
from bioclust.pl._text import fit, width

_NAMED, _POINTS = 25, 1000


def ranked(
    given: Any,
    names: Sequence[str],
    chances: Floats,
    colours: Sequence[str],
    what: str,
    errors: Floats | None = None,
) -> np.ndarray:
    """Draw probabilities that are sorted from the highest down."""
    top = [fit(name, 2.2) for name in names[:_NAMED]]
    every, best = axes = grid(given, [2.8, 2.2], [max(0.12 * len(top), 1.6)], across=width(top) + 1.15)[0]
    some = spread(len(chances), _POINTS)
    every.plot(some + 1, chances[some], color=SERIES[0], linewidth=1.2, clip_on=False)
    best.scatter(chances[:_NAMED], range(len(top)), 22, colours[:_NAMED], linewidths=0, zorder=3)
    if errors is not None:
        low, high = np.clip([chances - errors, chances + errors], 0, 1)
        every.fill_between(some + 1, low[some], high[some], color=SERIES[0], alpha=0.25, linewidth=0)
        best.hlines(range(len(top)), low[:_NAMED], high[:_NAMED], color=GREY, linewidth=0.8)
    every.set(xlim=(0.5, len(chances) + 1), ylim=(0, 1))
    best.set_xlim(-0.03, 1.03)
    name_rows(best, top)
    numbers(every.xaxis, integer=True)
    numbers(every.yaxis)
    numbers(best.xaxis)
    label(every, y=what)
    label(best, f"The highest {len(top)}", what)
    return axes
