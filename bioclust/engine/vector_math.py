"""Arithmetic in vector registers: a logarithm and an exponential good to about 1e-14, and a distance.

The C library's versions are calls, which keep a loop over clusters from using vector instructions.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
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


LANES = 8


def _weighted_distance(_: Any, first: Any, second: Any, weights: Any) -> Any:
    """Σ weights · (first − second)² over contiguous float32 arrays whose length is a multiple of `LANES`.

    At a few dozen elements, the compiler's own loop spends more on set-up and remainders than on the sum.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = ir.VectorType(ir.FloatType(), LANES)
        arrays = [
            context.make_array(kind)(context, builder, each)
            for kind, each in zip(signature.args, values, strict=True)
        ]
        sums = cgutils.alloca_once_value(builder, ir.Constant(vector, None))
        with cgutils.for_range(builder, builder.udiv(arrays[0].nitems, arrays[0].nitems.type(LANES))) as loop:
            x, y, weight = (
                builder.load(
                    builder.gep(builder.bitcast(each.data, vector.as_pointer()), [loop.index]), align=4
                )
                for each in arrays
            )
            gap = builder.fsub(x, y)
            builder.store(
                builder.fadd(builder.load(sums), builder.fmul(builder.fmul(gap, gap), weight)), sums
            )
        reduce = ir.FunctionType(ir.FloatType(), [ir.FloatType(), vector])
        add = cgutils.get_or_insert_function(builder.module, reduce, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.call(add, [ir.FloatType()(0), builder.load(sums)], fastmath=("reassoc", "nsz"))

    return types.float32(first, second, weights), generate


weighted_distance: Any = intrinsic(_weighted_distance)
