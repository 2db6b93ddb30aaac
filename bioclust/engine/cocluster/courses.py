"""The time courses of one fit, with their design and priors."""

from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bioclust.engine.arrays import Bools, Floats, Ints
from bioclust.engine.splines import design_matrix

_NOISE_SCALE = 1e-3  # as a share of the values' mean square


class Pulse:
    """Called between short stretches of work, so that another thread can stop a fit."""

    stopped = False

    def __call__(self) -> None:
        if self.stopped:
            raise CancelledError


@dataclass(frozen=True)
class Priors:
    """σ² ~ InvGamma(noise_shape, noise_scale), and Σ⁻¹ ~ Wishart(wishart_df, I / wishart_scale).

    What is None follows from the data.
    """

    noise_shape: float
    noise_scale: float | None
    wishart_df: float | None
    wishart_scale: float
    raw_time: bool


@dataclass(frozen=True)
class Courses:
    """Genes x columns of ``values``, in multiples of ``unit``; those not ``observed`` are zero.

    A *point* is one time of one experiment, and replicates are columns with the same point. ``times``,
    ``experiments`` and ``design`` have a row for each point.
    """

    values: Floats
    observed: Bools
    points: Ints
    times: Floats
    experiments: Ints
    design: Floats
    unit: float
    shape: float
    scale: float
    wishart_df: float
    wishart_scale: float
    pulse: Pulse

    @classmethod
    def of(cls, values: Floats, times: Floats, experiments: Ints, priors: Priors, pulse: Pulse) -> "Courses":
        """Prepare genes x columns of values, NaN where missing; experiments are renumbered from 0."""
        observed = ~np.isnan(values)
        values = np.ascontiguousarray(np.where(observed, values, 0.0))
        largest = float(np.abs(values).max())
        unit = largest * float(np.sqrt(np.mean((values[observed] / largest) ** 2))) if largest else 1.0
        numbers = np.unique(experiments, return_inverse=True)[1]
        pairs, points = np.unique(np.column_stack([numbers, times]), axis=0, return_inverse=True)
        times, experiments = pairs[:, 1], pairs[:, 0].astype(np.int64)
        return cls(
            values / unit,
            observed,
            points.ravel(),
            times,
            experiments,
            design_matrix(times, experiments, priors.raw_time),
            unit,
            priors.noise_shape,
            _NOISE_SCALE if priors.noise_scale is None else priors.noise_scale / unit**2,
            experiments.max() + 2.0 if priors.wishart_df is None else priors.wishart_df,
            priors.wishart_scale,
            pulse,
        )

    def subset(self, genes: Bools, columns: Bools) -> "Courses":
        """Keep some genes and columns, on the same knots and with the same priors."""
        kept, points = np.unique(self.points[columns], return_inverse=True)
        return replace(
            self,
            values=self.values[np.ix_(genes, columns)],
            observed=self.observed[np.ix_(genes, columns)],
            points=points,
            times=self.times[kept],
            experiments=self.experiments[kept],
            design=self.design[kept],
        )

    @property
    def n_experiments(self) -> int:
        return int(self.experiments.max()) + 1

    @cached_property
    def complete(self) -> bool:
        return bool(self.observed.all())

    @cached_property
    def replicates(self) -> Floats:
        """Columns x points, with a one at each column's point."""
        return np.eye(len(self.times))[self.points]

    @cached_property
    def frame(self) -> Floats:
        """An orthonormal basis of the columns: one vector per point, then contrasts between replicates."""
        means = self.replicates / np.sqrt(self.replicates.sum(axis=0))
        return np.hstack([means, np.linalg.qr(means, mode="complete").Q[:, len(self.times) :]])

    @cached_property
    def framed_design(self) -> Floats:
        """The design of the frame's leading vectors; curves have no part in the contrasts."""
        return self.design * np.sqrt(self.replicates.sum(axis=0))[:, None]

    @cached_property
    def tallies(self) -> Floats:
        """Each gene's count and sum at each point, and its sum of squares, side by side; tallies add up."""
        squares = (self.values**2).sum(axis=1)
        return np.column_stack([self.observed @ self.replicates, self.values @ self.replicates, squares])
