"""What makes a figure unreadable, and a result that invites it."""

import functools
import warnings
from itertools import combinations

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import bioclust as bc


def label_faults(figure):
    """The texts that are cut off by the figure's edge, and the pairs of texts that overlap."""
    canvas, boxes = FigureCanvasAgg(figure), []
    for text in figure.findobj(Text):

        def draw(renderer, text=text):
            type(text).draw(text, renderer)
            if text.get_visible() and text.get_text().strip():
                boxes.append((text.get_text(), text.get_window_extent(renderer).padded(-0.75)))

        text.draw = draw
    canvas.draw()
    assert boxes
    faults = [
        name for name, box in boxes if not all(figure.bbox.contains(*point) for point in box.get_points())
    ]
    return faults + [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)]


HOSTILE = [
    "<img src=x onerror=alert(1)>",
    "</script><script>alert(2)</script>",
    r"$\frac{$",
    "_under",
    "{{ 7*7 }}",
]


@functools.cache
def hostile_fit():
    """An MDI result with everything that a figure can show, and names that are markup or very long."""
    first, second, third = "<b>rna&amp;", r"$\oops$", "W" * 70
    models = {first: "gp", second: "categorical", third: "gaussian"}
    simulated = bc.datasets.simulate_datasets(40, 3, models=models, missing=0.03, unmeasured=0.1, axis="obs")
    names = dict(zip(simulated.obs_names, [*HOSTILE, "M" * 200], strict=False))
    tables = {name: simulated[name].to_df().rename(index=names) for name in models}
    tables[third].columns = [f"{HOSTILE[j % 5]}{'y' * 10 * j}z" for j in range(8)]
    mdata = bc.io.read_datasets(tables, axis="obs", items="rows")
    truth = simulated.obs["true_cluster"].astype(int).rename(index=names).map(lambda k: HOSTILE[k])
    mdata.obs[HOSTILE[0]] = truth
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bc.BioclustWarning)
        bc.tl.mdi(mdata, known=truth[::2], select_features=True, sweeps=300, chains=2, jobs=1, rng=0)
    return mdata
