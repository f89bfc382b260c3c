"""Checks Python values against C++ types, and lays them out as bytes."""

import numbers
import operator
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyopencl.array

from cocl.python.c_types import VOID, Field, Kind, Type
from cocl.python.declarations import Declaration
from cocl.runtime.opencl import cl

_FLOAT_FORMATS = {2: "<e", 4: "<f", 8: "<d"}
_SEQUENCES = (tuple, list)


@dataclass(frozen=True)
class Pointer:
    """A place among the bytes that is to get the device's address of an array or buffer."""

    label: str
    offset: int
    array: Any
    target: Type


class Packed:
    """The bytes of some values, and the pointers in them."""

    def __init__(self, declaration: Declaration, values: Sequence[object]) -> None:
        fields = declaration.fields
        self.data = bytearray(max((each.offset + each.type.size for each in fields), default=0))
        self.pointers: list[Pointer] = []
        for field, value in zip(fields, values, strict=True):
            self._put(field.name, field.offset, field.type, value)

    def _put(self, label: str, offset: int, type: Type, value: object) -> None:
        if type.kind is Kind.POINTER:
            target = type.element or VOID
            if value is not None:
                _check_array(label, type, target, value)
                self.pointers.append(Pointer(label, offset, value, target))
        elif type.kind in (Kind.ARRAY, Kind.STRUCT) and isinstance(value, _SEQUENCES):
            parts = _parts(type)
            if len(value) != len(parts):
                raise _mismatch(label, type, f"has {len(parts)} parts, not {len(value)}")
            for part, each in zip(parts, value, strict=True):
                self._put(label + part.name, offset + part.offset, part.type, each)
        else:
            self.data[offset : offset + type.size] = _as_bytes(label, type, value)


def _parts(type: Type) -> list[Field]:
    if type.element:
        starts = range(0, type.size, type.element.size)
        return [Field(f"[{index}]", start, type.element) for index, start in enumerate(starts)]
    return [each._replace(name=f".{each.name}") for each in type.fields]


def _check_array(label: str, type: Type, target: Type, value: object) -> None:
    if isinstance(value, np.ndarray | pyopencl.array.Array):
        if not target.is_made_of(value.dtype):
            wanted = f": use {target.dtype.base}" if target.size else ""
            raise _mismatch(label, type, f"cannot point to {value.dtype}{wanted}")
        if target.size and value.nbytes % target.size:
            raise _mismatch(label, type, f"cannot point to {value.nbytes} bytes, as one is cut off")
    elif not isinstance(value, cl.MemoryObjectHolder):
        raise _mismatch(label, type, f"takes an array, a buffer or None, not {_describe(value)}")


def _as_bytes(label: str, type: Type, value: Any) -> bytes:
    if type.kind in (Kind.ARRAY, Kind.STRUCT, Kind.OPAQUE):
        return _object_bytes(label, type, value)
    if isinstance(value, np.ndarray | np.generic) and not value.ndim and value.dtype.kind in "biuf":
        value = value.item()
    try:
        if type.kind is Kind.FLOAT and isinstance(value, numbers.Real):
            return struct.pack(_FLOAT_FORMATS[type.size], float(value))
        if isinstance(value, numbers.Integral):
            return _integer_bytes(type, operator.index(value))
    except OverflowError:
        raise _mismatch(label, type, f"cannot hold {value}") from None
    wanted = "a number" if type.kind is Kind.FLOAT else "an integer"
    raise _mismatch(label, type, f"takes {wanted}, not {_describe(value)}")


def _integer_bytes(type: Type, value: int) -> bytes:
    if type.kind is Kind.BOOL and value > 1:
        raise OverflowError
    signed = type.kind is Kind.SIGNED or (type.kind is Kind.INTEGER and value < 0)
    return value.to_bytes(type.size, "little", signed=signed)


def _object_bytes(label: str, type: Type, value: object) -> bytes:
    if isinstance(value, complex) and type.size in (8, 16):
        value = np.array(value, f"c{type.size}")
    if not isinstance(value, np.ndarray | np.generic):
        forms = "NumPy data" if type.kind is Kind.OPAQUE else "a tuple or NumPy data"
        raise _mismatch(label, type, f"takes {forms}, not {_describe(value)}")
    fits = type.kind is Kind.OPAQUE or type.is_made_of(value.dtype)
    if not fits or value.dtype.hasobject or value.nbytes != type.size:
        given = f"{value.nbytes} bytes of {value.dtype}"
        raise _mismatch(label, type, f"is {type.size} bytes of {type.dtype.base}, not {given}")
    return value.tobytes()


def _describe(value: object) -> str:
    if isinstance(value, np.ndarray | pyopencl.array.Array):
        return f"an array of {value.dtype}"
    return "None" if value is None else type(value).__name__


def _mismatch(label: str, type: Type, complaint: str) -> TypeError:
    return TypeError(f"'{label}' ({type}) {complaint}")
