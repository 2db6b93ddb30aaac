"""Published clusterings, scored with the yeast annotations of 2012."""

import pandas as pd
import pytest

import bioclust as bc


@pytest.fixture(scope="module")
def go(real_data):
    return bc.io.read_go(
        real_data / "go2012/gene_ontology.1_2.obo.gz", real_data / "go2012/gene_association.sgd.gz"
    )


@pytest.mark.parametrize(
    ("name", "goto", "bhi"),
    [
        ("expression_ppi_clusters", [26.25, 3.49, 22.37], [0.8857, 0.6197, 0.5667, 0.9048]),
        ("galactose205_5clusters", [17.79, 2.45, 15.28], [0.9318, 0.6302, 0.5747, 0.8623]),
    ],
)
def test_reference_scores(real_data, go, name, goto, bhi):
    labels = pd.read_csv(real_data / f"go_reference/{name}.tsv", sep="\t")
    assert bc.metrics.goto(labels, go, permutations=0)["score"].round(2).tolist() == goto
    assert bc.metrics.bhi(labels, go, permutations=0)["score"].round(4).tolist() == bhi


def test_every_gene_of_the_yeast_example_is_matched_and_the_histones_stand_out(real_data, go):
    genes = pd.read_csv(real_data / "yeast551/expression.csv", index_col=0).index
    histones = ["YNL030W", "YBL002W", "YDR225W", "YBR010W", "YDR224C", "YNL031C", "YBR009C"]
    result = bc.metrics.validate(pd.Series(1, histones).reindex(genes), go, rng=0, permutations=99)
    assert set(result.coverage["matched_by"]) <= {"symbol", "first synonym"}
    assert "nucleosome" in set(result.enrichment["name"][:5])
    assert (result.scores.query("metric == 'goto'")["p_value"] <= 0.05).all()
