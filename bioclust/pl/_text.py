"""Users' names as labels: measured, shortened to fit, and never read as mathematics."""

import functools
from collections.abc import Iterable

from matplotlib import font_manager

SMALL, NORMAL = 6.5, 8.0  # points
_HINTING = 1.06  # glyphs that are fitted to pixels come out a little wider


@functools.cache
def _advance(character: str) -> float:
    """A character's width in ems."""
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    if not font.get_char_index(ord(character)):
        return 1.2
    font.set_size(100, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 65536 / 100


def width(texts: Iterable[str], size: float = NORMAL) -> float:
    """The inches of the longest line."""
    lines = (line for text in texts for line in text.splitlines())
    return max((sum(map(_advance, line)) for line in lines), default=0) * size / 72 * _HINTING


def fit(name: object, inches: float = 1.7, size: float = NORMAL) -> str:
    """A name on one line. A long one loses its middle, since names tend to differ at their ends."""
    shown = text = "".join(each if each.isprintable() else " " for each in str(name))
    kept = min(len(text), 120)
    while kept > 2 and width([shown], size) > inches:
        kept -= 1
        shown = f"{text[: kept - kept // 2]}…{text[-(kept // 2) :]}"
    return shown.replace("$", r"\$")


def counted(count: int, noun: str) -> str:
    """A number of things.

    >>> counted(1, "gene"), counted(2000, "gene")
    ('1 gene', '2,000 genes')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
