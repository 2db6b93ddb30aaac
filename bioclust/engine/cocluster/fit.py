"""One whole co-clustering, and all that is reported of it."""

from dataclasses import dataclass

import numpy as np

from bioclust.engine.arrays import Floats, Ints
from bioclust.engine.cocluster.courses import Courses
from bioclust.engine.cocluster.mixture import Coupling
from bioclust.engine.cocluster.relocate import Mover
from bioclust.engine.cocluster.search import Round, Search, search
from bioclust.engine.cocluster.tree import log_posteriors, tree_through

_RIVALS = 50  # clusters that share a gene's probability


@dataclass(frozen=True)
class Fit:
    """Labels count from 0 by falling size; curves are clusters x points, in the values' own unit.

    ``path[c - 1]`` is the log posterior of the tree's cut into c clusters.
    """

    labels: Ints
    probabilities: Floats
    merges: Ints
    path: Floats
    coupling: Coupling
    correlated: Floats
    noise_sd: Floats
    means: Floats
    half_widths: Floats
    log_posterior: float
    greedy_log_posterior: float
    rounds: list[Round]
    settled: bool


def fit(courses: Courses, settings: Search, seed: int) -> Fit:
    """Co-cluster genes that each have at least one value."""
    found = search(courses, settings, np.random.default_rng(seed))
    state, posterior = found.state, found.state.posterior
    genes = len(state.labels)
    tree = tree_through(state) if settings.refine else found.greedy_tree
    path = log_posteriors(state, tree, genes)
    return Fit(
        labels=state.labels,
        probabilities=Mover(state, _RIVALS).probabilities() if genes > 1 else np.ones(1),
        merges=tree.merges,
        path=path - path[state.labels.max()] + state.log_posterior,
        coupling=state.coupling,
        correlated=posterior.weights[0],
        noise_sd=np.sqrt(posterior.noise) * courses.unit,
        means=posterior.means * courses.unit,
        half_widths=posterior.half_widths() * courses.unit,
        log_posterior=state.log_posterior,
        greedy_log_posterior=found.greedy.log_posterior,
        rounds=found.rounds,
        settled=found.settled,
    )
