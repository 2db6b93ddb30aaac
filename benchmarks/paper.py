"""Repeat the three examples of Kirk et al. 2012, beside k-means and Ward's linkage.

    python benchmarks/paper.py [--fits DIR]

The data comes from the folder BIOCLUST_DATA. --fits reuses results that `integration.py seeds --keep` left.
"""

import argparse
import itertools
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import EXAMPLES, data_folder, example_files, read_go2012, silence
from sklearn.cluster import AgglomerativeClustering, KMeans

import bioclust as bc

TABLE_3 = {
    "histones": ["YNL030W", "YBL002W", "YDR225W", "YBR010W", "YDR224C", "YNL031C", "YBR009C"],
    "ribosome biogenesis": ["YOR056C", "YGR145W", "YKR081C", "YHR148W", "YLR276C"],
    "cohesin": ["YJL074C", "YIL026C"],
}


def fit(name: str, fits: Path | None, **settings: Any) -> Any:
    if fits and not settings:
        return bc.io.read_result(fits / f"{name}-0" / "result.h5mu")
    mdata = bc.io.read_datasets(example_files(name))
    bc.tl.mdi(mdata, rng=0, **{"models": EXAMPLES[name][1]} | settings)
    return mdata


def scores(metric: Any, labels: Any, go: Any) -> pd.DataFrame:
    table = metric(labels, go, permutations=0)
    return table.pivot(index=["clustering", "n_genes"], columns="namespace", values="score").round(2)


def synthetic(mdata: Any) -> None:
    truth = pd.read_csv(data_folder("synthetic6") / "ward_labels.tsv", sep="\t", index_col=0)
    pairs = [
        bc.get.fused(mdata, [a, b]).set_index("id").assign(same=truth[a] == truth[b])
        for a, b in itertools.combinations(truth, 2)
    ]
    table, phi = pd.concat(pairs), bc.get.agreement(mdata)
    print("clusters:", bc.get.mdi_summary(mdata)["n_clusters"].tolist())
    print(f"fusion status right: {(table['cluster'].notna() == table['same']).mean():.1%}")
    print(table.groupby("same")["probability"].agg(["min", "mean", "max"]).round(2))
    distance = phi["second"].str[-1].astype(int) - phi["first"].str[-1].astype(int)
    print(phi.groupby(distance.rename("distance"))[["phi", "ari"]].mean().round(2))


def galactose(mdata: Any, go: Any) -> None:
    classes = pd.read_csv(data_folder("galactose205") / "classes.tsv", sep="\t", index_col=0)["class"]
    fused = bc.get.fused(mdata)
    labels = fused.dropna().set_index("id")["cluster"]
    purity = pd.crosstab(labels, classes).max(axis=1).sum() / len(labels)
    print(
        f"{labels.nunique()} fused clusters, {purity:.1%} pure", scores(bc.metrics.bhi, fused, go), sep="\n"
    )


def yeast(mdata: Any, go: Any) -> None:
    print(scores(bc.metrics.goto, mdata, go))
    fused = bc.get.fused(mdata, list(mdata.mod)).set_index("id")
    for name, genes in TABLE_3.items():
        print(name, fused.loc[genes, "probability"].round(2).tolist(), fused.loc[genes, "cluster"].tolist())
    print("also fused:", sorted(set(fused.dropna().index) - set(np.concatenate(list(TABLE_3.values())))))
    for row in bc.get.mdi_summary(mdata).itertuples():
        values = mdata[row.dataset].to_df().T
        methods = {
            "k-means": KMeans(row.n_clusters, n_init=10, random_state=0),
            "Ward": AgglomerativeClustering(row.n_clusters),
        }
        for method, model in methods.items():
            labels = pd.Series(
                model.fit_predict(values), values.index, name=f"{row.dataset}, {method}, {row.n_clusters}"
            )
            print(scores(bc.metrics.goto, labels, go).to_string(header=False, index_names=False))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--fits", type=Path)
    fits = parser.parse_args().fits
    silence()
    go = read_go2012()
    print("== Six synthetic datasets")
    synthetic(fit("synthetic6", fits))
    print("== The same, counting only equal labels as fused")
    synthetic(fit("synthetic6", fits, match_labels=False, sweeps=4000))
    print("== Table 1, bag of words")
    galactose(fit("galactose205", fits), go)
    print("== Table 1, multinomial")
    galactose(fit("galactose205", fits, models=None, sweeps=8000), go)
    print("== Tables 2 and 3")
    yeast(fit("yeast551", fits), go)


if __name__ == "__main__":
    main()
