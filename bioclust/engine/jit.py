"""The one place that says how kernels are compiled and cached."""

import contextlib
import functools
import hashlib
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (bioclust[\w.]*) import (.*)", re.MULTILINE)

# Sums may be reordered, so that loops vectorise; infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


@functools.cache
def _fingerprint(path: Path) -> bytes:
    """Hash a module with every module of ours that it imports, directly or not."""
    source = path.read_bytes()
    digest = hashlib.sha256(source)
    for module, names in _IMPORT.findall(source):
        base = _ROOT.joinpath(*module.decode().split("."))
        for imported in (base, *(base / name for name in re.findall(r"\w+", names.decode()))):
            if imported.with_suffix(".py").is_file():
                digest.update(_fingerprint(imported.with_suffix(".py")))
    return digest.digest()


def _general(kind: Any) -> Any:
    return numba.int64 if isinstance(kind, numba.types.Integer) else numba.types.unliteral(kind)


def _jit(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher = numba.njit(error_model="numpy", fastmath=_FAST_MATH, **options)(function)
    # Numba would compile the function again for each constant, or width of integer, that a kernel passes.
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: resolve(tuple(map(_general, args)), kws)
    return dispatcher


def _cached(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher = _jit(function, nogil=True, **options)
    # Numba raises RuntimeError where no folder is writable; kernels are then compiled in each process.
    with contextlib.suppress(RuntimeError):
        cache = FunctionCache(function)
        # Numba's own stamp misses changes to a callee in another file.
        cache._cache_file._source_stamp = _fingerprint(Path(inspect.getfile(function)))
        dispatcher._cache = cache
    return dispatcher


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that runs without the GIL, and cache it on disk."""
    return _cached(function, no_cfunc_wrapper=True)


def lean_kernel(function: Callable[..., Any]) -> Any:
    """Compile a kernel that allocates nothing, and so needs no reference counts on its arrays."""
    return _cached(function, _nrt=False)


def subroutine(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function that allocates nothing and that only kernels call. Its callers' cache holds it."""
    return _jit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False, **options)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a small `subroutine` into the body of each caller."""
    return subroutine(function, forceinline=True)
