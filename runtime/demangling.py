"""C++ symbols as people write them."""

import ctypes
import functools

from cocl.runtime.process import libc


@functools.lru_cache(maxsize=4096)
def demangle(symbol: str) -> str:
    """A kernel's name with its parameters, or a variable's name. Any other text stays as it is."""
    if not symbol.startswith("_Z"):
        return symbol
    function = ctypes.CDLL("libstdc++.so.6")["__cxa_demangle"]  # pyopencl needs this library too
    function.restype = ctypes.c_void_p
    address = function(symbol.partition(".")[0].encode(), None, None, None)
    if not address:
        return symbol
    name = ctypes.string_at(address).decode()
    libc.free(ctypes.c_void_p(address))
    return name.removeprefix("void ")
