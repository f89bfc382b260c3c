"""Arrays and strings that the caller passes by address."""

import ctypes
import struct
from collections.abc import Sequence

from cocl.runtime.abi import HOST
from cocl.runtime.errors import require


def read_string(address: int) -> bytes:
    require(address, "the pointer to a string is null")
    return ctypes.string_at(address)


def read_array(code: str, address: int, count: int) -> tuple[int, ...]:
    """`code` is the letter of the elements in the struct module."""
    require(count >= 0, "the length of an array is negative")
    require(address or not count, "the pointer to an array is null")
    return struct.unpack_from(f"{count}{code}", HOST, address)


def read_pointers(address: int, count: int) -> tuple[int, ...]:
    return read_array("Q", address, count)


def write_pointers(address: int, values: Sequence[int], count: int) -> None:
    """Fill an array of `count` pointers, with nulls after the last value."""
    struct.pack_into(f"{count}Q", HOST, address, *values[:count], *[0] * (count - len(values)))
