"""The largest inputs that bioclust takes, and the memory that a fit needs."""

from collections.abc import Iterable

from bioclust.messages import InputError

MAX_ITEMS = 500_000
MAX_FEATURES = 500_000
MAX_TIMES = 2_000  # columns of all the time courses in one model, replicates included
MAX_EXPERIMENTS = 100
MAX_DATASETS = 12
MAX_LEVELS = 100  # of a categorical dataset
MAX_FILE_BYTES = 2 * 1024**3  # of a table, once unpacked

_FLOAT = 8
_PROGRAM = 400 * 1024**2  # Python, the libraries and the compiled kernels


def require_at_most(count: int, limit: int, what: str, place: str, remedy: str = "") -> None:
    """Refuse ``count`` of ``what`` past a limit."""
    if count > limit:
        raise InputError(f"{place} has {count:,} {what}, and the limit is {limit:,}. {remedy}".strip())


def size_text(n_bytes: float) -> str:
    """An amount of memory, for people.

    >>> size_text(3 * 1024**3)
    '3.0 GB'
    """
    return f"{n_bytes / 1024**3:,.1f} GB" if n_bytes >= 1024**3 else f"{n_bytes / 1024**2:.0f} MB"


def require_memory(bytes_needed: float, job: str) -> None:
    """Refuse a job that would not fit into this machine's free memory."""
    import psutil

    available = psutil.virtual_memory().available + psutil.Process().memory_info().rss
    if bytes_needed > available:
        raise InputError(
            f"{job} needs about {size_text(bytes_needed)} of memory, and {size_text(available)} is free. "
            "Keep fewer items (--top-variable N), or use a larger machine."
        )


def cocluster_memory(n_genes: int, n_columns: int) -> int:
    """Estimate co-clustering's peak bytes: a dozen copies of the data, and square matrices of columns."""
    return _PROGRAM + _FLOAT * (12 * n_genes * n_columns + 40 * n_genes + 12 * n_columns**2)


def mdi_memory(
    shapes: Iterable[tuple[int, int]], models: Iterable[str], chains: int = 4, draws: int = 2000
) -> int:
    """Estimate MDI's peak bytes, from each dataset's (items, features) and its model.

    The data is held about four times. Each chain keeps statistics for half as many clusters as there are
    items, and ``draws`` labels of four bytes for each item.
    """
    total = _PROGRAM
    for (items, features), model in zip(shapes, models, strict=True):
        per_cluster = {"mvn": min(features, 10) ** 2, "gp": 8 * features}.get(model, 3 * features)
        total += 4 * _FLOAT * items * features + chains * items * (_FLOAT * per_cluster // 2 + 4 * draws)
    return total
