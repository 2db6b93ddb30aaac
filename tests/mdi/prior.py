"""Exact draws from MDI's prior, by listing every tuple of labels."""

import numpy as np
from mdi.truth import tuple_weights


def draw_prior(rng, datasets, items, components, alpha_prior, phi_prior):
    """Returns α, φ, the weights and the labels."""
    alpha = rng.gamma(alpha_prior[0], 1 / alpha_prior[1], datasets)
    phi = np.triu(rng.gamma(phi_prior[0], 1 / phi_prior[1], (datasets, datasets)), 1)
    weights = np.array([rng.dirichlet(np.full(components, each / components)) for each in alpha])
    tuples, mass = tuple_weights(weights, phi)
    return alpha, phi + phi.T, weights, tuples[rng.choice(len(tuples), items, p=mass / mass.sum())].T
