"""Every form that labels come in, as one form that does not depend on the order of the rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bioclust import get
from bioclust.engine.arrays import Ints
from bioclust.go.build import as_text
from bioclust.messages import InputError

#: A clustering's name, and the ``id``, ``name`` and ``label`` of each gene that it analysed.
_Column = tuple[str, pd.DataFrame]


@dataclass(frozen=True)
class Clustering:
    """One partition. Genes are positions in `Labels.genes`, and clusters come largest first."""

    name: str
    background: Ints  # every analysed gene, labelled or not
    members: Ints  # the labelled genes, cluster by cluster
    clusters: pd.Index
    sizes: Ints

    @property
    def bounds(self) -> Ints:
        """Where each cluster of two or more genes starts in `members`, and where the last one ends."""
        return np.concatenate([[0], np.cumsum(self.sizes[self.sizes > 1])])


@dataclass(frozen=True)
class Labels:
    """Some clusterings, and all their genes in sorted order with their symbols (empty where unknown)."""

    genes: pd.Index
    symbols: np.ndarray
    clusterings: list[Clustering]


def gather(labels: Any) -> Labels:
    """Find the clusterings in a Series, mapping, table of clusters or fitted container."""
    columns = _columns(labels)
    if not any(len(table) for _, table in columns):
        raise InputError("There are no labels to score: give genes, and a column with the cluster of each.")
    everything = pd.concat([table[["id", "name"]] for _, table in columns]).drop_duplicates()
    everything = everything.sort_values(["id", "name"]).drop_duplicates("id", keep="last")
    genes = pd.Index(everything["id"])
    return Labels(genes, everything["name"].to_numpy(), [_clustering(*each, genes) for each in columns])


def _columns(labels: Any) -> list[_Column]:
    if isinstance(labels, pd.DataFrame):
        return _table_columns(labels.rename(columns=str))
    if isinstance(labels, pd.Series):
        return [("cluster" if labels.name is None else str(labels.name), _tidy(labels.index, None, labels))]
    if hasattr(labels, "mod"):  # MuData
        return _columns(get.clusters(labels)) + _columns(get.fused(labels))
    if hasattr(labels, "uns"):  # AnnData
        return _columns(get.clusters(labels))
    if isinstance(labels, Mapping):
        return _columns(pd.Series(dict(labels), dtype=object))
    raise InputError(
        "labels must name their genes: give a Series or dict from gene to cluster, a table of clusters, or a "
        f"fitted AnnData or MuData, not a {type(labels).__name__}."
    )


def _table_columns(table: pd.DataFrame) -> list[_Column]:
    if not table.columns.is_unique:
        raise InputError(f"The labels have several columns {table.columns[table.columns.duplicated()][0]!r}.")
    if {"datasets", "id", "cluster"} <= set(table):
        return [
            (str(name), _tidy(rows["id"], rows.get("name"), rows["cluster"]))
            for name, rows in table.groupby("datasets", sort=False, observed=True)
        ]
    if "id" in table:
        ids, table = table["id"], table.drop(columns="id")
    elif table.shape[1] > 1 and table.index.name is None and pd.api.types.is_integer_dtype(table.index):
        ids, table = table.iloc[:, 0], table.iloc[:, 1:]
    else:
        ids = table.index
    names = [
        name for name in table if name not in ("name", "probability") and not _is_probability(name, table)
    ]
    columns = [(name, _tidy(ids, table.get("name"), table[name])) for name in names]
    if "consensus" in table:  # in MDI's table, a gene has no label where a dataset did not measure it
        return [(name, rows[rows["label"] != ""]) for name, rows in columns]
    return columns


def _is_probability(name: str, table: pd.DataFrame) -> bool:
    return name.startswith("probability_") and name.replace("probability", "cluster", 1) in table


def _tidy(ids: pd.Series | pd.Index, symbols: pd.Series | None, labels: pd.Series) -> pd.DataFrame:
    names = "" if symbols is None else as_text(symbols)
    table = pd.DataFrame({"id": as_text(ids), "name": names, "label": as_text(labels)}, dtype=object)
    return table.assign(given=labels.to_numpy(dtype=object))


def _clustering(name: str, table: pd.DataFrame, genes: pd.Index) -> Clustering:
    if (table["id"] == "").any():
        raise InputError(
            f"In {name!r}, row {np.argmax(table['id'] == '') + 1} has no gene ID. Remove that row."
        )
    if table["id"].duplicated().any():
        repeated = sorted(set(table["id"][table["id"].duplicated()]))
        raise InputError(
            f"In {name!r}, {len(repeated):,} genes have several rows: {', '.join(repeated[:5])}. "
            "Give each gene one row."
        )
    positions = genes.get_indexer(table["id"])
    labelled = (table["label"] != "").to_numpy()
    words, first, codes, sizes = np.unique(
        table["label"].to_numpy()[labelled], return_index=True, return_inverse=True, return_counts=True
    )
    # Shorter words first, so that cluster 9 comes before cluster 10.
    order = np.lexsort(([len(word) for word in words], -sizes))
    members = positions[labelled]
    members = members[np.lexsort((members, np.argsort(order)[codes]))]
    clusters = pd.Index(table["given"][labelled].iloc[first[order]].infer_objects().convert_dtypes())
    return Clustering(name, np.sort(positions), members, clusters.rename(None), sizes[order])
