"""Allocations: carved from regions, and found again from any address inside them."""

import mmap
import threading
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from cocl.runtime import regions
from cocl.runtime.abi import HOST
from cocl.runtime.aliases import Alias
from cocl.runtime.backend import Backend
from cocl.runtime.capabilities import MIB
from cocl.runtime.checking import journal
from cocl.runtime.errors import CudaError, Status
from cocl.runtime.opencl import cl
from cocl.runtime.ranges import FreeList, RangeMap, round_up
from cocl.runtime.regions import ALIGNMENT, Heap, Region, Source
from cocl.runtime.settings import MemoryMode

SLAB_SIZE = 4 * MIB
_LONG_ARRAY = 2**32 - MIB


class Use(Enum):
    """Who made an allocation, which decides who may free it."""

    DEVICE = auto()  # cudaMalloc
    ORDERED = auto()  # cudaMallocAsync
    INTERNAL = auto()  # the runtime, on the device; or the program, which has since let go of it
    PINNED = auto()  # cudaHostAlloc
    MANAGED = auto()  # cudaMallocManaged: pinned memory too, which kernels use in place
    REGISTERED = auto()  # the program, which then called cudaHostRegister


@dataclass(eq=False, slots=True)
class Allocation:
    address: int
    size: int
    use: Use
    pool: "Pool | None" = None
    region: Region | None = None  # if it is on the device
    flags: int = 0
    padding: int = 0


class Pool:
    """Small blocks share slabs. Empty regions beyond `threshold` bytes go back to the driver."""

    def __init__(self, source: Source, threshold: int) -> None:
        self.threshold = threshold
        self.reserved = self.most_reserved = 0
        self.used = self.most_used = 0
        self._source = source
        self._regions = RangeMap[Region]()
        self._empty: dict[int, Region] = {}
        self._free = FreeList()

    def take(self, size: int) -> tuple[int, Region]:
        rounded = round_up(size, ALIGNMENT)
        if self._source.isolates:
            address = self._acquire(size).address
        elif (found := self._free.take(rounded)) is None:
            self._grow(rounded)
            return self.take(size)
        else:
            address = found
        region = self._regions.find(address)
        assert region is not None
        self._empty.pop(region.address, None)
        self.used += rounded
        self.most_used = max(self.most_used, self.used)
        return address, region

    def give(self, address: int, size: int) -> None:
        size = round_up(size, ALIGNMENT)
        self.used -= size
        region = self._regions.find(address)
        assert region is not None
        if self._source.isolates:
            self._release(region)
        elif self._free.give(address, size) == region.size - ALIGNMENT:
            self._empty[region.address] = region
            self.trim(
                self.reserved - sum(each.size for each in self._empty.values()) + self.threshold
            )

    def holds(self, address: int) -> bool:
        return self._regions.find(address) is not None

    def trim(self, keep: int) -> None:
        """Release empty regions, the largest first, while more than `keep` bytes are reserved."""
        for region in sorted(self._empty.values(), key=lambda region: -region.size):
            if self.reserved <= keep:
                return
            del self._empty[region.address]
            self._free.remove(region.address)
            self._release(region)

    def _grow(self, size: int) -> None:
        # The end of a region stays unused, so that free ranges never merge across two.
        wanted = size + ALIGNMENT
        fits_slab = (
            size <= SLAB_SIZE // 4 and self._source.capacity - self._source.used >= SLAB_SIZE
        )
        region = self._acquire(SLAB_SIZE if fits_slab else wanted)
        self._free.give(region.address, region.size - ALIGNMENT)

    def _acquire(self, size: int) -> Region:
        region = self._source.acquire(size)
        self._regions.add(region)
        self.reserved += region.size
        self.most_reserved = max(self.most_reserved, self.reserved)
        return region

    def _release(self, region: Region) -> None:
        self._regions.remove(region)
        self.reserved -= region.size
        self._source.release(region)


class Memory:
    """The address space of one device. Freeing does not wait: that is up to the caller."""

    def __init__(self, backend: Backend) -> None:
        self._queue = backend.queue
        self.is_host_memory = backend.memory_mode is MemoryMode.HOST
        self.source = regions.device_source(backend)
        self.heap = self.source if isinstance(self.source, Heap) else None
        self.ordered_pool = Pool(self.source, threshold=0)
        common = Pool(self.source, threshold=SLAB_SIZE)
        pinned = Pool(regions.pinned_source(backend), threshold=SLAB_SIZE)
        self._pools = {
            Use.DEVICE: common,
            Use.INTERNAL: common,
            Use.ORDERED: self.ordered_pool,
            Use.PINNED: pinned,
            Use.MANAGED: pinned,
        }
        self.explicit_pools: set[Pool] = set()
        self.reach_peer: Callable[[int], Allocation | None] = lambda address: None
        self.on_claim: Callable[[Allocation], None] = lambda allocation: None
        self.arrays_are_short = backend.capabilities.gathers_unsigned  # and kernels rely on it
        self.on_long_array: Callable[[], None] = lambda: None
        self.revision = 0  # changes with what any address means
        self._allocations = RangeMap[Allocation]()
        self._aliases: dict[Allocation, tuple[Alias, Allocation]] = {}
        self._lock = threading.RLock()

    def allocate(
        self,
        size: int,
        use: Use,
        flags: int = 0,
        pool: Pool | None = None,
        *,
        is_programs: bool = False,
    ) -> Allocation:
        pool = pool or self._pools[use]
        # The end of one array is then not the start of another, and pointers to both are distinct.
        padding = int(use is Use.DEVICE and not self.source.isolates)
        with self._lock:
            address, region = pool.take(size + padding)
            on_device = None if use in (Use.PINNED, Use.MANAGED) else region
            allocation = Allocation(address, size, use, pool, on_device, flags, padding)
            journal.note_allocation(address, size, use.name, is_programs)
            self._add(allocation)
        return allocation

    def register(
        self, address: int, size: int, flags: int = 0, use: Use = Use.REGISTERED
    ) -> Allocation:
        """Take note of host memory that belongs to another."""
        with self._lock:
            if found := self._allocations.find(address, size):
                again = found.use is Use.REGISTERED
                status = Status.HOST_MEMORY_ALREADY_REGISTERED if again else Status.INVALID_VALUE
                raise CudaError(status, f"the range overlaps the one at {found.address:#x}")
            allocation = Allocation(address, size, use, flags=flags)
            self._add(allocation)
        return allocation

    def _add(self, allocation: Allocation) -> None:
        self._allocations.add(allocation)
        self.revision += 1
        self.note_array(allocation.size)

    def note_array(self, size: int) -> None:
        """Kernels may be given one of so many bytes."""
        if self.arrays_are_short and size >= _LONG_ARRAY:
            self.arrays_are_short = False
            self.on_long_array()

    def alias(self, registered: Allocation) -> int:
        """The address of pinned pages that are also those of the registered memory."""
        with self._lock:
            if registered not in self._aliases:
                pages = self.allocate(registered.size + mmap.PAGESIZE, Use.PINNED)
                try:
                    start = round_up(pages.address, mmap.PAGESIZE)
                    alias = Alias(registered.address, registered.size, start)
                except CudaError:
                    self.free(pages)
                    raise
                self._aliases[registered] = alias, pages
            return self._aliases[registered][0].pinned

    def find(self, address: int) -> Allocation | None:
        with self._lock:
            return self._allocations.find(address)

    def is_reserved(self, address: int) -> bool:
        """Whether it is in a region, whose free parts may still look like the program's memory."""
        with self._lock:
            return any(each.holds(address) for each in self._pools.values())

    def reach(self, address: int) -> Allocation | None:
        """The allocation at one end of a copy. Another device's appears as host memory."""
        return self.find(address) or self.reach_peer(address)

    def claim(self, address: int, *uses: Use) -> Allocation:
        """Take over the allocation that starts at `address`, so that none can free it again."""
        with self._lock:
            found = self._allocations.find(address)
            if found is None or found.address != address or found.use not in uses:
                reason = f"{address:#x} is not the start of a live allocation of this kind"
                raise CudaError(Status.INVALID_VALUE, reason)
            found.use = Use.INTERNAL
            self.on_claim(found)
            journal.note_free(address)
            return found

    def free(self, allocation: Allocation) -> None:
        with self._lock:
            if allocation in self._aliases:
                alias, pages = self._aliases[allocation]
                alias.dissolve()
                del self._aliases[allocation]
                self.free(pages)
            journal.note_free(allocation.address)
            self._allocations.remove(allocation)
            self.revision += 1
            allocation.region = None
            if allocation.pool:
                allocation.pool.give(allocation.address, allocation.size + allocation.padding)

    def trim(self, pool: Pool | None = None, keep: int = 0) -> None:
        """Return what one pool, or each, holds and does not use."""
        with self._lock:
            for each in [pool] if pool else [*self._pools.values(), *self.explicit_pools]:
                each.trim(keep)

    def free_all(self) -> None:
        for registered in list(self._aliases):  # before the pages that they borrow
            self.free(registered)
        for allocation in self._allocations:
            self.free(allocation)
        self.trim()

    def read(self, allocation: Allocation, offset: int, size: int) -> bytes:
        """Read device memory now, whatever the streams are doing."""
        address = allocation.address + offset
        if self.is_host_memory or allocation.region is None:
            return bytes(HOST[address : address + size])
        data = bytearray(size)
        buffer, start = locate(allocation, address)
        cl.enqueue_copy(self._queue, data, buffer, src_offset=start)
        return bytes(data)

    def write(self, allocation: Allocation, offset: int, data: bytes | bytearray) -> None:
        """Write device memory now, whatever the streams are doing."""
        address = allocation.address + offset
        if self.is_host_memory or allocation.region is None:
            HOST[address : address + len(data)] = data
        else:
            buffer, start = locate(allocation, address)
            # A blocking write may return before the data has arrived.
            cl.enqueue_copy(self._queue, buffer, data, dst_offset=start, is_blocking=False).wait()


def locate(allocation: Allocation, address: int) -> tuple[cl.Buffer, int]:
    """The buffer that holds an address of a device allocation, and the offset in it."""
    assert allocation.region is not None
    return allocation.region.buffer, address - allocation.region.origin
