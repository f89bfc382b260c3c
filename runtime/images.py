"""Modules that a program loads by hand.

Their kernels and variables get handles that stand where a compiled program has the addresses of
host stubs, so a device loads, launches and unloads both kinds alike.
"""

import ctypes
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cocl.runtime import linking, managed_variables, module_format
from cocl.runtime.abi import HOST
from cocl.runtime.device import Device
from cocl.runtime.errors import PlatformError, Status, require
from cocl.runtime.handles import Handles, new_handle
from cocl.runtime.module_format import MAGIC, TEXT_END, TEXT_MAGIC, FormatError
from cocl.runtime.modules import Symbol, container_at
from cocl.runtime.process import libc
from cocl.runtime.state import runtime

_NVIDIA_FORMATS = {
    "cubin": re.compile(rb"\A\x7fELF"),
    "fatbin": re.compile(rb"\A(\x50\xed\x55\xba|\xb1\x43\x62\x46)"),
    "PTX": re.compile(rb"^\s*\.version\s+\d", re.MULTILINE),
}

_strcspn = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_size_t, ctypes.c_char_p)(("strcspn", libc))
_strnlen = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_size_t, ctypes.c_size_t)(("strnlen", libc))
_HEAD_SIZE = 4096  # enough to get past the comments with which PTX starts


class Image:
    """Modules on one device, or without one on every device that uses them."""

    def __init__(self, data: bytes, device: Device | None) -> None:
        check(data)
        with reading():
            modules = {each: module_format.decode(each) for each in linking.modules_of(data)}
        self.device = device
        self.handle = new_handle()
        self.kernels: dict[str, int] = {}
        self.variables: dict[str, int] = {}
        self._containers = {new_handle(): ctypes.create_string_buffer(each) for each in modules}
        self._symbols: list[int] = []
        for part, module in zip(self._containers, modules.values(), strict=True):
            self.kernels |= {
                each.name: self._add_symbol(each.name, part) for each in module.kernels
            }
            self.variables |= {
                managed_variables.declared_name(each.name): self._add_symbol(each.name, part)
                for each in module.segment.variables
            }
        loaded.add(self, self.handle)

    def unload(self, unload_part: Callable[[int], None] = runtime.unload) -> None:
        loaded.remove(self.handle)
        for handle in self._symbols:
            del _symbols[handle]
        for part in self._containers:
            unload_part(part)

    def _add_symbol(self, name: str, part: int) -> int:
        handle = new_handle()
        symbol = Symbol(name.encode(), ctypes.addressof(self._containers[part]), part)
        _symbols[handle] = self, symbol
        self._symbols.append(handle)
        return handle


loaded = Handles[Image]("module", Status.INVALID_HANDLE)
_symbols: dict[int, tuple[Image, Symbol]] = {}


def find_symbol(handle: int) -> Symbol | None:
    """A module's handle means nothing on another device, or after a reset."""
    image, symbol = _symbols.get(handle, (None, None))
    return symbol if image and (not image.device or image.device is runtime.current()) else None


def read(address: int) -> bytes:
    """The image at a host address, or the head of a foreign one. No caller gives a size."""
    require(address, "the image is null")
    size = _strnlen(address, len(MAGIC))
    if HOST[address : address + size] == TEXT_MAGIC[: len(MAGIC)]:
        size = _strcspn(address, TEXT_END)
    elif HOST[address : address + size] == MAGIC:
        return container_at(address)
    else:
        size = _strnlen(address, _HEAD_SIZE)
    return bytes(HOST[address : address + size])


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise PlatformError(Status.INVALID_KERNEL_IMAGE, str(error)) from error


def check(data: bytes) -> None:
    """Refuse what does not start as an image of ours."""
    for kind, pattern in _NVIDIA_FORMATS.items():
        if not data.startswith((MAGIC, TEXT_MAGIC)) and pattern.search(data):
            raise PlatformError(
                Status.NO_KERNEL_IMAGE,
                f"the module is NVIDIA's {kind}, which cocl cannot run. Compile its CUDA source "
                "with cocl-compile -ptx, or with cocl's NVRTC",
            )
    with reading():
        module_format.first_container(module_format.from_text(data))
