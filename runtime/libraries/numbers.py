"""The types of numbers that the libraries compute with. numbers.cl is the kernels' side."""

import functools
import struct
from enum import StrEnum
from typing import NamedTuple

from cocl.runtime.abi import HOST
from cocl.runtime.errors import require


class Type(StrEnum):
    """A cudaDataType, with its name in the kernels, its size, and its parts' `struct` format."""

    cl: str
    size: int
    code: str

    def __new__(cls, enumerator: str, cl: str, code: str) -> "Type":
        member = str.__new__(cls, enumerator)
        member._value_ = enumerator
        member.cl, member.code, member.size = cl, code, struct.calcsize(code)
        return member

    FLOAT = "CUDA_R_32F", "float", "f"
    DOUBLE = "CUDA_R_64F", "double", "d"
    COMPLEX = "CUDA_C_32F", "float2", "ff"
    DOUBLE_COMPLEX = "CUDA_C_64F", "double2", "dd"
    HALF = "CUDA_R_16F", "f16", "e"
    BFLOAT = "CUDA_R_16BF", "bf16", "H"
    INT8 = "CUDA_R_8I", "char", "b"
    INT32 = "CUDA_R_32I", "int", "i"

    @functools.cached_property
    def wide(self) -> "Type":
        """The type in which values of this one are added up."""
        return _WIDE.get(self, self)

    @functools.cached_property
    def real(self) -> "Type":
        return _REAL.get(self, self)

    def to_bytes(self, value: complex) -> bytes:
        return struct.pack(self.code, *(value.real, value.imag)[: len(self.code)])

    def from_bytes(self, data: bytes) -> complex:
        parts = struct.unpack_from(self.code, data)
        return complex(*parts) if len(parts) > 1 else float(parts[0])


_WIDE = {Type.HALF: Type.FLOAT, Type.BFLOAT: Type.FLOAT, Type.INT8: Type.INT32}
_REAL = {Type.COMPLEX: Type.FLOAT, Type.DOUBLE_COMPLEX: Type.DOUBLE}

_SCALAR = struct.Struct("16sQ8x")


class Scalar(NamedTuple):
    """A factor such as alpha: the bytes of its value in the wide type, or a device address."""

    value: bytes = b""
    address: int = 0

    @staticmethod
    def of(type: Type, real: float) -> "Scalar":
        return Scalar(type.wide.to_bytes(real))

    @staticmethod
    def read(type: Type, pointer: int, *, on_device: bool = False) -> "Scalar":
        require(pointer, "the pointer to a scalar is null")
        if on_device:
            return Scalar(address=pointer)
        return _widened(type, HOST[pointer : pointer + type.size].tobytes())

    @property
    def is_zero(self) -> bool:
        """Whether the host knows it to be zero."""
        return not (self.address or any(self.value))

    def pack(self) -> bytes:
        return _SCALAR.pack(self.value, self.address)


@functools.lru_cache(maxsize=256)
def _widened(type: Type, data: bytes) -> Scalar:
    parts = struct.unpack(type.code, data)
    return Scalar(struct.pack(type.wide.code, *parts)) if any(parts) else Scalar()
