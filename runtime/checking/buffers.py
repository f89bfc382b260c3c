"""Gives each allocation a buffer of its exact size, as Oclgrind knows no other bounds."""

import mmap
import threading
from collections.abc import Callable
from ctypes import c_size_t, c_void_p

from cocl.runtime.builder import Builder
from cocl.runtime.checking.addresses import MAX_BUFFERS, swapped
from cocl.runtime.errors import PlatformError, Status
from cocl.runtime.opencl import cl
from cocl.runtime.process import libc
from cocl.runtime.ranges import address_of
from cocl.runtime.selftests import AddressReader

_QUARANTINE = 256  # allocations that are made before a freed address comes back
_MAP_FIXED_NOREPLACE = 0x100000
_MREMAP_TO_ADDRESS = 3
libc.mmap.restype = libc.mremap.restype = c_void_p

Exact = tuple[int, cl.Buffer, Callable[[], None]]  # the address, and what releases the buffer


class ExactBuffers:
    def __init__(self, queue: cl.CommandQueue, builder: Builder) -> None:
        self._context = queue.context
        self._address_of = AddressReader(queue, builder)
        self._live = self._numbered = 0
        self._lock = threading.RLock()

    def on_device(self, size: int) -> Exact:
        return self._create(cl.mem_flags.READ_WRITE, size)

    def pinned(self, size: int) -> Exact:
        """The address is known only once the buffer has its pages, so they are mapped again."""
        pages = mmap.mmap(-1, size)
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.USE_HOST_PTR
        address, buffer, release_buffer = self._create(flags, size, pages)
        place, length = c_void_p(address), c_size_t(size)
        vacant = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_FIXED_NOREPLACE
        if libc.mmap(place, length, 0, vacant, -1, c_size_t(0)) != address:
            release_buffer()
            reason = f"cocl check needs the address {address:#x}, which the program has taken"
            raise PlatformError(Status.MEMORY_ALLOCATION, reason)
        libc.mremap(c_void_p(address_of(pages)), c_size_t(0), length, _MREMAP_TO_ADDRESS, place)

        def release() -> None:
            libc.munmap(place, length)
            release_buffer()

        return address, buffer, release

    def _create(self, flags: int, size: int, pages: mmap.mmap | None = None) -> Exact:
        with self._lock:
            if self._live + _QUARANTINE > self._numbered:
                self._add_numbers()
            buffer = cl.Buffer(self._context, flags, size, pages)
            self._live += 1
            address = swapped(self._address_of(buffer))

        def release() -> None:
            with self._lock:
                buffer.release()
                self._live -= 1

        return address, buffer, release

    def _add_numbers(self) -> None:
        """Oclgrind gives a buffer the number that has been free for longest: keep a long queue."""
        if self._numbered + 2 * _QUARANTINE >= MAX_BUFFERS:
            reason = f"cocl check cannot follow more than {self._live} live allocations"
            raise PlatformError(Status.MEMORY_ALLOCATION, reason)
        self._numbered = self._live + 2 * _QUARANTINE
        flags = cl.mem_flags.READ_WRITE
        spares = [cl.Buffer(self._context, flags, 1) for _ in range(2 * _QUARANTINE)]
        for spare in reversed(spares):  # the new numbers go first
            spare.release()
