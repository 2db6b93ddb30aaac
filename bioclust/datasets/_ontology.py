"""A small invented ontology, with annotations that partly follow some known clusters."""

from pathlib import Path

import numpy as np
import pandas as pd

from bioclust.runtime import Seed, resolve_seed

#: Each namespace's root, its letter in a GAF file, and what its terms are called.
_NAMESPACES = {
    "biological_process": ("GO:0008150", "P", "process"),
    "molecular_function": ("GO:0003674", "F", "activity"),
    "cellular_component": ("GO:0005575", "C", "complex"),
}
_EVIDENCE = ("IDA", "IMP", "IEA", "IEP", "IPI")
_SPARE_THEMES = 6  # that no cluster has
_PARTS = 3
_UNSTUDIED = 0.1  # the share of genes with no annotation
_FAITHFUL = 0.7  # the chance that an annotation follows the gene's cluster


def simulate_go(labels: pd.Series, folder: str | Path, rng: Seed = 0) -> tuple[Path, Path]:
    """Write an invented ontology and annotations, in which genes with the same label tend to share terms.

    In each namespace a cluster has a theme: one term with three parts, under a family that it shares with
    the next theme. A tenth of the genes have no known function. The terms mean nothing biologically.

    Parameters
    ----------
    labels
        The true cluster of each gene, by its ID. Genes with no label get terms at random.
    folder
        Where to write ``simulated.obo`` and ``simulated.gaf``; it is made if need be.
    rng
        Seed that fixes the files.

    Returns
    -------
    The paths of the two files, for `bioclust.io.read_go`.
    """
    generator = np.random.default_rng(resolve_seed(rng))
    labels = labels.rename(index=str).sort_index()
    themes, distinct = pd.factorize(labels)
    n_themes = len(distinct) + _SPARE_THEMES
    unstudied = generator.random(len(labels)) < _UNSTUDIED
    stanzas = ["format-version: 1.2\n"]
    lines = []
    for namespace, (root, aspect, noun) in _NAMESPACES.items():
        parts = _add_terms(stanzas, namespace, root, noun, n_themes)
        for gene, theme, unknown in zip(labels.index, themes, unstudied, strict=True):
            annotations = {root: "ND"} if unknown else {}
            for _ in range(0 if unknown else generator.integers(1, 3)):
                follows = theme >= 0 and generator.random() < _FAITHFUL
                term = generator.choice(parts[theme if follows else generator.integers(n_themes)])
                annotations[term] = generator.choice(_EVIDENCE)
            lines += [
                f"SIM\t{gene}\t{gene}\t\t{term}\tSIM:1\t{evidence}\t\t{aspect}\t\t\tgene\ttaxon:32630\t20000101\tSIM\t\t\n"
                for term, evidence in annotations.items()
            ]
    Path(folder).mkdir(parents=True, exist_ok=True)
    obo, gaf = Path(folder, "simulated.obo"), Path(folder, "simulated.gaf")
    obo.write_text("\n".join(stanzas), encoding="utf-8", newline="\n")
    gaf.write_text("!gaf-version: 2.1\n" + "".join(sorted(lines)), encoding="utf-8", newline="\n")
    return obo, gaf


def _add_terms(stanzas: list[str], namespace: str, root: str, noun: str, n_themes: int) -> list[list[str]]:
    """Add one namespace to the stanzas, and return the most specific terms of each theme."""

    def add(name: str, link: str) -> str:
        term = f"GO:{9_000_000 + len(stanzas)}"  # far from the real IDs
        stanzas.append(f"[Term]\nid: {term}\nname: simulated {name}\nnamespace: {namespace}\n{link}\n")
        return term

    stanzas.append(f"[Term]\nid: {root}\nname: {namespace}\nnamespace: {namespace}\n")
    families = [add(f"{noun} family {n + 1}", f"is_a: {root}") for n in range((n_themes + 1) // 2)]
    themes = [add(f"{noun} {n + 1}", f"is_a: {families[n // 2]}") for n in range(n_themes)]
    return [
        [add(f"{noun} {n + 1}, part {part + 1}", f"relationship: part_of {theme}") for part in range(_PARTS)]
        for n, theme in enumerate(themes)
    ]
