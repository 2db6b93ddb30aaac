"""The time and size of reports, beside the time of the fits that they explain.

Run as ``BIOCLUST_DATA=... python benchmarks/report.py``. Without that data, only simulated results are used.
"""

import argparse
import logging
import os
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bioclust as bc


def cases(items: int) -> Iterator[tuple[str, Any]]:
    yield "simulated, 200 x 3", bc.datasets.simulate_datasets(200)
    five = dict(zip("abcde", ["gaussian", "categorical"] * 3, strict=False))
    if items:
        yield f"simulated, {items:,} x 5", bc.datasets.simulate_datasets(items, 30, models=five)
    if folder := os.environ.get("BIOCLUST_DATA"):
        yield "gasch2000", bc.io.read_timecourses(sorted(Path(folder, "gasch2000").glob("*.tsv.gz")))
        yield "synthetic6", bc.io.read_datasets(sorted(Path(folder, "synthetic6").glob("dataset*")))
        yield "yeast551", bc.io.read_datasets(sorted(Path(folder, "yeast551").glob("*.csv")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=0, help="Add five simulated datasets of this size.")
    parser.add_argument("--sweeps", type=int, default=200, help="The length of MDI's chains.")
    arguments = parser.parse_args()
    logging.getLogger("bioclust").setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", "Not converged")
    print("The first row includes loading matplotlib.\nresult\tfit (s)\treport (s)\treport / fit\tMB")
    for name, data in cases(arguments.items):
        start = time.perf_counter()
        if hasattr(data, "mod"):
            bc.tl.mdi(data, sweeps=arguments.sweeps, rng=0)
        else:
            bc.tl.cocluster(data, rng=0)
        fit = time.perf_counter() - start
        with tempfile.TemporaryDirectory() as folder:
            bc.report.write(data, path := Path(folder, "report.html"), figures=folder)
            report, size = time.perf_counter() - start - fit, path.stat().st_size / 1e6
        print(f"{name}\t{fit:.1f}\t{report:.1f}\t{report / fit:.2f}\t{size:.1f}")


if __name__ == "__main__":
    main()
