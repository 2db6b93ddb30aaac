"""All the Gene Ontology's evidence on some clusterings, in one call."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from bioclust.go.ontology import GeneOntology
from bioclust.metrics._annotated import Annotated
from bioclust.metrics._enrichment import enriched_terms, unknown_genes
from bioclust.metrics._indices import Goto
from bioclust.metrics._scores import BHI_ENGINES, score_all, stack
from bioclust.options.option import takes
from bioclust.options.run import JOBS
from bioclust.options.validate import VALIDATION
from bioclust.runtime import Seed


@dataclass(frozen=True, eq=False)
class Validation:
    """What `validate` returns.

    Attributes
    ----------
    scores, cluster_scores
        The rows of `bhi` and `goto`, overall and per cluster.
    enrichment, unknown_function, coverage
        The tables of those functions.
    params
        The options, with the ``seed`` of any permutations.
    """

    scores: pd.DataFrame
    cluster_scores: pd.DataFrame
    enrichment: pd.DataFrame
    unknown_function: pd.DataFrame
    coverage: pd.DataFrame
    params: dict[str, Any]


def coverage(labels: Any, go: GeneOntology) -> pd.DataFrame:
    """How each gene of ``labels`` is matched to the annotations.

    Returns
    -------
    ``id``; ``matched_by`` (accession, symbol, first synonym or synonym; else ambiguous or unmatched); and the
    numbers of direct annotations ``n_bp``, ``n_mf`` and ``n_cc``.
    """
    return Annotated(labels, go).coverage()


@takes(*VALIDATION, JOBS)
def validate(
    labels: Any,
    go: GeneOntology,
    *,
    rng: Seed = None,
    permutations: int = 1000,
    fdr: float = 0.05,
    engine: str = "native",
    jobs: int | None = None,
) -> Validation:
    """Score every clustering in ``labels`` by BHI and GOTO, and find the enriched terms of its clusters.

    With the same seed, the tables equal those of `bhi`, `goto`, `enrichment` and `unknown_function`.

    Parameters
    ----------
    labels, go, rng
        As for `bhi`.
    {options}
    """
    annotated = Annotated(labels, go)
    scores, cluster_scores = score_all(annotated, [BHI_ENGINES[engine], Goto], permutations, rng, jobs)
    enriched = [(each, enriched_terms(annotated, each, fdr)) for each in annotated.clusterings]
    return Validation(
        scores,
        cluster_scores,
        stack(terms for _, terms in enriched),
        stack(unknown_genes(annotated, *each) for each in enriched),
        annotated.coverage(),
        {"permutations": permutations, "fdr": fdr, "engine": engine, **scores.attrs},
    )
