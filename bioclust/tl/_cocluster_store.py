"""How a co-clustering is kept in an AnnData."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from bioclust.engine.arrays import Floats, Ints
from bioclust.engine.cocluster.courses import Courses
from bioclust.engine.cocluster.fit import Fit
from bioclust.engine.cocluster.search import Round
from bioclust.tl._cocluster_data import Study


def drop_result(adata: AnnData, key: str) -> None:
    """Remove the columns of an earlier run, which may have had other groups."""
    earlier = adata.uns.get(key)
    if isinstance(earlier, dict) and "groups" in earlier:
        columns = [
            group["column"] + end for group in earlier["groups"].values() for end in ("", "_probability")
        ]
        adata.var = adata.var[[name for name in adata.var.columns if name not in columns]]


def store_group(
    adata: AnnData, column: str, study: Study, group: Sequence[int], courses: Courses, fit: Fit
) -> dict[str, Any]:
    """Write one group's columns of ``var``, and return its entry for ``uns``."""
    genes, names = study.genes[study.measured(group)], study.names[list(group)]
    sizes = np.bincount(fit.labels)
    numbers = np.arange(1, len(sizes) + 1)
    codes, probabilities = np.full(adata.n_vars, -1), np.full(adata.n_vars, np.nan)
    codes[genes], probabilities[genes] = fit.labels, fit.probabilities
    adata.var[column] = pd.Categorical.from_codes(codes, numbers.astype(str))
    adata.var[f"{column}_probability"] = probabilities
    several = 1.0 if len(names) > 1 else np.nan  # one experiment has nothing to be correlated with
    rounds = pd.DataFrame(np.reshape(fit.rounds, (-1, len(Round._fields))), columns=list(Round._fields))
    return {
        "name": "+".join(names),
        "column": column,
        "experiments": names.astype(object),
        "n_clusters": len(sizes),
        "log_posterior": fit.log_posterior,
        "greedy_log_posterior": fit.greedy_log_posterior,
        "sigma": fit.coupling.sigma,
        "q": fit.coupling.q * several,
        "priors": {
            "noise_shape": courses.shape,
            "noise_scale": courses.scale * courses.unit**2,
            "wishart_df": courses.wishart_df,
            "wishart_scale": courses.wishart_scale,
        },
        "settled": fit.settled,
        "rounds": rounds.astype({"clusters": int, "steps": int}).assign(q=rounds["q"] * several),
        "genes": adata.var_names[np.sort(genes)].to_numpy(object),
        "linkage": _linkage(fit.merges, np.argsort(np.argsort(genes))),
        "path": fit.path,
        "clusters": pd.DataFrame(
            {
                "cluster": numbers,
                "size": sizes,
                "correlated": fit.correlated * several,
                "noise_sd": fit.noise_sd,
            }
        ),
        "points": pd.DataFrame({"experiment": names[courses.experiments], "time": courses.times}),
        "means": fit.means,
        "half_widths": fit.half_widths,
    }


def _linkage(merges: Ints, leaves: Ints) -> Floats:
    """SciPy's layout, with the leaves renumbered. Gains do not fall steadily, so heights are ranks."""
    sizes = [1] * len(leaves)
    for a, b in merges.tolist():
        sizes.append(sizes[a] + sizes[b])
    ranks = np.arange(len(merges))
    nodes = np.r_[leaves, len(leaves) + ranks]
    return np.column_stack([nodes[merges], ranks + 1.0, sizes[len(leaves) :]])
