"""The linear spline basis of Heard et al., for experiments that each have their own times."""

import numpy as np

from bioclust.engine.arrays import Floats, Ints


def design_matrix(times: Floats, experiments: Ints, raw_time: bool = False) -> Floats:
    """Return the design X of Eq. 5, of shape (columns, E * p).

    ``experiments`` numbers each column's experiment from 0, and replicates are repeated times. Σ⊗I pairs
    the experiments' coefficients, so all share one set of knots: every distinct time but the last. Time is
    measured in mean intervals between those times, unless ``raw_time`` keeps its unit.
    """
    distinct = np.unique(times)
    ramps = np.maximum(times[:, None] - distinct[None, :-1], 0.0)
    if not raw_time and len(distinct) > 1:
        ramps = ramps / np.diff(distinct).mean()
    design = np.zeros((len(times), experiments.max() + 1, len(distinct)))
    design[np.arange(len(times)), experiments] = np.column_stack([np.ones(len(times)), ramps])
    return design.reshape(len(times), -1)


def curve_covariance(design: Floats, sigma: Floats) -> Floats:
    """Return X (Σ⊗I) X', the covariance of a cluster's curve in units of its noise variance."""
    blocks = design.reshape(len(design), len(sigma), -1)
    return (sigma @ blocks).reshape(design.shape) @ design.T
