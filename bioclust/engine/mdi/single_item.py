"""Gibbs sampling of one item's label in one dataset, with that dataset's weights integrated out."""

from bioclust.engine import draws
from bioclust.engine.jit import inlined, subroutine
from bioclust.engine.mdi.state import UNKNOWN, Chain, join, leave, model_score, pseudocount


@inlined
def _vacant_share(chain: Chain, k: int) -> float:
    result = 0.0
    for label in range(len(chain.shares)):
        result += chain.shares[label] if chain.sizes[k, label] == 0 else 0.0
    return result


@subroutine
def move_items(chain: Chain, k: int) -> None:
    """Visit every item. All vacant labels have the same likelihood, so they are scored as one."""
    pseudo, boosts, vacancies = pseudocount(chain, k), chain.work[1], chain.work[2][: len(chain.shares)]
    for label in range(len(chain.shares)):
        boosts[label] = 1
    vacant = _vacant_share(chain, k)
    for item in range(chain.labels.shape[1]):
        if chain.classes[k, item] != UNKNOWN:
            label = chain.labels[k, item]
            leave(chain, k, item)
            join(chain, k, item, label, True)  # the label stays, and missing cells are redrawn
            continue
        leave(chain, k, item)
        if chain.sizes[k, chain.labels[k, item]] == 0:
            vacant = _vacant_share(chain, k)
        count = chain.occupied[k]
        weights = chain.work[0][: count + 1]
        model_score(chain, k, item, chain.slots[k][: count + 1], weights)
        draws.exponentiate(weights)

        opening = vacant
        for other in range(len(chain.labels)):
            label = chain.labels[other, item]
            gain = boosts[label] * chain.coupling.phi[k, other]  # the diagonal of φ is zero
            boosts[label] += gain
            opening += gain * chain.shares[label] if chain.sizes[k, label] == 0 else 0.0
        for place in range(count):
            label = chain.order[k, place]
            weights[place] *= (chain.sizes[k, label] + pseudo) * chain.shares[label] * boosts[label]
        weights[count] *= pseudo * opening

        place = draws.choose(chain.stream, weights)
        if place < count:
            chosen = chain.order[k, place]
        else:
            for label in range(len(vacancies)):
                vacancies[label] = chain.shares[label] * boosts[label] if chain.sizes[k, label] == 0 else 0.0
            chosen = draws.choose(chain.stream, vacancies)
        for other in range(len(chain.labels)):
            boosts[chain.labels[other, item]] = 1
        join(chain, k, item, chosen, True)
        if place == count:
            vacant = _vacant_share(chain, k)
