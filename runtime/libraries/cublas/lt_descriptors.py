"""The descriptors of cuBLASLt. A program may own their memory, so the struct holds all state."""

import ctypes
import struct
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from cocl.runtime import records
from cocl.runtime.abi import COMMENTS, HOST, RECORDS, Out
from cocl.runtime.c_values import check_readable
from cocl.runtime.errors import require
from cocl.runtime.libraries.cublas.arguments import routine

_created: dict[int, ctypes.Array[ctypes.c_char]] = {}


@dataclass(frozen=True)
class Descriptor:
    """The state of a descriptor at the time of a call."""

    data: bytes

    RECORD: ClassVar[str]
    KIND: ClassVar[int]  # marks a struct that is initialised
    DEFAULTS: ClassVar[dict[str, int]]

    def __getitem__(self, field: str) -> Any:
        offset, code = RECORDS[self.RECORD]["fields"][field]
        return struct.unpack_from(code, self.data, offset)[0]

    @classmethod
    def from_c(cls, address: int) -> Self:
        if address not in _created:
            check_readable(address, RECORDS[cls.RECORD]["size"])
        found = cls(records.image(cls.RECORD, address))
        require(found["kind"] == cls.KIND, f"{address:#x} is no {cls.__name__}")
        return found

    @classmethod
    def start(cls, target: Out, *, creates: bool, **fields: int) -> None:
        """Create puts the address of a new struct at `target`, and Init the struct."""
        data = records.pack(cls.RECORD, {"kind": cls.KIND, **cls.DEFAULTS, **fields})
        if creates:
            memory = ctypes.create_string_buffer(data)
            _created[ctypes.addressof(memory)] = memory
            target.set(ctypes.addressof(memory))
        else:
            target.write(data)

    @classmethod
    def locate(cls, address: int, attribute: str) -> memoryview:
        cls.from_c(address)
        require(attribute, "unknown attribute")
        offset, code = RECORDS[cls.RECORD]["fields"][COMMENTS[attribute]]
        return HOST[address + offset :][: struct.calcsize(code)]


class Layout(Descriptor):
    RECORD, KIND = "cublasLtMatrixLayoutOpaque_t", 0xC0C1_0001
    DEFAULTS: ClassVar = {"batchCount": 1}


class Matmul(Descriptor):
    RECORD, KIND = "cublasLtMatmulDescOpaque_t", 0xC0C1_0002
    DEFAULTS: ClassVar = {"biasType": -1, "auxType": -1}


class Preference(Descriptor):
    RECORD, KIND = "cublasLtMatmulPreferenceOpaque_t", 0xC0C1_0003
    DEFAULTS: ClassVar = {f"alignment{operand}": 256 for operand in "ABCD"}


@routine("LtMatrixLayoutCreate", True)
@routine("LtMatrixLayoutInit", False)
def start_layout(
    creates: bool, target: Out, type: int, rows: int, columns: int, pitch: int
) -> None:
    Layout.start(target, creates=creates, type=type, rows=rows, columns=columns, pitch=pitch)


@routine("LtMatmulDescCreate", True)
@routine("LtMatmulDescInit", False)
def start_matmul(creates: bool, target: Out, compute: int, scale: int) -> None:
    records.enumerator("cublasComputeType_t", compute)
    Matmul.start(target, creates=creates, computeType=compute, scaleType=scale)


@routine("LtMatmulPreferenceCreate", True)
@routine("LtMatmulPreferenceInit", False)
def start_preference(creates: bool, target: Out) -> None:
    Preference.start(target, creates=creates)


def destroy(kind: type[Descriptor], address: int) -> None:
    if address:
        require(address in _created, f"{address:#x} was not created, or is destroyed")
        kind.from_c(address)
        ctypes.memset(address, 0, len(_created[address]))
        del _created[address]


def set_attribute(
    kind: type[Descriptor], address: int, attribute: str, value: int, size: int
) -> None:
    field = kind.locate(address, attribute)
    require(value and size == len(field), f"{attribute} takes a value of {len(field)} bytes")
    field[:] = HOST[value : value + size]


def get_attribute(
    kind: type[Descriptor], address: int, attribute: str, value: int, size: int, written: Out | None
) -> None:
    """With a size of zero, it only tells the size."""
    field = kind.locate(address, attribute)
    require(size == len(field) if size else written, f"{attribute} has {len(field)} bytes")
    if size:
        Out("", value).write(bytes(field))
    if written:
        written.set(len(field))


for _kind in (Layout, Matmul, Preference):
    _stem = _kind.RECORD.removeprefix("cublas").removesuffix("Opaque_t")
    routine(f"{_stem}Destroy", _kind)(destroy)
    routine(f"{_stem}SetAttribute", _kind)(set_attribute)
    routine(f"{_stem}GetAttribute", _kind)(get_attribute)
