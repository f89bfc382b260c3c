"""Modules that have `__managed__` variables.

The whole data segment of such a module lies in pinned memory. The host holds references into it,
so it keeps its place through a reset of the device.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from cocl.runtime import regions
from cocl.runtime.abi import HOST
from cocl.runtime.backend import Backend
from cocl.runtime.errors import PlatformError, Status
from cocl.runtime.memory import Memory, Use
from cocl.runtime.module_format import Module
from cocl.runtime.modules import LoadedModule, relocate
from cocl.runtime.ranges import round_up
from cocl.runtime.regions import ALIGNMENT, Region
from cocl.runtime.streams import Scheduler

_PREFIX = "__cocl_managed_"  # the compiler puts it before the name of each
_LENGTH = re.compile(r"\d+")  # comes before each part of a mangled name


@dataclass(frozen=True)
class _Home:
    backend: Backend
    region: Region


_homes: dict[int, _Home] = {}  # by the module's handle


def load(handle: int, module: Module, backend: Backend, memory: Memory) -> LoadedModule:
    if any(_PREFIX in each.name for each in module.segment.variables):
        return _ManagedModule(handle, module, backend, memory)
    return LoadedModule(module, backend, memory)


def declared_name(symbol: str) -> str:
    """The symbol that a variable has in CUDA, which is without our prefix."""
    if not symbol.startswith("_Z"):
        return symbol.removeprefix(_PREFIX)
    end = 0
    while length := _LENGTH.search(symbol, end):
        end = length.end() + int(length[0])
        if symbol.startswith(_PREFIX, length.end()):
            name = symbol[length.end() : end].removeprefix(_PREFIX)
            return f"{symbol[: length.start()]}{len(name)}{name}{symbol[end:]}"
    return symbol


def forget(handle: int, schedulers: Iterable[Scheduler]) -> None:
    """The memory goes when no kernel can be using it."""
    if home := _homes.pop(handle, None):
        if users := [each for each in schedulers if each.backend is home.backend]:
            users[0].defer(home.region.release)
        else:
            home.region.release()


class _ManagedModule(LoadedModule):
    def __init__(self, handle: int, module: Module, backend: Backend, memory: Memory) -> None:
        self._handle = handle
        super().__init__(module, backend, memory)

    def _load_segment(self, backend: Backend, memory: Memory) -> None:
        segment, earlier = self.segment, _homes.get(self._handle)
        if obstacle := self._obstacle(backend, memory, earlier):
            raise PlatformError(
                Status.NOT_SUPPORTED,
                f"__managed__ variables do not work on {backend.capabilities} in the memory mode "
                f"'{backend.memory_mode}': {obstacle}",
            )
        # No variable is at the start of the allocation, so cudaFree takes none of them.
        lead = max(backend.capabilities.buffer_alignment, ALIGNMENT)
        size = round_up(lead + segment.size, ALIGNMENT)
        home = earlier or _Home(backend, regions.pinned_source(backend).acquire(size))
        _homes[self._handle] = home
        self.allocation = memory.register(home.region.address, size, use=Use.MANAGED)
        self.address = home.region.address + lead

        place = HOST[self.address : self.address + segment.size]
        image = relocate(segment, self.address)
        for each in segment.variables if earlier else ():
            if _PREFIX in each.name:  # the host may have written it since the reset
                part = slice(each.offset, each.offset + each.size)
                image[part] = place[part]
        place[:] = image
        if segment.constant_size:
            self.constants = home.region.buffer.get_sub_region(lead, segment.constant_size)

    def _obstacle(self, backend: Backend, memory: Memory, earlier: _Home | None) -> str:
        if not backend.maps_host_memory:
            return "kernels cannot reach the host's memory"
        if self.segment.constant_size and not memory.is_host_memory:
            return "the same module has __constant__ variables"
        if earlier and earlier.backend is not backend:
            return "another device has loaded their module"
        return ""
