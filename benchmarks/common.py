"""What the benchmarks share: the real data, a stopwatch, and agreement between runs."""

import itertools
import os
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import bioclust as bc
from bioclust.messages import logger

#: The files of each example in the folder BIOCLUST_DATA, and the models that are not the default.
EXAMPLES: dict[str, tuple[str, dict[str, str] | None]] = {
    "yeast551": ("*.csv", None),
    "galactose205": ("[ce]*[pn].tsv.gz", {"chip": "bag_of_words"}),
    "synthetic6": ("dataset*", None),
    "breast220": ("*.tsv.gz", None),
}


def silence() -> None:
    """Keep progress, and the verdicts on runs that are short on purpose, out of the figures."""
    logger.setLevel("ERROR")
    warnings.simplefilter("ignore", bc.BioclustWarning)


def data_folder(name: str) -> Path:
    if not os.environ.get("BIOCLUST_DATA"):
        raise SystemExit("Set BIOCLUST_DATA to the folder of real data; docs/performance.md describes it.")
    return Path(os.environ["BIOCLUST_DATA"]) / name


def example_files(name: str) -> list[Path]:
    return sorted(data_folder(name).glob(EXAMPLES[name][0]))


def read_go2012() -> Any:
    folder = data_folder("go2012")
    return bc.io.read_go(folder / "gene_ontology.1_2.obo.gz", folder / "gene_association.sgd.gz")


def seconds(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> float:
    start = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - start


def worst_agreement(runs: Sequence[tuple[pd.DataFrame, pd.DataFrame]]) -> tuple[pd.Series, pd.Series]:
    """The lowest ARI for each clustering, and fusion overlap for each subset, between any two runs.

    A run is its items x clusterings, and its items x subsets of fusion probabilities.
    """
    aris, overlaps = [], []
    for (labels, fusion), (other_labels, other_fusion) in itertools.combinations(runs, 2):
        aris.append({c: adjusted_rand_score(labels[c].dropna(), other_labels[c].dropna()) for c in labels})
        overlaps.append(np.minimum(fusion, other_fusion).sum() / np.maximum(fusion, other_fusion).sum())
    return pd.DataFrame(aris).min().round(3), pd.DataFrame(overlaps).min().round(3)
