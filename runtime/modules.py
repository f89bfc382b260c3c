"""Device code that is loaded on a device: its data segment, and its kernels and variables."""

import ctypes
import os
import struct
from dataclasses import dataclass

from cocl.runtime import module_format
from cocl.runtime.backend import Backend
from cocl.runtime.c_values import read_available
from cocl.runtime.errors import PlatformError, Status
from cocl.runtime.memory import Allocation, Memory, Use, locate
from cocl.runtime.module_format import FormatError, Module
from cocl.runtime.opencl import cl
from cocl.runtime.process import libc
from cocl.runtime.ranges import round_up
from cocl.runtime.regions import ALIGNMENT

_POINTER = struct.Struct("<Q")


class Symbol(ctypes.Structure):
    """A kernel or variable that the program has registered: `struct symbol` of the shim."""

    _fields_ = (("name", ctypes.c_char_p), ("image", ctypes.c_size_t), ("module", ctypes.c_size_t))
    name: bytes
    image: int
    module: int


@dataclass(frozen=True)
class Variable:
    address: int
    size: int


def container_at(address: int) -> bytes:
    """As much of the container at a host address as its header claims, and the process has."""
    header = read_available(address, module_format.HEADER.size)
    try:
        return read_available(address, module_format.container_size(header))
    except FormatError:
        return header  # decoding it says why


def read_module(image: int) -> Module:
    """The module in the container at a host address, which is in a program or a library."""
    try:
        return module_format.decode(container_at(image))
    except FormatError as error:
        place = (ctypes.c_char_p * 4)()  # a Dl_info, which starts with the file's name
        libc.dladdr(ctypes.c_size_t(image), place)
        file = os.fsdecode(place[0] or b"the program")
        raise PlatformError(Status.INVALID_KERNEL_IMAGE, f"{file}: {error}") from error


def relocate(segment: module_format.Segment, address: int) -> bytearray:
    """The segment's first contents, if it lies at `address`."""
    image = bytearray(segment.size)
    image[: len(segment.image)] = segment.image
    for place in segment.relocations:
        (target,) = _POINTER.unpack_from(image, place)
        _POINTER.pack_into(image, place, (target + address) % 2**64)
    return image


class LoadedModule:
    def __init__(self, module: Module, backend: Backend, memory: Memory) -> None:
        self.kernels = {kernel.name: kernel for kernel in module.kernels}
        self.segment = segment = module.segment
        self.address = 0
        self.constants: cl.Buffer | None = None
        self.allocation: Allocation | None = None
        if segment.size:
            self._load_segment(backend, memory)
        self.variables = {
            each.name: Variable(self.address + each.offset, each.size) for each in segment.variables
        }

    def _load_segment(self, backend: Backend, memory: Memory) -> None:
        segment, capabilities = self.segment, backend.capabilities
        if segment.constant_size > capabilities.device.max_constant_buffer_size:
            raise PlatformError(
                Status.NO_KERNEL_IMAGE,
                f"the program has {segment.constant_size} bytes of __constant__ variables, and "
                f"{capabilities} allows {capabilities.device.max_constant_buffer_size}",
            )
        # The constants are a sub-buffer, which may have to be aligned to more than allocations are.
        alignment = capabilities.buffer_alignment
        slack = max(alignment - ALIGNMENT, 0)
        self.allocation = allocation = memory.allocate(segment.size + slack, Use.INTERNAL)
        buffer, offset = locate(allocation, allocation.address)
        padding = round_up(offset, alignment) - offset
        self.address = allocation.address + padding

        memory.write(allocation, padding, relocate(segment, self.address))
        if segment.constant_size:
            self.constants = buffer.get_sub_region(offset + padding, segment.constant_size)
