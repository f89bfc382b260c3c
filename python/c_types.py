"""The C++ types of parameters and variables, and the NumPy types that have their layout."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

DType = np.dtype[Any]


class Kind(Enum):
    """The value of a scalar's kind has the letters of the NumPy kinds that match it."""

    BOOL = "b"
    SIGNED = "i"
    UNSIGNED = "u"
    INTEGER = "iuS"  # of either sign: a plain char, or a parameter that only a manifest describes
    FLOAT = "f"
    POINTER = "ui"
    ARRAY = "array"
    STRUCT = "struct"
    OPAQUE = "opaque"  # only the size is known: a union, say. That of void is 0


class Field(NamedTuple):
    name: str
    offset: int
    type: "Type"


@dataclass(frozen=True)
class Type:
    spelling: str
    kind: Kind
    size: int
    alignment: int = 1
    is_const: bool = False
    element: "Type | None" = None  # of a pointer or an array
    fields: tuple[Field, ...] = ()

    def __str__(self) -> str:
        if self.kind is Kind.POINTER or not self.is_const:
            return self.spelling
        return f"const {self.spelling}"

    def declare(self, name: str) -> str:
        return f"{self}{'' if self.spelling.endswith('*') else ' '}{name}"

    @cached_property
    def dtype(self) -> DType:
        if self.kind is Kind.ARRAY and self.element:
            inner = self.element.dtype
            return np.dtype((inner.base, (self.size // inner.itemsize, *inner.shape)))
        if self.kind is Kind.STRUCT:
            names = [each.name for each in self.fields]
            formats = [each.type.dtype for each in self.fields]
            offsets = [each.offset for each in self.fields]
            return np.dtype(
                {"names": names, "formats": formats, "offsets": offsets, "itemsize": self.size}
            )
        is_scalar = self.kind is not Kind.OPAQUE and self.size <= 8
        return np.dtype(f"{self.kind.value[0] if is_scalar else 'V'}{self.size}")

    def is_made_of(self, dtype: DType) -> bool:
        """Whether consecutive items of `dtype` can stand for objects of this type."""
        if dtype.hasobject or not dtype.isnative:
            return False
        if self.kind is Kind.ARRAY and self.element:
            return self.element.is_made_of(dtype)
        if self.kind is Kind.OPAQUE:
            return self.size in (0, dtype.itemsize) or dtype == np.uint8
        if self.dtype.names is None and dtype.names is None and self.size <= 8:
            size = 1 if dtype.kind == "S" else dtype.itemsize
            return dtype.kind in self.kind.value and size == self.size
        own, other = _runs(self.dtype), _runs(dtype)
        if len(own) == 1 and own[0].size == self.size and dtype.kind in "biuf":
            return own[0].scalar == other[0].scalar  # floats for a float4
        return own == other and dtype.itemsize == self.size


VOID = Type("void", Kind.OPAQUE, 0)


class _Run(NamedTuple):
    """Scalars of one type, with no gaps between them."""

    scalar: str
    offset: int
    size: int


@lru_cache(maxsize=256)
def _runs(dtype: DType) -> list[_Run]:
    """The layout of `dtype`, whatever its fields are called and however they are nested."""
    merged: list[_Run] = []
    for run in sorted(_parts(dtype), key=lambda run: run.offset):
        last = merged[-1] if merged else None
        if last and (last.scalar, last.offset + last.size) == (run.scalar, run.offset):
            merged[-1] = last._replace(size=last.size + run.size)
        else:
            merged.append(run)
    return merged


def _parts(dtype: DType) -> Iterator[_Run]:
    if dtype.names is not None and dtype.fields is not None:
        for name in dtype.names:
            field, offset = dtype.fields[name][:2]
            yield from (run._replace(offset=run.offset + offset) for run in _runs(field))
    elif dtype.subdtype:
        element, shape = dtype.subdtype
        runs = _runs(element)
        if len(runs) == 1 and runs[0].size == element.itemsize:
            yield runs[0]._replace(size=dtype.itemsize)
            return
        for start in range(0, prod(shape) * element.itemsize, element.itemsize):
            yield from (run._replace(offset=run.offset + start) for run in runs)
    elif dtype.kind == "c":
        yield _Run(f"f{dtype.itemsize // 2}", 0, dtype.itemsize)
    elif dtype.kind == "S" or (dtype.kind in "iu" and dtype.itemsize == 1):
        yield _Run("char", 0, dtype.itemsize)
    else:
        yield _Run(f"{dtype.kind}{dtype.itemsize}", 0, dtype.itemsize)
