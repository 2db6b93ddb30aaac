"""Values on their way to and from R; R/wire.R is the other end.

Only strings and numeric arrays cross, since reticulate turns ``NA`` into ``"NA"``, ``True`` or a large
negative number, and a vector of length one into a scalar.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

Node = Mapping[str, Any]
_NA_INTEGER = np.iinfo(np.int32).min


def texts(value: str | list[str]) -> list[str]:
    """An R character vector, of any length."""
    return [value] if isinstance(value, str) else list(value)


def numbers(values: np.ndarray) -> np.ndarray:
    """A copy of R's doubles. Its NA is a signalling NaN, on which NumPy warns."""
    copy = np.array(values, np.float64, order="C")
    copy[np.isnan(copy)] = np.nan
    return copy


def column(node: Node) -> np.ndarray:
    """Numbers, or text with None where it is missing."""
    if "levels" in node:
        return np.array([None, *texts(node["levels"])], object)[node["codes"]]
    values = numbers(node["values"])
    whole = (np.abs(values) < 2**53).all() and (values % 1 == 0).all()
    return values.astype(np.int64) if whole else values


def frame(node: Node) -> pd.DataFrame:
    """A data frame, whose column names may repeat."""
    index = None if node["index"] is None else pd.Index(column(node["index"]), name=node["index_name"])
    table = pd.DataFrame(dict(enumerate(map(column, node["columns"]))), index)
    return table.set_axis(texts(node["names"]), axis=1)


def matrix(node: Node) -> Any:
    """The cells of a dense or sparse matrix."""
    if "pointers" in node:
        parts = numbers(node["values"]), np.array(node["indices"]), np.array(node["pointers"])
        return sparse.csc_matrix(parts, shape=tuple(node["shape"]))
    return numbers(node["values"])


def table(node: Node | str | list[str] | None) -> Any:
    """A named vector as a Series, or a data frame. Paths and column names stay as they are."""
    if not isinstance(node, Mapping):
        return node
    return frame(node).iloc[:, 0].rename(None) if node["type"] == "vector" else frame(node)


class Matrix:
    """Marks a DataFrame, or an array, that becomes an R matrix."""

    def __init__(self, cells: pd.DataFrame | np.ndarray) -> None:
        self.cells = cells


def to_r(value: Any) -> Node:
    """Tag a value with what it becomes in R."""
    if value is None:
        return {"type": "null"}
    if isinstance(value, bytearray):
        return {"type": "raw", "values": value}
    if isinstance(value, Matrix):
        return _matrix_to_r(value.cells)
    if isinstance(value, pd.DataFrame | Mapping):
        names, parts = [str(name) for name in value], [to_r(each) for _, each in value.items()]
        return {"type": "list" if isinstance(value, Mapping) else "frame", "names": names, "values": parts}
    if isinstance(value, np.ndarray) and value.ndim == 2:
        return _matrix_to_r(value)
    return _vector_to_r(pd.Series(np.atleast_1d(value) if np.ndim(value) == 0 else value))


def _matrix_to_r(cells: pd.DataFrame | np.ndarray) -> Node:
    values = np.asarray(cells)
    labelled = [] if isinstance(cells, np.ndarray) else cells.axes
    return {
        "type": "matrix",
        "values": np.asfortranarray(values, np.int32 if values.dtype.kind in "iu" else np.float64),
        "names": [to_r(None if isinstance(axis, pd.RangeIndex) else axis) for axis in labelled],
    }


def _vector_to_r(values: pd.Series) -> Node:
    if values.dtype == object:
        values = values.convert_dtypes()
    kind = values.dtype.kind
    if kind == "f" or (kind in "iu" and (values.abs() > np.iinfo(np.int32).max).any()):
        return {"type": "double", "values": values.to_numpy(np.float64, na_value=np.nan)}
    if kind in "biu":
        cells = values.astype("Int32").to_numpy(np.int32, na_value=_NA_INTEGER)
        return {"type": "logical" if kind == "b" else "integer", "values": cells}
    codes, levels = pd.factorize(values)
    places = np.where(codes < 0, _NA_INTEGER, codes + 1).astype(np.int32)
    return {"type": "text", "values": places, "levels": [str(each) for each in levels.tolist()]}
