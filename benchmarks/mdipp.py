"""Compare with MDI++ on yeast551, given the path of its executable.

    python benchmarks/mdipp.py sweep PATH/TO/mdi++
    python benchmarks/mdipp.py seeds PATH/TO/mdi++ [--seconds 70]

`sweep` times one sweep of each on one core, with 276 components. `seeds` runs MDI++ as it comes from two
seeds, for ten times the given CPU time, and reports their agreement after that time and at the end. Its draws
are summarised as ours are, once the first half is dropped.
"""

import argparse
import itertools
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import data_folder, example_files, seconds, silence, worst_agreement

import bioclust as bc
from bioclust.engine.mdi import halves
from bioclust.engine.mdi.fusion import default_subsets, fused_draws

NAMES = ("expression", "chip", "ppi")
THINNING = 20


def peer_inputs(folder: Path) -> list[str]:
    """MDI++ wants standardised profiles on times from 0 to 1, and levels written as integers."""
    for name in NAMES:
        table = pd.read_csv(data_folder("yeast551") / f"{name}.csv", index_col=0)
        if name == "expression":
            table = table.div(table.std(axis=1), axis=0).set_axis(np.linspace(0, 1, table.shape[1]), axis=1)
        (table if name == "expression" else table.astype(int)).to_csv(
            folder / f"{name}.csv", index_label="gene"
        )
    return ["GP", str(folder / "expression.csv"), "M", str(folder / "chip.csv"), str(folder / "ppi.csv")]


def sweep(peer: list[str]) -> None:
    mdata = bc.io.read_datasets(example_files("yeast551"))

    def theirs(sweeps: int) -> float:
        words = [*peer, "-c", "276", "-s", "1", "-n", str(sweeps), "-t", str(sweeps)]
        return seconds(subprocess.run, words, capture_output=True, check=True)

    def ours(sweeps: int, deviation: str) -> float:
        return seconds(bc.tl.mdi, mdata, sweeps=sweeps, deviation=deviation, chains=1, jobs=1, rng=0)

    # The difference between two lengths leaves out reading and setting up. Turns even out the machine's pace.
    ours(20, "learned")
    turns = [
        [
            (theirs(110) - theirs(10)) / 100,
            *((ours(4000, deviation) - ours(1000, deviation)) / 3000 for deviation in ("learned", "none")),
        ]
        for _ in range(3)
    ]
    peer_sweep, *own = np.median(turns, axis=0)
    print(f"MDI++: {1000 * peer_sweep:.1f} ms a sweep")
    for deviation, each in zip(("learned", "none"), own, strict=True):
        print(f"bioclust, deviation {deviation}: {1000 * each:.2f} ms, {peer_sweep / each:.0f} times as fast")


def summary(draws: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
    draws = draws[:, draws.shape[1] // 2 :]
    labels = {name: halves.dataset_estimate(each) for name, each in zip(NAMES, draws, strict=True)}
    fusion = {
        "+".join(NAMES[k] for k in each): fused_draws(draws, each).mean(axis=0) for each in default_subsets(3)
    }
    return pd.DataFrame(labels), pd.DataFrame(fusion)


def seeds(peer: list[str], folder: Path, budget: int) -> None:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (10 * budget, 10 * budget))

    outputs, processes = [folder / f"seed{seed}.csv" for seed in (1, 2)], []
    for seed, path in enumerate(outputs, 1):
        with path.open("w") as output:
            words = [*peer, "-s", str(seed), "-n", str(10**7), "-t", str(THINNING)]
            processes.append(subprocess.Popen(words, stdout=output, preexec_fn=limit))
    for process in processes:
        process.wait()
    tables = [pd.read_csv(path).iloc[:-1].filter(like="Dataset") for path in outputs]
    chains = [table.to_numpy(np.int16).reshape(len(table), 3, -1).transpose(1, 0, 2) for table in tables]
    for share in (10, 1):
        ari, overlap = worst_agreement([summary(chain[:, : chain.shape[1] // share]) for chain in chains])
        print(f"MDI++, {10 * budget // share} s, {THINNING * len(tables[0]) // share:,} sweeps:")
        print(
            *(f"  {name} {value:.2f}" for name, value in itertools.chain(ari.items(), overlap.items())),
            sep="\n",
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=("sweep", "seeds"))
    parser.add_argument("executable")
    parser.add_argument("--seconds", type=int, default=70)
    arguments = parser.parse_args()
    silence()
    with tempfile.TemporaryDirectory() as name:
        peer = [arguments.executable, *peer_inputs(Path(name))]
        sweep(peer) if arguments.part == "sweep" else seeds(peer, Path(name), arguments.seconds)


if __name__ == "__main__":
    main()
