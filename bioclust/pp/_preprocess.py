"""All the preprocessing steps in one call."""

from collections.abc import Mapping
from typing import Any

from bioclust.options.option import takes
from bioclust.options.preprocessing import PREPROCESS_ONLY, PREPROCESSING
from bioclust.pp import _steps
from bioclust.pp._apply import apply


@takes(*PREPROCESSING)
def preprocess(
    data: Any,
    *,
    normalize: bool = False,
    log: bool = False,
    baseline: float | Mapping[str, float] | None = None,
    responsive: float | Mapping[str, float] | None = None,
    top_variable: int | Mapping[str, int] | None = None,
    average_replicates: bool = False,
    scale: bool = False,
    discretize: str | Mapping[str, str] | None = None,
    min_ones: int | Mapping[str, int] | None = None,
    preprocess_only: str | None = None,
    copy: bool = False,
) -> Any:
    """Apply the chosen steps, in the order of the parameters.

    In a MuData each step goes to the datasets that it suits, or to those that a dict of values names.
    A step that suits none is an error.

    Parameters
    ----------
    data
        An AnnData of samples x genes, or a MuData.
    {options}
    copy
        Return a changed copy, and leave ``data`` as it is.

    Returns
    -------
    None, or the copy. Each dataset's ``X`` has the new values, and its ``uns["preprocessing"]`` the steps.

    Examples
    --------
    >>> import bioclust as bc, pandas as pd
    >>> heat = pd.DataFrame({"0": [8.5, 9.0], "15": [11.0, 9.25]}, index=["HSP12", "ACT1"])
    >>> adata = bc.io.read_timecourses({"heat": heat})
    >>> bc.pp.preprocess(adata, baseline=0, responsive=1)
    >>> adata.to_df()["HSP12"].tolist(), adata.uns["preprocessing"]["step"].tolist()
    ([0.0, 2.5], ['baseline', 'responsive'])
    """
    given = locals()
    asked = [option.name for option in PREPROCESSING if option is not PREPROCESS_ONLY]
    steps = [(getattr(_steps, name), given[name]) for name in asked if _is_set(given[name])]
    return apply(data, steps, datasets=preprocess_only, copy=copy)


def _is_set(value: Any) -> bool:
    return value is not None and value is not False and value != {}
