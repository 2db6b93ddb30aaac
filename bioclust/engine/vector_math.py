"""A logarithm and an exponential that vectorise, good to about 1e-15.

The C library's versions are calls, which keep a loop over clusters from using vector instructions.
"""

import math
from typing import Any

import numpy as np
from numba.core import types
from numba.extending import intrinsic

from bioclust.engine.jit import inlined

_LOG_2 = math.log(2)
_MANTISSA = 52
_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))


def _reinterpret(source: Any, target: Any) -> Any:
    @intrinsic
    def cast(_: Any, value: Any) -> Any:
        return target(source), lambda context, builder, _, values: builder.bitcast(
            values[0], context.get_value_type(target)
        )

    return cast


_bits = _reinterpret(types.float64, types.int64)
_number = _reinterpret(types.int64, types.float64)


@inlined
def log(x: float) -> float:
    """The logarithm of a positive, finite, normal number."""
    power = (_bits(x) - _ROOT_HALF) >> _MANTISSA
    fraction = _number(_bits(x) - (power << _MANTISSA))  # between √½ and √2
    z = (fraction - 1) / (fraction + 1)
    s = z * z
    tail = 1 / 9 + s * (1 / 11 + s * (1 / 13 + s * (1 / 15 + s * (1 / 17))))
    return np.int32(power) * _LOG_2 + 2 * z * (1 + s * (1 / 3 + s * (1 / 5 + s * (1 / 7 + s * tail))))


@inlined
def exp(x: float) -> float:
    """The exponential of a number below 700. Under −300 it is zero, so that products stay normal."""
    bounded = x if x > -300.0 else -300.0
    power = np.floor(bounded / _LOG_2 + 0.5)
    r = bounded - power * _LOG_2
    tail = 1 / 5040 + r * (1 / 40320 + r * (1 / 362880 + r * (1 / 3628800 + r * (1 / 39916800))))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720 + r * tail))))))
    value = series * _number((np.int32(power) + 1023) << _MANTISSA)
    return value if x > -300.0 else 0.0
