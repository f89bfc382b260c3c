"""Structs and arrays that the caller passes by address."""

import struct
from collections.abc import Iterator, Sequence
from typing import Any

from cocl.runtime.abi import HOST, RECORDS
from cocl.runtime.errors import require

DIM3 = struct.Struct("3I")


def read_struct(record: str, address: int) -> dict[str, Any]:
    """The fields by name. A nested struct or union is bytes."""
    require(address, f"the pointer to a {record} is null")
    return {
        name: struct.unpack_from(code, HOST, address + offset)[0]
        for name, (offset, code) in RECORDS[record]["fields"].items()
    }


def read_structs(record: str, address: int, count: int) -> Iterator[dict[str, Any]]:
    return (read_struct(record, address + i * RECORDS[record]["size"]) for i in range(count))


def read_pointers(address: int, count: int) -> tuple[int, ...]:
    require(address or not count, "the pointer to an array is null")
    return struct.unpack_from(f"{count}Q", HOST, address)


def write_pointers(address: int, values: Sequence[int], count: int) -> None:
    """Fill an array of `count` pointers, with nulls after the last value."""
    struct.pack_into(f"{count}Q", HOST, address, *values[:count], *[0] * (count - len(values)))
