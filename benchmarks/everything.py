"""Time every feature through Python, the command line and R, on fresh simulated data, with peak memory.

    python benchmarks/everything.py [--sizes small paper tenfold] [--missing 0 0.1] [--only TEXT]
                                    [--through python cli r] [--sweeps 200] [--seed N]

Each figure is of one new process, start-up included; kernels are compiled beforehand. MDI runs four chains of
--sweeps on two datasets of one model. R needs `Rscript` on the path, with the package installed.
"""

import argparse
import itertools
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from common import silence

import bioclust as bc
from bioclust.options.models import MODELS

#: Genes and clusters for co-clustering, then for MDI.
SIZES = {"small": (200, 10, 100, 5), "paper": (2392, 159, 551, 30), "tenfold": (23_920, 400, 5510, 30)}
R_READ = (
    "read <- function(f) as.matrix(read.delim(f, row.names = 1, check.names = FALSE)); library(bioclust); "
)


def write_inputs(folder: Path, size: str, missing: float, seed: int) -> None:
    genes, clusters, items, groups = SIZES[size]
    courses = bc.datasets.simulate_timecourses(genes, clusters, missing=missing, rng=seed)
    tables = {
        str(name): courses[rows.index].to_df().T.set_axis(rows["time"], axis=1).round(4)
        for name, rows in courses.obs.groupby("experiment", observed=True)
    }
    models = {f"{model}_{copy}": model for model in MODELS for copy in "ab"}
    mdata = bc.datasets.simulate_datasets(items, groups, models=models, missing=missing, rng=seed)
    for name, adata in mdata.mod.items():
        tables[name] = adata.to_df().T.set_axis(adata.obs.get("time", adata.obs_names), axis=1)
    tables["truth"] = courses.var[["true_cluster"]]
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.tsv", sep="\t", index_label="gene")
    bc.datasets.simulate_go(courses.var["true_cluster"], folder, rng=seed)


def features(sweeps: int) -> Iterator[tuple[str, str, str, str]]:
    """Each feature, as Python, as a command and as R. Later ones read what earlier ones wrote."""
    courses = [f"experiment{e}.tsv" for e in range(1, 5)]
    in_r = "setNames(lapply(paste0('experiment', 1:4, '.tsv'), read), letters[1:4])"
    read = f"adata = bc.io.read_timecourses({courses})"
    yield "reading", read, f"check {' '.join(courses)}", ""
    yield (
        "cocluster",
        f"{read}; bc.tl.cocluster(adata, rng=0); bc.io.write_result(adata, 'fit.h5ad')",
        f"cocluster {' '.join(courses)} --seed 0 -o out --no-report",
        f"set.seed(0); saveRDS(cocluster({in_r}), 'courses.rds')",
    )
    for model in MODELS:
        a, b = f"{model}_a.tsv", f"{model}_b.tsv"
        yield (
            f"mdi, {model}",
            f"m = bc.io.read_datasets({[a, b]}); bc.tl.mdi(m, models='{model}', sweeps={sweeps}, rng=0); "
            "bc.io.write_result(m, 'fit.h5mu')",
            f"mdi {a} {b} --model {model} --sweeps {sweeps} --seed 0 -o out --no-report",
            f"set.seed(0); saveRDS(mdi(list(a = read('{a}'), b = read('{b}')), models = '{model}', "
            f"sweeps = {sweeps}), 'fit.rds')",
        )
    yield (
        "fusion",
        "bc.tl.fuse(bc.io.read_result('fit.h5mu'), threshold=0.8)",
        "fuse out/result.h5mu --threshold 0.8 -o fused --no-report",
        "x <- fuse(readRDS('fit.rds'), threshold = 0.8)",
    )
    yield (
        "validation",
        "go = bc.io.read_go('simulated.obo', 'simulated.gaf'); "
        "bc.metrics.validate(bc.io.read_labels('truth.tsv'), go, rng=0)",
        "validate truth.tsv --obo simulated.obo --annotations simulated.gaf --seed 0 -o scores --no-report",
        "go <- read_go('simulated.obo', 'simulated.gaf'); x <- read('truth.tsv')[, 1]; "
        "y <- list(bhi(x, go), goto(x, go), enrichment(x, go))",
    )
    yield (
        "figures and report, cocluster",
        "bc.report.write(bc.io.read_result('fit.h5ad'), 'report.html')",
        "",
        "write_report(readRDS('courses.rds'), 'report.html')",
    )
    yield (
        "figures and report, mdi",
        "bc.report.write(bc.io.read_result('fit.h5mu'), 'report.html')",
        "fuse out/result.h5mu -o fused",
        "write_report(readRDS('fit.rds'), 'report.html')",
    )


def measure(words: list[str], folder: Path) -> str:
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(words, cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode, took = status, time.perf_counter() - start
        if status:
            log.seek(0)
            raise SystemExit(f"{words} failed:\n{log.read().decode()}")
    return f"{took:.1f} s, {usage.ru_maxrss / 1024**2:.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--missing", nargs="+", type=float, default=[0, 0.1])
    parser.add_argument(
        "--through", nargs="+", choices=("python", "cli", "r"), default=["python", "cli", "r"]
    )
    parser.add_argument("--only", default="", help="Time the features whose names hold this text.")
    parser.add_argument("--sweeps", type=int, default=200)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    arguments = parser.parse_args()
    silence()
    print(f"seed {arguments.seed}")
    for model in MODELS:
        bc.tl.mdi(bc.datasets.simulate_datasets(20, 2, models={"a": model}), models=model, sweeps=10, rng=0)
    bc.tl.cocluster(bc.datasets.simulate_timecourses(50, 3, missing=0.1), rng=0)
    rows = []
    for size, missing in itertools.product(arguments.sizes, arguments.missing):
        with tempfile.TemporaryDirectory() as scratch:
            write_inputs(Path(scratch), size, missing, arguments.seed)
            for name, python, command, r in features(arguments.sweeps):
                ways = {
                    "python": [sys.executable, "-c", f"import bioclust as bc; {python}"],
                    "cli": command and [sys.executable, "-m", "bioclust", *command.split()],
                    "r": r and ["Rscript", "-e", R_READ + r],
                }
                if arguments.only in name:
                    found = {
                        way: measure(ways[way], Path(scratch)) if ways[way] else ""
                        for way in arguments.through
                    }
                    rows.append({"size": size, "missing": missing, "feature": name} | found)
                    print(*rows[-1].values(), sep=" | ", file=sys.stderr)
    print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    main()
