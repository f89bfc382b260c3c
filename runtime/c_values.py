"""Arrays and strings that the caller passes by address."""

import ctypes
import errno
import mmap
import struct
from collections.abc import Sequence
from itertools import filterfalse

from cocl.runtime.abi import HOST
from cocl.runtime.errors import CudaError, Status, require

# Asked to set a timer that does not exist, the system first reads the value, and does nothing else.
_set_timer = ctypes.PyDLL(None, use_errno=True).setitimer
_set_timer.argtypes = ctypes.c_int, ctypes.c_size_t, ctypes.c_size_t


def _is_readable(page: int) -> bool:
    if not 0 < page < len(HOST):
        return False
    _set_timer(-1, page, 0)
    return ctypes.get_errno() != errno.EFAULT


def check_readable(address: int, size: int) -> None:
    """Refuse a range that starts or ends where the process has no memory."""
    pages = {address & -mmap.PAGESIZE, (address + size - 1) & -mmap.PAGESIZE}
    if not all(map(_is_readable, pages)):
        raise CudaError(Status.INVALID_VALUE, f"there are no {size} bytes at {address:#x}")


def read_available(address: int, size: int) -> bytes:
    """`size` bytes, or fewer if the process's memory ends before them."""
    pages = range(address & -mmap.PAGESIZE, address + size, mmap.PAGESIZE)
    return bytes(HOST[address : next(filterfalse(_is_readable, pages), address + size)])


def read_string(address: int) -> bytes:
    require(address, "the pointer to a string is null")
    return ctypes.string_at(address)


def read_array(code: str, address: int, count: int) -> tuple[int, ...]:
    """`code` is the letter of the elements in the struct module."""
    require(count >= 0, "the length of an array is negative")
    require(address or not count, "the pointer to an array is null")
    if count > mmap.PAGESIZE:  # seldom meant
        check_readable(address, count * struct.calcsize(code))
    return struct.unpack_from(f"{count}{code}", HOST, address)


def read_pointers(address: int, count: int) -> tuple[int, ...]:
    return read_array("Q", address, count)


def read_pointer(address: int) -> int:
    return read_pointers(address, 1)[0]


def write_pointers(address: int, values: Sequence[int], count: int) -> None:
    """Fill an array of `count` pointers, with nulls after the last value."""
    struct.pack_into(f"{count}Q", HOST, address, *values[:count], *[0] * (count - len(values)))
