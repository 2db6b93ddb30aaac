"""Records of arrays that kernels take as one pointer, and calls to kernels through their addresses.

A tuple of arrays is passed to a kernel field by field, which makes calls and compilation slow. A `Struct`
is one word, whatever it holds. Calling by address lets the sampler be compiled once for every mix of
likelihoods, and each likelihood once for every move.
"""

import dataclasses
import functools
import hashlib
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)
from numba.np.arrayobj import populate_array

_WORD = ir.IntType(64)


@dataclasses.dataclass(frozen=True, eq=False)
class Struct:
    """Base of frozen dataclasses whose fields are contiguous arrays, numbers or other structs.

    Kernels read the fields by name, and may write into the arrays. The Python object owns the memory, so
    it must outlive any kernel that is given it or its `address`.
    """

    def __post_init__(self) -> None:
        for name, value in self._values().items():
            if isinstance(value, np.ndarray) and not value.flags.c_contiguous:
                raise TypeError(f"{type(self).__name__}.{name} is not contiguous")

    def _values(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @functools.cached_property
    def _words(self) -> np.ndarray:
        words: list[int] = []
        for value in self._values().values():
            if isinstance(value, np.ndarray):
                words += [value.ctypes.data, *value.shape]
            elif isinstance(value, float):
                words.append(int(np.float64(value).view(np.int64)))
            else:
                words.append(value.address if isinstance(value, Struct) else int(value))
        return np.array(words, np.int64)

    @functools.cached_property
    def _numba_type_(self) -> "_StructType":
        fields = tuple((name, _field_type(value)) for name, value in self._values().items())
        return _StructType(type(self).__name__, fields)

    @property
    def address(self) -> int:
        return self._words.ctypes.data

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(self._values().values())


def _field_type(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    if isinstance(value, Struct):
        return value._numba_type_
    return types.float64 if isinstance(value, float) else types.int64


class _StructType(types.Type):
    def __init__(self, name: str, fields: tuple[tuple[str, Any], ...]) -> None:
        self.fields = dict(fields)
        super().__init__(f"{name}_{hashlib.sha256(repr(fields).encode()).hexdigest()[:8]}")


@register_model(_StructType)
class _StructModel(models.PrimitiveModel):
    def __init__(self, manager: Any, struct_type: _StructType) -> None:
        super().__init__(manager, struct_type, _WORD)


@unbox(_StructType)
def _unbox(struct_type: _StructType, struct: Any, converter: Any) -> NativeValue:
    address = converter.pyapi.object_getattr_string(struct, "address")
    value = converter.pyapi.long_as_longlong(address)
    converter.pyapi.decref(address)
    return NativeValue(value)


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = _StructType

    def generic_resolve(self, struct_type: _StructType, name: str) -> Any:  # type: ignore[override]
        return struct_type.fields.get(name)


@lower_getattr_generic(_StructType)
def _read_field(context: Any, builder: Any, struct_type: _StructType, address: Any, name: str) -> Any:
    def word(index: int) -> Any:
        value = builder.load(builder.gep(builder.inttoptr(address, _WORD.as_pointer()), [_WORD(index)]))
        # The words never change, which lets LLVM lift them out of loops that write to the arrays.
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    earlier = list(struct_type.fields.values())[: list(struct_type.fields).index(name)]
    start = sum(1 + getattr(each, "ndim", 0) for each in earlier)
    field = struct_type.fields[name]
    if not isinstance(field, types.Array):
        return builder.bitcast(word(start), context.get_value_type(field))
    shape = [word(start + 1 + axis) for axis in range(field.ndim)]
    element = context.get_data_type(field.dtype)
    strides = [_WORD(context.get_abi_sizeof(element))]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(field)(context, builder)
    data = builder.inttoptr(word(start), element.as_pointer())
    populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


def entry_point(kernel: Any, *argument_types: Any) -> int:
    """Compile a `lean_kernel` for these types, and return the address that `call` and `run` take."""
    kernel.compile(argument_types)
    compiled = kernel.overloads[argument_types]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_cfunc_wrapper_name))


def _caller(result: Any) -> Any:
    @intrinsic
    def caller(_: Any, address: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            unpacked = cgutils.unpack_tuple(builder, values[1])
            # Integers of any width travel as words, as the entry points expect.
            passed = [
                context.cast(builder, value, kind, types.int64) if isinstance(kind, types.Integer) else value
                for value, kind in zip(unpacked, arguments, strict=True)
            ]
            function = ir.FunctionType(context.get_value_type(result), [value.type for value in passed])
            return builder.call(builder.inttoptr(values[0], function.as_pointer()), passed)

        return result(types.int64, arguments), generate

    return caller


#: ``call(address, arguments)`` inside a kernel calls a compiled function that returns a float.
call = _caller(types.float64)
#: ``run(address, arguments)`` calls one that returns nothing.
run = _caller(types.none)
