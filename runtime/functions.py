"""A kernel on a device: checks launches against the limits, and prepares a plan for each shape."""

import ctypes
import math
import threading
from dataclasses import dataclass, replace
from functools import partial

from cocl.runtime import variants
from cocl.runtime.abi import HOST, Dim3
from cocl.runtime.c_values import read_pointers
from cocl.runtime.capabilities import MAX_GRID, MAX_THREADS, REGISTER_FILE, WARP_SIZE
from cocl.runtime.checking.kernels import checked_source
from cocl.runtime.errors import CudaError, PlatformError, Status, require
from cocl.runtime.graphs import NodeType
from cocl.runtime.habits import Habits
from cocl.runtime.log import logger, warn_once
from cocl.runtime.module_format import Feature, Kernel, Role
from cocl.runtime.modules import LoadedModule
from cocl.runtime.opencl import cl, is_exhaustion
from cocl.runtime.plans import GridControl, Plan
from cocl.runtime.ranges import round_up
from cocl.runtime.settings import Tuning
from cocl.runtime.streams import Scheduler, Stream
from cocl.runtime.tuning.background import Orders
from cocl.runtime.tuning.facts import Facts
from cocl.runtime.tuning.tuner import Tuner
from cocl.runtime.variants import Variant

_MAX_X, _MAX_Y, _MAX_Z = MAX_GRID
_HOLD_SECONDS = 5


@dataclass(frozen=True)
class Services:
    """What the kernels of a device share."""

    grid_control: GridControl
    orders: Orders
    habits: Habits


class Function:
    def __init__(
        self, kernel: Kernel, module: LoadedModule, scheduler: Scheduler, services: Services
    ) -> None:
        self.kernel = kernel
        self.module = module
        self._scheduler = scheduler
        self._services = services
        self._backend = scheduler.backend
        self._capabilities = capabilities = scheduler.backend.capabilities
        variants.check_features(kernel, capabilities)
        self.max_threads = min(kernel.max_threads or MAX_THREADS, capabilities.max_threads)
        self.max_dynamic_shared = max(capabilities.default_shared - kernel.shared_size, 0)
        self.carveout = -1
        self._syncs_grid = any(each.role is Role.GRID for each in kernel.arguments)
        # Across a bus, a kernel's atomics and the host's do not exclude each other.
        has_bus = self._backend.maps_host_memory and not scheduler.memory.is_host_memory
        self._holds_host = has_bus and Feature.SYSTEM_ATOMICS in kernel.features
        self._plans: dict[tuple[Dim3, int], Plan] = {}
        self._tuners: dict[Plan, Tuner] = {}
        self._planning = threading.Lock()

    def allow_dynamic_shared(self, size: int) -> None:
        require(size >= 0, "the size is negative")
        if self.kernel.shared_size + size > self._capabilities.max_shared:
            raise self._too_much_shared(size, self._capabilities.max_shared)
        self.max_dynamic_shared = size
        self._scheduler.revision += 1

    def set_carveout(self, percent: int) -> None:
        self.carveout = percent
        self._scheduler.revision += 1

    def repeatable_plan(self, block: Dim3, shared: int) -> tuple[Plan, Facts] | None:
        """The plan that the shim may run for such launches, and the facts that they must have."""
        plan = self._plans.get((block, shared)) if shared <= self.max_dynamic_shared else None
        if plan is None or not plan.is_repeatable or self._holds_host:
            return None
        return self._tuners[plan].verdict if plan in self._tuners else (plan, Facts())

    def preload(self, block: Dim3, shared: int) -> None:
        if tuner := self._tuners.get(self._plan(block, shared)):
            with self._scheduler.lock:
                tuner.preload()

    def forget_plans(self) -> None:
        self._plans, self._tuners = {}, {}
        self._scheduler.revision += 1

    def launch(self, stream: Stream, grid: Dim3, block: Dim3, arguments: int, shared: int) -> None:
        if self._syncs_grid:
            raise self._refusal(
                Status.INVALID_CONFIGURATION,
                "it synchronises the whole grid, so it needs cudaLaunchCooperativeKernel",
            )
        plan = self._checked_plan(stream, grid, block, shared)
        if stream.capture:
            launch = Launch(self, grid, block, arguments, shared, is_cooperative=False)
            stream.capture.add(stream, NodeType.KERNEL, launch)
            return
        try:
            with self._scheduler.lock:
                tuner = self._tuners.get(plan)
                (tuner if tuner and not tuner.is_idle else plan).enqueue(stream, grid, arguments)
        except cl.Error as error:
            self._replan(plan, shared, error)
            self.launch(stream, grid, block, arguments, shared)
        self._pace(stream)

    def launch_cooperatively(
        self, stream: Stream, grid: Dim3, block: Dim3, arguments: int, shared: int
    ) -> None:
        plan = self._checked_plan(stream, grid, block, shared)
        limit = self._resident_blocks(plan, shared) * self._capabilities.compute_units
        if math.prod(grid) > limit:
            reason = f"the grid has {math.prod(grid)} blocks, and {limit} can run at once"
            raise self._refusal(Status.COOPERATIVE_LAUNCH_TOO_LARGE, reason)
        if not self._syncs_grid:
            self.launch(stream, grid, block, arguments, shared)
            return
        if stream.capture:
            launch = Launch(self, grid, block, arguments, shared, is_cooperative=True)
            stream.capture.add(stream, NodeType.KERNEL, launch)
            return
        try:
            self._services.grid_control.launch(plan, stream, grid, arguments)
        except cl.Error as error:
            self._replan(plan, shared, error)
            self.launch_cooperatively(stream, grid, block, arguments, shared)
        self._pace(stream)

    def _pace(self, stream: Stream) -> None:
        """The wait has a limit, as the kernel may be waiting for the host."""
        if self._holds_host and not self._scheduler.drain(_HOLD_SECONDS):
            self._holds_host = False
            warn_once(
                f"{self.kernel.display_name} now runs beside the host, whose atomics do not "
                f"exclude its _system atomics on {self._capabilities.name}"
            )
        stream.pace()

    def occupancy(self, threads: int, shared: int) -> int:
        """How many such blocks one multiprocessor is sure to run at once."""
        require(threads > 0, "the block size is not positive")
        if threads > self.max_threads or shared > self.max_dynamic_shared:
            return 0
        if self._capabilities.multiprocessor.blocks == 1:
            return 1
        return self._resident_blocks(self._plan((threads, 1, 1), shared), shared)

    def resources(self) -> tuple[int, int]:
        """The largest block that can be launched, and the registers per thread, or 0."""
        plan = self._plan((min(self.max_threads, WARP_SIZE), 1, 1), 0)
        return min(self.max_threads, self._group_limit(plan)), plan.registers

    def _checked_plan(self, stream: Stream, grid: Dim3, block: Dim3, shared: int) -> Plan:
        if stream.scheduler is not self._scheduler:
            raise CudaError(Status.INVALID_HANDLE, "the stream is not of the current device")
        x, y, z = grid
        if not (0 < x <= _MAX_X and 0 < y <= _MAX_Y and 0 < z <= _MAX_Z):
            reason = f"the grid is {grid}, and must lie between (1, 1, 1) and {MAX_GRID}"
            raise CudaError(Status.INVALID_CONFIGURATION, reason)
        if shared > self.max_dynamic_shared:
            raise self._too_much_shared(shared, self.kernel.shared_size + self.max_dynamic_shared)
        return self._plans.get((block, shared)) or self._plan(block, shared)

    def _plan(self, block: Dim3, shared: int) -> Plan:
        with self._planning:
            plans = self._plans  # a plan that is made while they are forgotten goes with them
            if (block, shared) not in plans:
                self._check_block(block)
                closing = self._backend.is_closing
                require(not closing, "no kernel can be built during exit", Status.UNLOADING)
                plan = self._fit(block, shared)
                if self._backend.tuning is not Tuning.OFF and not self._syncs_grid:
                    build = partial(self._build, block=block, shared=shared)
                    orders = self._services.orders
                    self._tuners[plan] = Tuner(self.kernel, plan, self._scheduler, orders, build)
                # Once a kernel has the heap, the program can no longer choose its size.
                if all(each.role is not Role.MALLOC for each in self.kernel.arguments):
                    self._services.habits.note((self.kernel.name, block, shared))
                plans[block, shared] = plan
            return plans[block, shared]

    def _check_block(self, block: Dim3) -> None:
        capabilities, threads = self._capabilities, math.prod(block)
        require(threads, f"the block {block} is empty", Status.INVALID_CONFIGURATION)
        too_long = any(map(int.__gt__, block, capabilities.max_block))
        if too_long or threads > capabilities.max_threads:
            raise self._refusal(
                Status.INVALID_CONFIGURATION,
                f"the block is {block}, and the limit is {capabilities.max_threads} threads "
                f"within {capabilities.max_block}",
            )
        if threads > self.max_threads:
            reason = f"the block has {threads} threads, and __launch_bounds__ is {self.max_threads}"
            raise self._refusal(Status.INVALID_VALUE, reason)

    def _fit(self, block: Dim3, shared: int) -> Plan:
        """Build the kernel, and again if what it turns out to need calls for another variant."""
        capabilities, threads = self._capabilities, math.prod(block)
        if self.kernel.shared_size > capabilities.local_memory:
            raise self._too_much_shared(shared, capabilities.local_memory)
        stack = self._scheduler.reserves.stack_bytes(self.kernel, threads)
        short = self._scheduler.memory.arrays_are_short
        variant = variants.choose(self.kernel, self._backend, block)
        variant = replace(variant, stack_bytes=stack, short_arrays=short)
        plan = self._build(variant, block, shared)
        if variant.subgroups and plan.is_scalar:  # its sub-groups would give wrong results
            variant = replace(variant, subgroups=False)
            plan = self._build(variant, block, shared)
        room = capabilities.local_memory - plan.local_size
        if shared > room:
            raise self._refusal(
                Status.LAUNCH_OUT_OF_RESOURCES,
                f"its {variant} needs {plan.local_size + shared} bytes of local memory, "
                f"and the limit is {capabilities.local_memory}",
            )
        if shared and plan.local_size + shared > capabilities.local_argument_limit:
            variant = replace(variant, shared_bytes=variants.static_shared_size(shared, room))
            plan = self._build(variant, block, shared)
        if plan.registers > (limit := variants.register_limit(self.kernel, threads)):
            plan = self._build(replace(variant, max_registers=limit), block, shared)
        if threads > (limit := self._group_limit(plan)):
            reason = f"the block has {threads} threads, and there is private memory for {limit}"
            raise self._refusal(Status.LAUNCH_OUT_OF_RESOURCES, reason)
        logger.info("%s, block %s: %s", self.kernel.display_name, block, plan.variant)
        return plan

    def _replan(self, plan: Plan, shared: int, error: cl.Error) -> None:
        """After the driver refused a launch: try with fewer registers, or else give up."""
        if not is_exhaustion(error):
            raise error
        if not self._capabilities.ptx or plan.variant.max_registers:
            reason = f"the driver has not the resources for blocks of {plan.block} ({error})"
            raise self._refusal(Status.LAUNCH_OUT_OF_RESOURCES, reason) from error
        limit = variants.register_limit(self.kernel, math.prod(plan.block))
        variant = replace(plan.variant, max_registers=limit)
        self._plans[plan.block, shared] = self._build(variant, plan.block, shared)
        self._scheduler.revision += 1

    def _build(self, variant: Variant, block: Dim3, shared: int) -> Plan:
        kernel, backend = self.kernel, self._backend
        source, options = variant.source(kernel), variant.options(kernel, backend)
        if backend.is_checked:  # Oclgrind cannot run all that its optimiser makes
            source, options = checked_source(kernel, variant.form), (*options, "-cl-opt-disable")
        build = backend.builder.build(kernel.display_name, source, options)
        return Plan(kernel, self.module, self._scheduler, build, variant, block, shared)

    def _group_limit(self, plan: Plan) -> int:
        """The largest block for which the device has this kernel's private memory."""
        capabilities = self._capabilities
        applies = capabilities.reports_group_size and not plan.variant.is_serial
        limit = plan.group_limit if applies else MAX_THREADS
        if capabilities.private_memory and self.kernel.private_size:
            return min(limit, capabilities.private_memory // self.kernel.private_size)
        return limit

    def _resident_blocks(self, plan: Plan, shared: int) -> int:
        unit = self._capabilities.multiprocessor
        warps = round_up(math.prod(plan.block), WARP_SIZE) // WARP_SIZE
        # Registers go to a warp in steps of 8 per thread, from one quarter of the file.
        registers = round_up(plan.registers or plan.variant.max_registers or 255, 8) * WARP_SIZE
        resident_warps = min(unit.threads // WARP_SIZE, REGISTER_FILE // 4 // registers * 4)
        local = plan.local_size + (0 if plan.variant.shared_bytes else shared)
        by_memory = unit.shared // round_up(local + unit.reserved_shared + 1, 256)
        return max(min(unit.blocks, resident_warps // warps, by_memory), 1)

    def _too_much_shared(self, dynamic: int, limit: int) -> CudaError:
        most = self._capabilities.max_shared
        return self._refusal(
            Status.INVALID_VALUE,
            f"it needs {self.kernel.shared_size + dynamic} bytes of shared memory, and the limit "
            f"is {limit}" + (f", or {most} after cudaFuncSetAttribute" if most > limit else ""),
        )

    def _refusal(self, status: Status, reason: str) -> CudaError:
        name, device = self.kernel.display_name, self._capabilities.name
        return PlatformError(status, f"cannot run {name} on {device}: {reason}")


class Launch:
    """A launch that a graph can repeat. It has its own copy of the arguments."""

    def __init__(
        self, function: Function, grid: Dim3, block: Dim3, arguments: int, shared: int,
        *, is_cooperative: bool,
    ) -> None:  # fmt: skip
        self.function, self.grid, self.block, self.shared = function, grid, block, shared
        self._launch = function.launch_cooperatively if is_cooperative else function.launch
        sizes = [parameter.size for parameter in function.kernel.parameters]
        addresses = read_pointers(arguments, len(sizes))
        require(all(addresses), "the address of an argument is null")
        self._values = [
            (ctypes.c_char * size).from_buffer_copy(HOST[address : address + size])
            for address, size in zip(addresses, sizes, strict=True)
        ]
        self._addresses = (ctypes.c_void_p * len(sizes))(*map(ctypes.addressof, self._values))
        self.arguments = ctypes.addressof(self._addresses)

    def __call__(self, stream: Stream) -> None:
        self._launch(stream, self.grid, self.block, self.arguments, self.shared)
