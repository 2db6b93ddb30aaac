"""Time courses simulated from the model of Heard et al."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import ArrayLike

from bioclust.engine.splines import design_matrix
from bioclust.messages import InputError
from bioclust.runtime import Seed, resolve_seed

# The lower triangle of the paper's Table 2.
_TABLE_2 = (0.782, 0.624, 0.702, 0.614, 0.876, 0.842)


def _default_correlation(count: int) -> np.ndarray:
    lower = np.zeros((count, count))
    pairs = count * (count - 1) // 2
    lower[np.tril_indices(count, -1)] = _TABLE_2[:pairs] if pairs <= len(_TABLE_2) else 0.7
    return lower + lower.T + np.eye(count)


def simulate_timecourses(
    n_genes: int = 2392,
    n_clusters: int = 159,
    *,
    n_experiments: int = 4,
    times: Sequence[float] | Sequence[Sequence[float]] = (1, 4, 8, 12, 18, 24),
    replicates: int = 1,
    correlation: ArrayLike | None = None,
    q: float = 0.68,
    signal: float = 0.2,
    groups: Sequence[Sequence[int]] | None = None,
    missing: float = 0.0,
    rng: Seed = 0,
) -> AnnData:
    """Simulate clustered time courses; the defaults have the size and correlations of Heard et al. 2005.

    Each cluster has its own spline in each experiment, and its own noise variance from InvGamma(3, 0.2).

    Parameters
    ----------
    n_genes, n_clusters
        Every cluster gets one gene, and the rest are shared out by uniform Dirichlet weights.
    n_experiments
        The experiments are named ``experiment1`` and so on.
    times
        The times of all experiments, or a sequence of times for each.
    replicates
        Samples at each time.
    correlation
        The experiments' correlation matrix. Left out, the paper's Table 2, or 0.7 beyond four experiments.
    q
        The chance that a cluster follows that correlation.
    signal
        The variance of the spline's coefficients over that of the noise: the diagonal of Σ.
    groups
        Experiments, numbered from 0, that share their clusters. Left out, all do.
    missing
        The chance that a cell is NaN.
    rng
        Seed or generator.

    Returns
    -------
    Samples x genes, with ``obs["experiment"]``, ``obs["time"]`` and ``uns["true_correlation"]``. The labels
    are in ``var["true_cluster"]``, or with several groups in ``var["true_cluster_1"]`` and so on.

    Examples
    --------
    >>> simulate_timecourses(100, 5, n_experiments=2).shape
    (12, 100)
    """
    groups = [range(n_experiments)] if groups is None else groups
    if not 1 <= n_clusters <= n_genes:
        raise InputError(f"n_clusters must be from 1 to n_genes ({n_genes}), not {n_clusters}.")
    if sorted(e for group in groups for e in group) != list(range(n_experiments)):
        raise InputError(f"groups must hold each number from 0 to {n_experiments - 1} once, not {groups}.")
    grids = [times] * n_experiments if np.isscalar(times[0]) else times
    if len(grids) != n_experiments:
        raise InputError(f"times has {len(grids)} sequences for {n_experiments} experiments.")
    generator = np.random.default_rng(resolve_seed(rng))
    matrix = _default_correlation(n_experiments) if correlation is None else np.asarray(correlation, float)
    obs = pd.DataFrame(
        [
            (f"experiment{e + 1}_{time:g}_{r + 1}", e, float(time))
            for e, grid in enumerate(grids)
            for time in np.asarray(grid)
            for r in range(replicates)
        ],
        columns=["sample", "experiment", "time"],
    ).set_index("sample")
    var = pd.DataFrame(index=[f"gene{g + 1:0{len(str(n_genes))}}" for g in range(n_genes)])
    values = np.empty((len(obs), n_genes))
    for number, group in enumerate(map(sorted, groups), 1):
        rows = obs["experiment"].isin(group).to_numpy()
        design = design_matrix(obs["time"].to_numpy()[rows], np.searchsorted(group, obs["experiment"][rows]))
        sizes = 1 + generator.multinomial(n_genes - n_clusters, generator.dirichlet(np.ones(n_clusters)))
        labels = generator.permutation(np.repeat(np.arange(n_clusters), np.sort(sizes)[::-1]))
        slopes = generator.normal(0, np.sqrt(signal), (n_clusters, len(group), design.shape[1] // len(group)))
        correlated = generator.random(n_clusters) < q
        slopes[correlated] = np.linalg.cholesky(matrix[np.ix_(group, group)]) @ slopes[correlated]
        curves = design @ slopes.reshape(n_clusters, -1).T
        deviations = np.sqrt(0.2 / generator.gamma(3, size=n_clusters))
        values[rows] = (curves[:, labels] + generator.normal(size=(rows.sum(), n_genes))) * deviations[labels]
        var["true_cluster" if len(groups) == 1 else f"true_cluster_{number}"] = pd.Categorical(labels + 1)
    values[generator.random(values.shape) < missing] = np.nan
    names = [f"experiment{e + 1}" for e in range(n_experiments)]
    obs["experiment"] = pd.Categorical.from_codes(obs["experiment"], names)
    return AnnData(values, obs=obs.rename_axis(None), var=var, uns={"true_correlation": matrix})
