"""From cells to numbers."""

import contextlib
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from bioclust.io._grid import NUMBER, Grid
from bioclust.io._records import tidy
from bioclust.io._words import MISSING
from bioclust.messages import InputError

_SAMPLE_CELLS = 20_000
_GROUPED = {mark: re.compile(rf"-?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_NUMBER_LIKE = re.compile(r"[-−+(<>$€£]?\s*\d[\d.,\s]*[-%)]?( \w{1,4})?|[-+]?inf(inity)?", re.IGNORECASE)
_TRUTH = {"true": 1.0, "false": 0.0}


def parse_body(grid: Grid, text_columns: Collection[int], decimal: str | None) -> tuple[pd.DataFrame, str]:
    """The body and its decimal mark. Columns of plain numbers are parsed in bulk; the others stay text."""
    step = max(1, len(grid.body) // max(10, _SAMPLE_CELLS // len(grid.header)))
    sample = list(zip(*(grid.cells(record) for record in grid.body[::step]), strict=True))
    others = [j for j in range(len(sample)) if j not in text_columns]
    numeric = [j for j in others if all(cell in MISSING or NUMBER.fullmatch(cell) for cell in sample[j])]
    # The sample can miss a word in a column, or the one number that settles the decimal mark.
    with contextlib.suppress(ValueError):
        mark = decimal_mark({cell for j in others for cell in sample[j]}, grid, decimal)
        types = dict.fromkeys(range(len(sample)), "object") | dict.fromkeys(numeric, "float64")
        missing = dict.fromkeys(numeric, sorted(MISSING))
        frame = grid.parse(dtype=types, na_values=missing, decimal=mark)
        for j in set(types).difference(numeric):
            frame[j] = frame[j].map(tidy)
        return frame, mark
    frame = grid.text()
    return frame, decimal_mark(set(frame[others].to_numpy().ravel()), grid, decimal)


def decimal_mark(cells: Collection[str], grid: Grid, decimal: str | None) -> str:
    """The decimal mark of these cells, unless 1,234 or 1.234 could be read in two ways."""
    if decimal:
        return {"point": ".", "comma": ","}[decimal]
    numbers = [cell for cell in cells if re.fullmatch(r"[-+−]?[\d.,\s]*\d([eE][-+]?\d+)?", cell)]
    marked = {mark: [cell for cell in numbers if mark in cell] for mark in ".,"}
    # A mark is surely the decimal one where it comes last, and does not group thousands.
    sure = {
        mark: sum(c.rfind(mark) > c.rfind(other) and not _GROUPED[mark].fullmatch(c) for c in marked[mark])
        for mark, other in (".,", ",.")
    }
    if any(sure.values()):
        return max(sure, key=sure.__getitem__)
    whole = len(numbers) - len(marked["."]) - len(marked[","])
    if marked[","] and grid.separator == ";" and not marked["."]:
        return ","
    doubtful = marked[","] or (marked["."] if grid.separator == ";" and whole > len(marked["."]) / 10 else [])
    if doubtful:
        raise InputError(
            f"{grid.place}: {min(doubtful)!r} could have a decimal mark or a thousands mark. "
            "Name the decimal mark, with --decimal point or --decimal comma."
        )
    return "."


def to_numbers(column: pd.Series, mark: str) -> tuple[np.ndarray, np.ndarray]:
    """A column of text as floats, and a mask of the cells that are neither numbers nor missing."""
    codes, distinct = pd.factorize(column.astype(object).where(column.notna(), ""))
    cells = [str(cell).strip() for cell in distinct]
    absent = np.array([cell in MISSING for cell in cells])
    if all(gone or cell.lower() in _TRUTH for cell, gone in zip(cells, absent, strict=True)):
        values = np.array([_TRUTH.get(cell.lower(), np.nan) for cell in cells])
    else:
        groups = r"[,\s]" if mark == "." else r"[.\s]"
        grouped = re.compile(rf"-?[1-9]\d{{0,2}}({groups}\d{{3}})+(\{mark}\d*)?")
        cells = [cell.replace("−", "-") for cell in cells]
        cells = [re.sub(groups, "", cell) if grouped.fullmatch(cell) else cell for cell in cells]
        if mark == ",":
            cells = ["" if "." in cell else cell.replace(",", ".") for cell in cells]
        values = pd.to_numeric(pd.Series(cells, dtype=object), errors="coerce").to_numpy(float)
    return values[codes], (np.isnan(values) & ~absent)[codes]


def is_text(column: pd.Series, values: np.ndarray, words: np.ndarray) -> bool:
    """Whether a column is meant as text, as against numbers of which some are mistyped."""
    mistyped = sum(_NUMBER_LIKE.fullmatch(str(cell)) is not None for cell in column[words])
    return bool(words.sum() - mistyped > 4 * (np.count_nonzero(~np.isnan(values)) + mistyped))
