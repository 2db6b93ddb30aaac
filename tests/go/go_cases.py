"""Small ontologies for the tests, and the scores' definitions written out pair by pair."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

import bioclust as bc

NAMESPACES = {"bp": "biological_process", "mf": "molecular_function", "cc": "cellular_component"}
ROOTS = {"bp": "GO:0008150", "mf": "GO:0003674", "cc": "GO:0005575"}


def stanza(term, *lines, namespace="bp"):
    return "\n".join(
        ["[Term]", f"id: {term}", f"name: about {term}", f"namespace: {NAMESPACES[namespace]}", *lines, ""]
    )


def gaf_line(gene, term, qualifier="", evidence="IDA", symbol="", synonyms="", taxon=4932):
    cells = ["DB", gene, symbol or gene, qualifier, term, "PMID:1", evidence, "", "P", "", synonyms, "gene"]
    return "\t".join([*cells, f"taxon:{taxon}", "20120101", "DB", "", ""]) + "\n"


@dataclass
class Case:
    namespace: dict
    edges: list
    direct: dict
    labels: pd.Series

    def tables(self):
        terms = [(term, f"about {term}", namespace) for term, namespace in self.namespace.items()]
        pairs = [
            (gene, term) for gene, terms in self.direct.items() for term in sorted(terms) or [ROOTS["bp"]]
        ]
        return (
            pd.DataFrame(terms, columns=["id", "name", "namespace"]),
            pd.DataFrame(self.edges, columns=["id", "parent", "relation"]),
            pd.DataFrame(pairs, columns=["gene", "term"]),
        )

    @property
    def go(self):
        return bc.io.go_from_tables(*self.tables())

    def terms(self, gene, namespace, closed):
        terms = set(self.direct[gene])
        for child, parent, relation in self.edges[::-1] if closed else []:  # children come after parents
            if child in terms and relation != "regulates":
                terms.add(parent)
        return {term for term in terms - set(ROOTS.values()) if namespace in ("all", self.namespace[term])}

    def score(self, metric, namespace, labels=None):
        """The overall score, and that of each cluster with a pair."""
        labels = self.labels if labels is None else labels
        scores, weights = {}, []
        for cluster, genes in labels.groupby(labels).groups.items():
            sets = [self.terms(gene, namespace, closed=metric == "goto") for gene in genes]
            sets = [each for each in sets if each or metric == "goto"]
            if overlaps := [len(a & b) for a, b in itertools.combinations(sets, 2)]:
                scores[cluster] = np.mean(overlaps if metric == "goto" else np.array(overlaps) > 0)
                weights.append(len(sets) if metric == "goto" else 1)
        return np.average(list(scores.values()), weights=weights) if scores else np.nan, scores


def random_case(seed, n_genes=30, n_clusters=6, n_terms=24, unlabelled=0.15):
    rng = np.random.default_rng(seed)
    namespace, edges = {root: name for name, root in ROOTS.items()}, []
    for number in range(n_terms):
        term, name = f"GO:{number + 100:07}", list(NAMESPACES)[number % 3]
        earlier = [each for each in namespace if namespace[each] == name]
        edges.append((term, str(rng.choice(earlier)), "is_a"))
        edges.append((term, str(rng.choice(earlier)), str(rng.choice(["is_a", "part_of", "regulates"]))))
        namespace[term] = name
    terms = list(namespace)[3:]
    genes = [f"g{number}" for number in range(n_genes)]
    direct = {gene: set(rng.choice(terms, rng.integers(gene == "g0", 6)).tolist()) for gene in genes}
    labels = pd.Series(rng.integers(1, n_clusters + 1, n_genes), genes, dtype="Int64")
    return Case(namespace, edges, direct, labels.mask(rng.random(n_genes) < unlabelled))


def write_case(case, folder):
    stanzas = []
    for term, namespace in case.namespace.items():
        links = [
            f"is_a: {parent}" if relation == "is_a" else f"relationship: {relation} {parent}"
            for child, parent, relation in case.edges
            if child == term
        ]
        stanzas.append(stanza(term, *links, namespace=namespace))
    (folder / "case.obo").write_text("format-version: 1.2\n\n" + "\n".join(stanzas))
    lines = [gaf_line(gene, term) for gene, term in case.tables()[2].to_numpy()]
    (folder / "case.gaf").write_text("!gaf-version: 2.1\n" + "".join(lines))
    return folder / "case.obo", folder / "case.gaf"
