"""What makes a figure unreadable, measured on the drawn figure."""

from itertools import combinations

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text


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
