"""The examples of Kirk et al., and tumours with known subtypes, in runs shorter than the default."""

import itertools

import numpy as np
import pandas as pd
import pytest

import bioclust as bc

pytestmark = pytest.mark.filterwarnings("ignore:Not converged")
HISTONES = ["YNL030W", "YBL002W", "YDR225W", "YBR010W", "YDR224C", "YNL031C", "YBR009C"]


def table(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def test_yeast_histones_fuse_and_the_go_scores_are_the_papers(real_data):
    mdata = bc.io.read_datasets(sorted((real_data / "yeast551").glob("*.csv")))
    bc.tl.mdi(mdata, sweeps=1000, rng=0)
    fused = bc.get.fused(mdata, list(mdata.mod)).set_index("id")
    assert fused.loc[HISTONES, "cluster"].notna().all()
    assert fused.loc[HISTONES, "cluster"].nunique() == 1
    assert not mdata.uns["mdi"]["converged"]
    go = bc.io.read_go(
        *(real_data / "go2012" / name for name in ("gene_ontology.1_2.obo.gz", "gene_association.sgd.gz"))
    )
    scores = (
        bc.metrics.goto(mdata, go, permutations=0).query("namespace == 'bp'").set_index("clustering")["score"]
    )
    assert (scores[["chip", "ppi", "expression"]] >= 0.95 * np.array([6.36, 11.04, 7.66])).all()
    assert scores["chip+expression+ppi"] >= 30


def test_synthetic_datasets(real_data):
    mdata = bc.io.read_datasets(sorted((real_data / "synthetic6").glob("dataset*")))
    bc.tl.mdi(mdata, rng=0)
    truth = table(real_data / "synthetic6" / "ward_labels.tsv")
    assert mdata.uns["mdi"]["converged"]
    assert bc.get.mdi_summary(mdata)["n_clusters"].tolist() == [7] * 6
    right = [
        bc.get.fused(mdata, [a, b]).set_index("id")["cluster"].notna()[truth.index] == (truth[a] == truth[b])
        for a, b in itertools.combinations(truth, 2)
    ]
    assert np.mean(right) >= 0.97
    pairs = bc.get.agreement(mdata)
    by_distance = pairs.groupby(pairs["second"].str[-1].astype(int) - pairs["first"].str[-1].astype(int))
    assert by_distance["ari"].mean().is_monotonic_decreasing
    assert by_distance["phi"].mean()[1] > by_distance["phi"].mean()[2] > by_distance["phi"].mean()[3:].mean()


def test_galactose_genes_fuse_into_their_functional_classes(real_data):
    folder = real_data / "galactose205"
    mdata = bc.io.read_datasets([folder / "chip.tsv.gz", folder / "expression.tsv.gz"])
    bc.tl.mdi(mdata, models={"chip": "bag_of_words"}, sweeps=2000, rng=0)
    fused = bc.get.fused(mdata).dropna().set_index("id")["cluster"]
    assert len(fused) >= 150
    assert pd.crosstab(fused, table(folder / "classes.tsv")["class"]).max(axis=1).sum() >= 0.95 * len(fused)


def test_training_labels_classify_the_other_tumours(real_data):
    folder = real_data / "breast220"
    mdata = bc.io.read_datasets([folder / f"{name}.tsv.gz" for name in ("mrna", "mirna", "protein")])
    truth = table(folder / "subtypes.tsv")
    bc.tl.mdi(mdata, known=truth.query("part == 'train'")["subtype"], sweeps=500, rng=0)
    classes = bc.get.classes(mdata).set_index("id").query("not known")["class"]
    assert len(classes) == 70
    assert (classes == truth["subtype"][classes.index]).mean() >= 0.9
    assert mdata.obs["mdi_consensus"].notna().sum() == 220
