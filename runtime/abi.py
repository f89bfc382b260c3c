"""The C interface as the headers define it, and access to the caller's memory.

shim/generate.py writes the description, so Python code repeats no number and no layout.
"""

import ctypes
import json
import struct
from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from cocl.runtime.errors import CudaError, Status
from cocl.runtime.installation import library_dir

Dim3 = tuple[int, int, int]
FieldValue = int | bytes | tuple[int, ...]

# The whole address space. A slice of it is the cheapest view of the caller's memory.
HOST = memoryview((ctypes.c_char * (1 << 62)).from_address(0)).cast("B")


class Parameter(TypedDict):
    """Types are letters of the struct module. A struct passed by value arrives as its address."""

    name: str
    code: str
    enum: NotRequired[str]
    pointee: NotRequired[str]


_description = json.loads((library_dir() / "abi.json").read_bytes())
FUNCTIONS: dict[str, list[Parameter]] = _description["functions"]
RESULTS: dict[str, str] = _description["results"]  # the enum that each function returns
CONSTANTS: dict[str, int] = _description["constants"]
ENUMS: dict[str, list[str]] = _description["enums"]
COMMENTS: dict[str, str] = _description["comments"]
RECORDS: dict[str, dict[str, Any]] = _description["records"]


class Out:
    """A pointer through which a function returns a result."""

    __slots__ = ("address", "code")

    def __init__(self, code: str, address: int) -> None:
        if not address:
            raise CudaError(Status.INVALID_VALUE, "the pointer for a result is null")
        self.code = code
        self.address = address

    def set(self, value: float) -> None:
        struct.pack_into(self.code, HOST, self.address, value)

    def get(self) -> int:
        return int(struct.unpack_from(self.code, HOST, self.address)[0])

    def write(self, data: bytes) -> None:
        HOST[self.address : self.address + len(data)] = data

    def fill(self, record: str, values: Mapping[str, FieldValue]) -> None:
        """Write a struct. Fields that have no value are zero."""
        layout = RECORDS[record]
        image = bytearray(layout["size"])
        for name, value in values.items():
            offset, code = layout["fields"][name]
            struct.pack_into(code, image, offset, *(value if isinstance(value, tuple) else [value]))
        self.write(bytes(image))


def read_string(address: int) -> bytes:
    if not address:
        raise CudaError(Status.INVALID_VALUE, "the pointer to a string is null")
    return ctypes.string_at(address)


def read_array(code: str, address: int, count: int) -> tuple[int, ...]:
    """`count` integers or pointers. `code` is their letter in the struct module."""
    if count < 0 or (count and not address):
        raise CudaError(Status.INVALID_VALUE, f"there is no array of {count} at {address:#x}")
    return struct.unpack_from(f"{count}{code}", HOST, address)


def check_flags(flags: int, *names: str) -> None:
    """Refuse any bit that is in none of the named constants."""
    if unknown := flags & ~sum(CONSTANTS[name] for name in names):
        raise CudaError(Status.INVALID_VALUE, f"unknown flags {unknown:#x}")
