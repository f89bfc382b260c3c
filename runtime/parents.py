"""Kernels that launch kernels.

CUDA does not promise that a child starts before its parent ends. So a parent only queues its
launches, and the host then makes them in their order, each with all its descendants before the
next, and those for the tail stream last. That one order satisfies every device stream and event.
"""

import ctypes
import struct
from collections.abc import Callable
from functools import partial

from cocl.runtime import transfers
from cocl.runtime.abi import Dim3
from cocl.runtime.errors import CudaError, PlatformError, Status
from cocl.runtime.functions import Function, Services
from cocl.runtime.launch_queue import LaunchQueue, Request
from cocl.runtime.module_format import Kernel
from cocl.runtime.modules import LoadedModule
from cocl.runtime.streams import Scheduler, Stream

_COPY, _FILL = 1, 2  # in place of a kernel's address
_TRANSFER = struct.Struct("<6Q")  # target and its pitch, source or byte and pitch, width, height


class Parent(Function):
    """Its launches return when the grid is complete, which includes its children."""

    def __init__(
        self, kernel: Kernel, module: LoadedModule, scheduler: Scheduler, services: Services,
        queue: LaunchQueue, find_kernel: Callable[[str], Function],
    ) -> None:  # fmt: skip
        super().__init__(kernel, module, scheduler, services)
        self._queue = queue
        self._find_kernel = find_kernel
        self._names = {each.address: each.name for each in module.kernels.values()}

    def launch(self, stream: Stream, grid: Dim3, block: Dim3, arguments: int, shared: int) -> None:
        self._complete(stream, partial(super().launch, stream, grid, block, arguments, shared))

    def launch_cooperatively(
        self, stream: Stream, grid: Dim3, block: Dim3, arguments: int, shared: int
    ) -> None:
        start = partial(super().launch_cooperatively, stream, grid, block, arguments, shared)
        self._complete(stream, start)

    def _complete(self, stream: Stream, start: Callable[[], None]) -> None:
        if stream.capture:
            start()
            return
        with self._queue.lock:
            self._queue.prepare()
            start()
            pending = self._requests(stream)
            while pending:
                if self._serve(stream, pending.pop()):
                    pending += self._requests(stream)

    def _requests(self, stream: Stream) -> list[Request]:
        """Those of the grid just launched, with the one to serve first at the end."""
        stream.synchronize()
        return sorted(self._queue.take(), key=lambda request: not request.is_tail)

    def _serve(self, stream: Stream, request: Request) -> bool:
        """Returns whether it may make requests in turn."""
        try:
            if request.function in (_COPY, _FILL):
                _transfer(stream, request)
                return False
            child = self._find_kernel(self._names.get(request.function, hex(request.function)))
            offsets, size = child.kernel.packed_parameters()
            values = ctypes.create_string_buffer(bytes(request.arguments[:size]), size)
            start = ctypes.addressof(values)
            addresses = (ctypes.c_size_t * len(offsets))(*(start + each for each in offsets))
            arguments = ctypes.addressof(addresses)
            Function.launch(child, stream, request.grid, request.block, arguments, request.shared)
        except CudaError as error:  # the thread that asked can no longer be told
            scheduler = stream.scheduler
            scheduler.fault = scheduler.fault or Status.LAUNCH_FAILURE
            reason = (
                f"work that {self.kernel.display_name} launched from the device failed: {error}"
            )
            raise PlatformError(scheduler.fault, reason) from error
        return isinstance(child, Parent)


def _transfer(stream: Stream, request: Request) -> None:
    target, to_pitch, source, from_pitch, width, height = _TRANSFER.unpack_from(request.arguments)
    rows = partial(transfers.rows, stream.scheduler.memory, width=width, height=height)
    to = rows(target, pitch=to_pitch)
    if request.function == _FILL:
        transfers.fill(stream, to, source)
    elif to.allocation and (start := rows(source, pitch=from_pitch)).allocation:
        transfers.copy(stream, to, start, asynchronous=True)
    else:
        raise CudaError(Status.INVALID_VALUE, "an end of a copy is not in global memory")
