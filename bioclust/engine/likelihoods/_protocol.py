"""What the sampler asks of a data model.

A likelihood keeps the sufficient statistics of clusters in numbered slots, and knows nothing of labels or
of other datasets. It holds only the items that its dataset measured.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numba.core import types

from bioclust.engine.draws import Stream
from bioclust.engine.struct import Struct, entry_point

_INDICES = types.Array(types.uint32, 1, "C")
_SCORES = types.Array(types.float64, 1, "C")
_STREAM = Stream(0, 0)._numba_type_


class Kernels(NamedTuple):
    """A likelihood's `lean_kernel` functions, which take it first. The last three are optional."""

    #: ``(item, slot, sign)``: add the item to the slot, or take it out when ``sign`` is −1.
    update: Any
    #: ``(slot)``: empty the slot. All its arrays are then as if freshly zeroed.
    clear: Any
    #: ``(item, slots, scores)``: the log predictive density of the item's observed cells in each slot.
    score: Any
    #: ``(slot) -> float``: the log marginal likelihood of the slot's items; 0 if it has none.
    evidence: Any
    #: ``(item, slot, stream)``: draw what `score` integrated out, before the item is added to the slot.
    admit: Any = None
    #: ``(slot, stream)``: draw the cluster's own settings, which `evidence` integrates out.
    settle: Any = None
    #: ``(slots, stream) -> float``: draw the dataset's own settings, given its occupied slots. Returns the
    #: part of the log likelihood that belongs to no cluster.
    adapt: Any = None


UPDATE, CLEAR, SCORE, EVIDENCE, ADMIT, SETTLE, ADAPT = range(len(Kernels._fields))
_ARGUMENTS = (
    (types.int64, types.int64, types.int64),
    (types.int64,),
    (types.int64, _INDICES, _SCORES),
    (types.int64,),
    (types.int64, types.int64, _STREAM),
    (types.int64, _STREAM),
    (_INDICES, _STREAM),
)


@dataclasses.dataclass(frozen=True, eq=False)
class Likelihood(Struct):
    """The data and priors of one dataset, and room for one chain's clusters.

    Arrays are shared between chains, except for the fields named below.
    """

    kernels: ClassVar[Kernels]
    #: Fields with one row for each slot.
    per_slot: ClassVar[tuple[str, ...]]
    #: Fields that are sampled, and so are part of a chain's saved state.
    latent: ClassVar[tuple[str, ...]] = ()
    #: Work space.
    scratch: ClassVar[tuple[str, ...]] = ()

    def for_chain(self, slots: int, latent: Mapping[str, np.ndarray]) -> Self:
        """A copy with empty slots, and with these values of the latent fields."""
        own = {name: np.array(latent.get(name, getattr(self, name))) for name in self.latent + self.scratch}
        for name in self.per_slot:
            template = getattr(self, name)
            own[name] = np.zeros((slots, *template.shape[1:]), template.dtype)
        return dataclasses.replace(self, **own)

    def latent_values(self) -> dict[str, np.ndarray]:
        return {name: getattr(self, name) for name in self.latent}

    def selection(self) -> np.ndarray | None:
        """Which features are included, if the likelihood selects them."""
        return vars(self)["included"] if vars(self).get("selecting") else None

    def entry_points(self) -> list[int]:
        """The address of each kernel, or 0 where there is none, and last the likelihood's own."""
        return [
            *(
                0 if kernel is None else entry_point(kernel, self._numba_type_, *arguments)
                for kernel, arguments in zip(self.kernels, _ARGUMENTS, strict=True)
            ),
            self.address,
        ]


def row_lists(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The marked columns of each row, as ``columns[starts[row] : starts[row + 1]]``."""
    starts = np.concatenate([[0], np.cumsum(mask.sum(axis=1))]).astype(np.int64)
    return starts, np.nonzero(mask)[1].astype(np.int32)
