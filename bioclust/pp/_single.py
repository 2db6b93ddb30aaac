"""The preprocessing steps, one function each."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from bioclust.options import preprocessing, reading
from bioclust.pp import _reduce, _transform
from bioclust.pp._apply import apply

F = TypeVar("F", bound=Callable[..., Any])
_COMMON = """datasets
        The datasets of a MuData to change. Left out, all that the step suits.
    axis
        The axis of the items that will be clustered. Left out, ``var``, or a MuData's shared axis.
    copy
        Return a changed copy, and leave ``data`` as it is.

    Returns
    -------
    None, or the copy. ``X`` holds the new values, and ``uns["preprocessing"]`` lists the steps so far."""


def _documented(function: F) -> F:
    function.__doc__ = inspect.cleandoc(function.__doc__ or "").replace(
        "{common}", inspect.cleandoc("\n    " + _COMMON)
    )
    return function


@_documented
def normalize(
    data: Any,
    *,
    pseudocount: float = 10.0,
    datasets: Sequence[str] | None = None,
    axis: str | None = None,
    copy: bool = False,
) -> Any:
    """Take raw counts to log2(1 + count / size factor / pseudocount).

    A sample's ``size_factor`` is the median ratio of its counts to the genes' geometric means. Where
    fewer than ten genes are counted in every sample, it is proportional to the sample's total.

    Parameters
    ----------
    data
        An AnnData or MuData.
    pseudocount
        Damps the noise of counts below it, which would make genes cluster by abundance.
    {common}
    """
    return apply(
        data,
        [(_transform.normalize, preprocessing.PSEUDOCOUNT.checked(pseudocount))],
        datasets=datasets,
        axis=axis,
        copy=copy,
    )


@_documented
def log_transform(
    data: Any, *, datasets: Sequence[str] | None = None, axis: str | None = None, copy: bool = False
) -> Any:
    """Take log2 of the values, or log2(x + 1) if any is zero.

    Parameters
    ----------
    data
        An AnnData or MuData.
    {common}
    """
    return apply(data, [(_transform.log, True)], datasets=datasets, axis=axis, copy=copy)


@_documented
def log_ratio(
    data: Any,
    *,
    baseline: float = 0.0,
    datasets: Sequence[str] | None = None,
    axis: str | None = None,
    copy: bool = False,
) -> Any:
    """Make log ratios of log values, against each gene's mean at one time of each experiment.

    Parameters
    ----------
    data
        An AnnData or MuData.
    baseline
        The time to compare with.
    {common}
    """
    return apply(
        data,
        [(_transform.baseline, preprocessing.BASELINE.checked(baseline))],
        datasets=datasets,
        axis=axis,
        copy=copy,
    )


@_documented
def centre(
    data: Any, *, datasets: Sequence[str] | None = None, axis: str | None = None, copy: bool = False
) -> Any:
    """Subtract each gene's mean, within each experiment.

    Parameters
    ----------
    data
        An AnnData or MuData.
    {common}
    """
    return apply(data, [(_transform.centre, True)], datasets=datasets, axis=axis, copy=copy)


@_documented
def scale(
    data: Any, *, datasets: Sequence[str] | None = None, axis: str | None = None, copy: bool = False
) -> Any:
    """Centre each gene, and divide it by its standard deviation. A constant gene becomes zero.

    Parameters
    ----------
    data
        An AnnData or MuData.
    {common}
    """
    return apply(data, [(_transform.scale, True)], datasets=datasets, axis=axis, copy=copy)


@_documented
def filter_responsive(
    data: Any,
    *,
    min_change: float = 1.0,
    datasets: Sequence[str] | None = None,
    axis: str | None = None,
    copy: bool = False,
) -> Any:
    """Keep the genes that change over time, in at least one experiment.

    Parameters
    ----------
    data
        An AnnData or MuData.
    min_change
        The least range of a gene's replicate means; 1 is twofold for log2 values.
    {common}
    """
    return apply(
        data,
        [(_reduce.responsive, preprocessing.RESPONSIVE.checked(min_change))],
        datasets=datasets,
        axis=axis,
        copy=copy,
    )


@_documented
def filter_variable(
    data: Any,
    *,
    n_top: int = 2000,
    datasets: Sequence[str] | None = None,
    axis: str | None = None,
    copy: bool = False,
) -> Any:
    """Keep the genes with the largest variance within experiments.

    Parameters
    ----------
    data
        An AnnData or MuData.
    n_top
        How many to keep.
    {common}
    """
    return apply(
        data,
        [(_reduce.top_variable, preprocessing.TOP_VARIABLE.checked(n_top))],
        datasets=datasets,
        axis=axis,
        copy=copy,
    )


@_documented
def average_replicates(
    data: Any, *, datasets: Sequence[str] | None = None, axis: str | None = None, copy: bool = False
) -> Any:
    """Average replicates: the samples at one time of one experiment, or ``wt1``, ``wt2`` and so on.

    Parameters
    ----------
    data
        An AnnData or MuData.
    {common}
    """
    return apply(data, [(_reduce.average_replicates, True)], datasets=datasets, axis=axis, copy=copy)


@_documented
def discretize(
    data: Any,
    *,
    quantiles: Sequence[float] = (0.25, 0.75),
    datasets: Sequence[str] | None = None,
    axis: str | None = None,
    copy: bool = False,
) -> Any:
    """Cut each gene's values into the levels 1, 2, ... at its own quantiles. Ties go down.

    Parameters
    ----------
    data
        An AnnData or MuData.
    quantiles
        Where to cut, in rising order.
    {common}
    """
    return apply(data, [(_transform.discretize, quantiles)], datasets=datasets, axis=axis, copy=copy)


@_documented
def drop_sparse_features(
    data: Any,
    *,
    min_ones: int = 5,
    datasets: Sequence[str] | None = None,
    axis: str | None = None,
    copy: bool = False,
) -> Any:
    """Drop the features of binary data that have few ones.

    Parameters
    ----------
    data
        An AnnData or MuData.
    min_ones
        The fewest ones that a feature may have.
    {common}
    """
    return apply(
        data,
        [(_reduce.min_ones, preprocessing.MIN_ONES.checked(min_ones))],
        datasets=datasets,
        axis=axis,
        copy=copy,
    )


@_documented
def combine_duplicates(
    data: Any,
    *,
    how: str = "mean",
    datasets: Sequence[str] | None = None,
    axis: str | None = None,
    copy: bool = False,
) -> Any:
    """Leave one item for each repeated ID.

    Parameters
    ----------
    data
        An AnnData or MuData.
    how
        ``mean`` or ``median``, which skip missing values, or ``first``.
    {common}
    """
    return apply(
        data,
        [(_reduce.combine_duplicates, reading.DUPLICATES.checked(how))],
        datasets=datasets,
        axis=axis,
        copy=copy,
    )
