"""Proposing the weights of two labels in all datasets at once, for moves that change several datasets.

Weights can be integrated out of only one dataset at a time. With the latent v, and with each dataset's sum T
of gamma variables, the weights x of two labels have the density Π x^(size + α/N − 1) e^(−Tx) · e^(−vZ). It is
concave in log x, so those of clusters are proposed around its mode, and those of vacancies from their exact
conditionals.
"""

import math

import numpy as np

from bioclust.engine import draws
from bioclust.engine.curves import solve_cells
from bioclust.engine.jit import inlined, subroutine
from bioclust.engine.mdi import coupling
from bioclust.engine.mdi.state import Chain, pseudocount
from bioclust.engine.mdi.weights import LOG_NEGLIGIBLE, normalise

_STIFFNESS = 0.3  # added to the curvature, which is near zero where a cluster is fused throughout
_SPREAD = 0.6  # of the logistic noise, whose tails are as heavy as those of a log-gamma


@subroutine
def _condition(chain: Chain, other: int, v: float) -> None:
    """Tabulate vZ as a polynomial in one label's weights, given the ``other`` label's and the rest."""
    prior, coefficients = chain.coupling, chain.pair.coefficients
    for members in range(len(coefficients)):
        coefficients[members] = 0
    for entry in range(coupling.label_products(prior, other, coupling.everyone(prior))):
        free = coupling.everyone(prior) ^ prior.sets[entry]
        term, members = v * prior.products[entry] * prior.boosts[prior.sets[entry]], free
        while True:
            coefficients[np.uint64(members)] += term * prior.totals[np.uint64(free ^ members)]
            if members == 0:
                break
            members = (members - 1) & free
    for members in range(len(coefficients)):
        coefficients[members] *= prior.boosts[members]


@subroutine
def _terms(chain: Chain, label: int, holding: int) -> float:
    """The sum of the polynomial's terms that hold the datasets ``holding``, without their weights."""
    prior, result = chain.coupling, 0.0
    for entry in range(coupling.label_products(prior, label, coupling.everyone(prior) ^ holding)):
        result += prior.products[entry] * chain.pair.coefficients[prior.sets[entry] | holding]
    return result


@subroutine
def _curvature(chain: Chain, label: int, side: int) -> None:
    """Factorise the curvature in the label's log weights as LL'; put L⁻¹ · Newton's pull in ``step``."""
    prior, pair = chain.coupling, chain.pair
    weights, factor, expected = prior.weights, pair.factor, prior.products
    count = coupling.label_products(prior, label, coupling.everyone(prior))
    for entry in range(count):
        expected[entry] *= pair.coefficients[prior.sets[entry]]
    bit = 1
    while bit < count:  # sum over supersets: the expected number of items with the label throughout each set
        for entry in range(count):
            expected[entry] += 0.0 if entry & bit else expected[entry | bit]
        bit *= 2
    a = 0
    for k in range(len(weights)):
        if weights[k, label] > 0:
            wanted = pair.sizes[side, k] + pseudocount(chain, k)
            found = expected[1 << a] + pair.sums[k] * weights[k, label]
            pull = found * math.log(wanted / found)  # Newton's step on a log scale never overshoots by much
            for b in range(a + 1):
                value = expected[1 << a | 1 << b] if b < a else found * (1 + _STIFFNESS / wanted)
                for c in range(b):
                    value -= factor[a, c] * factor[b, c]
                factor[a, b] = value / factor[b, b] if b < a else math.sqrt(value)
                pull -= factor[a, b] * pair.step[b] if b < a else 0.0
            pair.step[a] = pull / factor[a, a]
            a += 1


@subroutine
def _shift(chain: Chain, label: int, limit: float) -> float:
    """Add L'⁻¹ ``step`` to the label's log weights, shrunk to ``limit``; returns its largest part."""
    weights, step, count = chain.coupling.weights, chain.pair.step, 0
    for k in range(len(weights)):
        count += weights[k, label] > 0
    solve_cells(count, chain.pair.factor, step)
    largest, a = 0.0, 0
    for b in range(count):
        largest = max(largest, abs(step[b]))
    for k in range(len(weights)):
        if weights[k, label] > 0:
            weights[k, label] *= math.exp(step[a] * min(1.0, limit / (largest + 1e-300)))
            a += 1
    return largest


@inlined
def _find_mode(chain: Chain, label: int, side: int) -> None:
    for _ in range(20):
        _curvature(chain, label, side)
        if _shift(chain, label, 3.0) < 0.1:
            break


@subroutine
def _around_mode(chain: Chain, label: int, side: int, drawn: bool) -> float:
    """Move the clusters' weights from the mode to a draw, or to their old values; returns a log weight."""
    weights, pair = chain.coupling.weights, chain.pair
    result, count = 0.0, 0
    for k in range(len(weights)):
        if weights[k, label] > 0:
            pair.step[count] = 0.0 if drawn else math.log(pair.saved[side, k] / weights[k, label])
            count += 1
    for a in range(count):
        noise = 0.0
        if drawn:
            uniform = 1e-12 + (1 - 2e-12) * draws.uniform(chain.stream)
            noise = _SPREAD * math.log(uniform / (1 - uniform))
        for b in range(a, count):
            noise += pair.factor[b, a] * pair.step[b]
        pair.step[a] = noise
        size = abs(noise) / _SPREAD
        result += size + 2 * math.log1p(math.exp(-size)) - math.log(pair.factor[a, a] / _SPREAD)
    _shift(chain, label, math.inf)
    for k in range(len(weights)):
        if weights[k, label] > 0:
            result += (pair.sizes[side, k] + pseudocount(chain, k)) * math.log(weights[k, label])
            result -= pair.sums[k] * weights[k, label]
    return result


@subroutine
def _log_weight(chain: Chain, first: int, second: int, v: float, drawn: bool) -> float:
    """Log density over proposal density, for ``pair.sizes`` with drawn weights or with the old ones."""
    weights, pair = chain.coupling.weights, chain.pair
    for k in range(len(weights)):
        weights[k, first] = pair.scales[k] * pair.sizes[0, k] / chain.labels.shape[1]
        weights[k, second] = pair.scales[k] * pair.sizes[1, k] / chain.labels.shape[1]
    result = 0.0
    # The labels take turns: to reach their modes, to leave them, and to fill their vacancies.
    for turn in range(7):
        side = (turn + 1) % 2
        label, other = (second, first) if side else (first, second)
        _condition(chain, other, v)
        if turn < 5:
            _find_mode(chain, label, side)
        if turn in (3, 4):
            result += _around_mode(chain, label, side, drawn)
        if turn == 4:
            result -= _terms(chain, label, 0)
        for k in range(len(weights)):
            if turn > 4 and pair.sizes[side, k] == 0:
                pseudo, rate = pseudocount(chain, k), pair.sums[k] + _terms(chain, label, 1 << k)
                result += math.lgamma(pseudo) - pseudo * math.log(rate)
                weights[k, label] = pair.saved[side, k]
                if drawn:
                    weights[k, label] = (
                        math.exp(draws.log_gamma_above(chain.stream, pseudo, LOG_NEGLIGIBLE)) / rate
                    )
    return result


@subroutine
def accept_with_weights(chain: Chain, first: int, second: int, log_ratio: float) -> bool:
    """Decide on a move that gives two labels the sizes in ``pair.proposed``, and set their weights if so.

    ``log_ratio`` is the rest of the Metropolis-Hastings ratio.
    """
    prior, pair = chain.coupling, chain.pair
    v = (
        math.exp(draws.log_gamma(chain.stream, float(chain.labels.shape[1])))
        / prior.totals[coupling.everyone(prior)]
    )
    for k in range(len(prior.weights)):
        pair.sums[k] = math.exp(draws.log_gamma(chain.stream, chain.alpha[k]))
        pair.saved[0, k], pair.saved[1, k] = prior.weights[k, first], prior.weights[k, second]
        pair.sizes[0, k], pair.sizes[1, k] = pair.proposed[0, k], pair.proposed[1, k]
        pair.scales[k] = 1
        prior.weights[k, first] = prior.weights[k, second] = 0
    coupling.update_overlaps(prior)
    coupling.update_totals(prior, 0)
    log_ratio += _log_weight(chain, first, second, v, True)
    for k in range(len(prior.weights)):
        pair.drawn[0, k], pair.drawn[1, k] = prior.weights[k, first], prior.weights[k, second]
        pair.sizes[0, k], pair.sizes[1, k] = chain.sizes[k, first], chain.sizes[k, second]
        # The reverse move would start its search for the mode from the proposed weights' own sum.
        pair.scales[k] = draws.total(prior.weights[k])
    log_ratio -= _log_weight(chain, first, second, v, False)
    accepted = draws.log_uniform(chain.stream) < log_ratio < math.inf
    kept = pair.drawn if accepted else pair.saved
    for k in range(len(prior.weights)):
        prior.weights[k, first], prior.weights[k, second] = kept[0, k], kept[1, k]
        normalise(chain, k)
    coupling.update_overlaps(prior)
    coupling.update_totals(prior, 0)
    return accepted
