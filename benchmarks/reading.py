"""Time the reader against pandas.read_csv on one large table, in the same run."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import seconds

from bioclust.io import read_datasets, read_timecourses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=60_000)
    parser.add_argument("--columns", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    shape = arguments.rows, arguments.columns
    tables = {
        "log ratios, 2% missing": np.where(rng.random(shape) < 0.02, np.nan, rng.normal(size=shape).round(4)),
        "counts": rng.negative_binomial(1, 0.01, size=shape),
    }
    genes = pd.Index([f"gene{i}" for i in range(arguments.rows)], name="gene")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.tsv"
        readers = {
            "pandas.read_csv": lambda: pd.read_csv(path, sep="\t", index_col=0),
            "read_timecourses": lambda: read_timecourses(path),
            "read_datasets": lambda: read_datasets(path),
        }
        for kind, values in tables.items():
            pd.DataFrame(values, index=genes).to_csv(path, sep="\t", na_rep="NA")
            best = np.min([[seconds(read) for read in readers.values()] for _ in range(arguments.repeats)], 0)
            print(f"{arguments.rows:,} x {arguments.columns:,} {kind}")
            for name, taken in zip(readers, best, strict=True):
                print(f"  {name:<18}{taken:6.2f} s  {taken / best[0]:.2f}x")


if __name__ == "__main__":
    main()
