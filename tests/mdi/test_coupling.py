"""The normalising constant against the sum over every tuple of labels."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from mdi.truth import tuple_weights

from bioclust.engine.jit import lean_kernel
from bioclust.engine.mdi import coupling


@lean_kernel
def constant_and_slopes(prior, slopes):
    coupling.update_links(prior, 0)
    coupling.update_overlaps(prior)
    z = coupling.update_totals(prior, 0)
    for k in range(slopes.shape[0]):
        for label in range(slopes.shape[1]):
            slopes[k, label] = coupling.slope(prior, k, label)
    return z


def check(datasets, labels, strength, seed):
    rng = np.random.default_rng(seed)
    weights = rng.gamma(0.5, size=(datasets, labels)) * (rng.random((datasets, labels)) < 0.8)
    weights[:, 0] += 0.01
    phi = np.triu(rng.exponential(strength, (datasets, datasets)), 1)
    slopes = np.empty_like(weights)
    z = constant_and_slopes(coupling.Coupling.of(weights, phi + phi.T), slopes)
    np.testing.assert_allclose(z, tuple_weights(weights, phi)[1].sum(), rtol=1e-9)
    k, label = rng.integers(datasets), rng.integers(labels)
    weights[k] = np.arange(labels) == label
    np.testing.assert_allclose(slopes[k, label], tuple_weights(weights, phi)[1].sum(), rtol=1e-9)


@given(st.integers(1, 6), st.integers(1, 4), st.sampled_from([1e-6, 0.3, 5, 200]), st.integers(0, 2**32))
def test_z_and_its_slopes_equal_the_brute_force_sums(datasets, labels, strength, seed):
    check(datasets, labels, strength, seed)


def test_twelve_datasets():
    check(12, 2, 5, 0)
