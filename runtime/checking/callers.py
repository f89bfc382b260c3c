"""Finds which API function this thread is in, and where the program called it."""

import ctypes
import functools
import os
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import NamedTuple

from cocl.runtime.process import libc

_MOST_FRAMES = 64  # Python's own come first
_RTLD_DL_LINKMAP = 2


class Call(NamedTuple):
    function: str  # empty if the runtime was not entered through libcocl
    stack: tuple[tuple[str, int], ...]  # binary files and addresses in them, the innermost first


class _SymbolInfo(ctypes.Structure):
    _fields_ = (
        ("file", ctypes.c_char_p),
        ("base", ctypes.c_size_t),
        ("name", ctypes.c_char_p),
        ("address", ctypes.c_size_t),
    )


class _LinkMap(ctypes.Structure):
    _fields_ = (("bias", ctypes.c_size_t), ("file", ctypes.c_char_p))


class _Frame(NamedTuple):
    file: str
    address: int
    symbol: str

    @property
    def is_shim(self) -> bool:
        return "/libcocl.so" in self.file


def current_call() -> Call:
    returns = (ctypes.c_size_t * _MOST_FRAMES)()
    count = libc.backtrace(returns, _MOST_FRAMES)
    frames = (_frame(address - 1) for address in returns[:count])
    outer = list(dropwhile(lambda each: not each.is_shim, frames))
    shim = list(takewhile(lambda each: each.is_shim, outer))
    stack = tuple((each.file, each.address) for each in outer[len(shim) :])
    return Call(shim[-1].symbol if shim else "", stack)


@functools.cache
def _frame(address: int) -> _Frame:
    info, link = _SymbolInfo(), ctypes.POINTER(_LinkMap)()
    outputs = ctypes.byref(info), ctypes.byref(link)
    if not libc.dladdr1(ctypes.c_size_t(address), *outputs, _RTLD_DL_LINKMAP):
        return _Frame("", address, "")
    file = Path(os.fsdecode(link[0].file) or "/proc/self/exe").resolve()
    return _Frame(str(file), address - link[0].bias, os.fsdecode(info.name or b""))
