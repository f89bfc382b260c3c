"""The hot path of a launch.

A plan is an OpenCL kernel with every argument set that no launch changes, and a list of the rest.
It holds no decisions, so a launch from it is a few driver calls.
"""

import math
import struct
from typing import Any

from cocl.runtime.abi import HOST, Dim3
from cocl.runtime.builder import Build
from cocl.runtime.demangling import demangle
from cocl.runtime.errors import CudaError, PlatformError, Status
from cocl.runtime.memory import Allocation, Use, locate
from cocl.runtime.module_format import Kernel, Role
from cocl.runtime.modules import LoadedModule
from cocl.runtime.opencl import cl, enqueue_kernel, set_argument_bytes
from cocl.runtime.streams import Scheduler, Stream
from cocl.runtime.variants import Variant

_ULONG = struct.Struct("<Q")
_PER_LAUNCH_ROLES = (Role.MESSAGES, Role.GRID, Role.LAUNCHES)
_GRID_CONTROL = struct.Struct("<3I20x")


class Plan:
    def __init__(
        self,
        kernel: Kernel,
        module: LoadedModule,
        scheduler: Scheduler,
        build: Build,
        variant: Variant,
        block: Dim3,
        shared: int,
    ) -> None:
        self.variant = variant
        self.block = block
        self.work_group = (1, 1, 1) if variant.is_serial else block
        self.registers = build.registers
        self.is_scalar = build.is_scalar
        self._name, self._symbol, self._shared = kernel.display_name, kernel.name, shared
        self._memory = memory = scheduler.memory
        self._kernel = cl.Kernel(build.program, kernel.entry)
        device, info = scheduler.backend.capabilities.device, cl.kernel_work_group_info
        # Asked before the `shared` argument is set, which would count.
        self.local_size = self._kernel.get_work_group_info(info.LOCAL_MEM_SIZE, device)
        self.group_limit = self._kernel.get_work_group_info(info.WORK_GROUP_SIZE, device)

        self._origin = memory.heap.origin if memory.heap else 0
        self._reserves = scheduler.reserves
        self._set_fixed_arguments(kernel, module, 1 if variant.shared_bytes else max(shared, 1))
        self._read_addresses = struct.Struct(f"{len(kernel.parameters)}Q").unpack_from
        # An address that kernels can use as it is needs no more than any other value.
        inspects_pointers = memory.heap or not scheduler.backend.maps_host_memory
        self.values: list[tuple[int, int, int]] = []  # argument, parameter, size
        self._pointers: list[tuple[int, int]] = []  # argument, parameter
        self._indices = {each.role: index for index, each in enumerate(kernel.arguments)}
        self._messages_index = self._indices.get(Role.MESSAGES)
        for index, argument in enumerate(kernel.arguments):
            if argument.parameter is None or argument.role is Role.BASE:
                continue
            if argument.role is Role.OFFSET and inspects_pointers:
                self._pointers.append((index, argument.parameter))
            else:
                size = kernel.parameters[argument.parameter].size
                self.values.append((index, argument.parameter, size))

    @property
    def is_repeatable(self) -> bool:
        """Whether a launch takes no more than copying `values` to the kernel `handle`."""
        return not self._pointers and self._indices.keys().isdisjoint(_PER_LAUNCH_ROLES)

    @property
    def handle(self) -> int:
        return self._kernel.int_ptr

    def _set_fixed_arguments(self, kernel: Kernel, module: LoadedModule, shared: int) -> None:
        heap = self._memory.heap.buffer if self._memory.heap else None
        objects: dict[Role, Any] = {
            Role.BASE: heap,
            Role.HEAP: heap,
            Role.CONSTANTS: module.constants,
            Role.SHARED: cl.LocalMemory(shared),
        }
        numbers = {Role.ORIGIN: self._origin, Role.DATA: module.address}
        for index, argument in enumerate(kernel.arguments):
            if argument.role in objects:
                self._kernel.set_arg(index, objects[argument.role])
            elif argument.role in numbers:
                set_argument_bytes(self._kernel, index, _ULONG.pack(numbers[argument.role]))
            elif argument.role in (Role.MALLOC, Role.LAUNCHES):
                address = self._reserves.allocation(argument.role).address
                set_argument_bytes(self._kernel, index, _ULONG.pack(address))

    def set_grid_control(self, address: int) -> None:
        set_argument_bytes(self._kernel, self._indices[Role.GRID], _ULONG.pack(address))

    def enqueue(
        self, stream: Stream, grid: Dim3, arguments: int, groups: Dim3 | None = None
    ) -> cl.Event:
        """Launch, with the scheduler's lock held. `arguments` is CUDA's array of addresses.

        There is a work-group for each block, unless `groups` says otherwise.
        """
        kernel = self._kernel
        if self.values or self._pointers:
            if not arguments or 0 in (addresses := self._read_addresses(HOST, arguments)):
                raise CudaError(Status.INVALID_VALUE, "the address of an argument is null")
            for index, parameter, size in self.values:
                address = addresses[parameter]
                set_argument_bytes(kernel, index, HOST[address : address + size])
            for index, parameter in self._pointers:
                set_argument_bytes(kernel, index, self._offset(addresses[parameter]))
        messages = None
        if self._messages_index is not None:
            messages = stream.message_buffer()
            set_argument_bytes(kernel, self._messages_index, messages.argument)
        after = stream.prerequisites()
        event = enqueue_kernel(
            stream.queue, kernel, groups or grid, self.work_group, None, after, g_times_l=True
        )
        stream.submit(event)
        stream.last_launch = event
        if stream.track:
            shape = {"grid": grid, "block": self.block, "dynamic shared memory": self._shared}
            stream.track.add_kernel(event, demangle(self._symbol), **shape, form=str(self.variant))
        if messages:
            messages.has_new_writers = True
        return event

    def _offset(self, address: int) -> bytes:
        (pointer,) = _ULONG.unpack_from(HOST, address)
        allocation = self._memory.find(pointer)
        if allocation and allocation.region is None:
            raise PlatformError(
                Status.NOT_SUPPORTED,
                f"{self._name} was given pinned host memory, which kernels cannot reach on this "
                "device (canMapHostMemory is 0). Copy the data to device memory",
            )
        return _ULONG.pack((pointer - self._origin) % 2**64)


class GridControl:
    """Runs the kernels that synchronise their grid, one at a time: two could each get a part of
    the device, and wait for ever for the rest."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._block: Allocation | None = None
        self._previous: cl.Event | None = None

    def launch(self, plan: Plan, stream: Stream, grid: Dim3, arguments: int) -> None:
        scheduler = self._scheduler
        groups = math.prod(grid) + scheduler.backend.capabilities.spare_groups
        with scheduler.lock:
            if self._block is None:
                self._block = scheduler.memory.allocate(_GRID_CONTROL.size, Use.INTERNAL)
            buffer, offset = locate(self._block, self._block.address)
            stream.mark(after=self._previous)
            image = _GRID_CONTROL.pack(*grid)
            reset = cl.enqueue_copy(
                stream.queue, buffer, image, dst_offset=offset, is_blocking=False
            )
            stream.submit(reset, holds_host_memory=True)
            plan.set_grid_control(self._block.address)
            self._previous = reset
            self._previous = plan.enqueue(stream, grid, arguments, (groups, 1, 1))
