"""Chooses how a kernel is built for a launch: its form and its build macros."""

import math
from dataclasses import dataclass

from cocl.runtime import source_map
from cocl.runtime.abi import Dim3
from cocl.runtime.backend import Backend
from cocl.runtime.capabilities import KIB, REGISTER_FILE, WARP_SIZE, Capabilities
from cocl.runtime.errors import PlatformError, Status
from cocl.runtime.module_format import Feature, Form, Kernel
from cocl.runtime.ranges import round_up
from cocl.runtime.settings import MemoryMode
from cocl.runtime.tuning.facts import Facts, preamble

_BLOCK_MACROS = ("COCL_BLOCK_X", "COCL_BLOCK_Y", "COCL_BLOCK_Z")


@dataclass(frozen=True)
class Variant:
    form: Form
    subgroups: bool = False
    is_serial: bool = False  # one work-item carries the block
    block: Dim3 | None = None  # the only one that it can run
    facts: Facts | None = None  # if it is specialised
    max_threads: int | None = None
    shared_bytes: int | None = None
    max_registers: int | None = None
    stack_bytes: int | None = None
    short_arrays: bool = False

    def __str__(self) -> str:
        if self.subgroups:
            return "native form (sub-groups)"
        name = "uniform form, linearised" if self.form is Form.LINEAR else f"{self.form} form"
        return name + ", serial" * self.is_serial + ", specialised" * (self.facts is not None)

    def source(self, kernel: Kernel) -> str:
        code = source_map.code_of(kernel.sources[self.form])
        if self.facts is None:
            return code
        size = f"#define COCL_ATTRIBUTES __attribute__((reqd_work_group_size{self.block}))\n"
        return ("" if self.is_serial else size) + preamble(self.facts) + code

    def options(self, kernel: Kernel, backend: Backend) -> tuple[str, ...]:
        capabilities = backend.capabilities
        macros = {
            "COCL_PTX": capabilities.ptx,
            "COCL_SUBGROUPS": self.subgroups,
            "COCL_SERIAL": self.is_serial,
            "COCL_HEAP": backend.memory_mode is MemoryMode.HEAP,
            "COCL_MAX_THREADS": self.max_threads,
            "COCL_SHARED_BYTES": self.shared_bytes,
            "COCL_STACK_BYTES": self.stack_bytes,
            "COCL_SHORT_ARRAYS": self.short_arrays,
        }
        if self.block:
            macros.update(zip(_BLOCK_MACROS, self.block, strict=True))
        options = [f"-D{name}={int(value)}" for name, value in macros.items() if value]
        if kernel.fast_math:
            options.append("-cl-denorms-are-zero")
        elif capabilities.rounds_division:
            options.append("-cl-fp32-correctly-rounded-divide-sqrt")
        if self.max_registers:
            options.append(f"-cl-nv-maxrregcount={self.max_registers}")
        return tuple(options)


def check_features(kernel: Kernel, capabilities: Capabilities) -> None:
    needs = (
        (Feature.FP64, capabilities.fp64, "double precision (cl_khr_fp64)", "use float and 1.0f"),
        (Feature.ATOMICS64, capabilities.atomics64, "64-bit atomics", "use 32-bit atomics"),
    )
    for feature, available, what, remedy in needs:
        if feature in kernel.features and not available:
            raise PlatformError(
                Status.NO_KERNEL_IMAGE,
                f"{kernel.display_name} uses {what}, which {capabilities} lacks. Choose another "
                f"device with COCL_DEVICE (`cocl devices` lists them), or {remedy} in the kernel",
            )


def choose(kernel: Kernel, backend: Backend, block: Dim3) -> Variant:
    """The fastest variant that is right for blocks of this shape."""
    form = next((form for form in backend.forms if form in kernel.sources), None)
    if form is None:
        reason = f"{kernel.display_name} has no form that {backend.capabilities} can run"
        raise PlatformError(Status.NO_KERNEL_IMAGE, reason)
    has_warps = Feature.WARPS in kernel.features and block[0] % WARP_SIZE == 0
    if form is Form.UNIFORM and has_warps and backend.uses_subgroups:
        return Variant(form, subgroups=True)
    threads = round_up(math.prod(block), WARP_SIZE)
    if form in (Form.LINEAR, Form.RESUMABLE) and backend.capabilities.runs_blocks_serially:
        return Variant(form, is_serial=True, block=block, max_threads=threads)
    if backend.capabilities.local_memory_is_tight and "COCL_MAX_THREADS" in kernel.sources[form]:
        return Variant(form, max_threads=threads)
    return Variant(form)


def static_shared_size(dynamic: int, room: int) -> int:
    """The array that stands in for `dynamic` bytes. Launches of like sizes share a build."""
    return max(dynamic, min(round_up(dynamic, KIB), room))


def register_limit(kernel: Kernel, threads: int) -> int:
    """The most registers per thread that let a block launch, and keep `__launch_bounds__`."""
    # Each quarter of the register file serves whole warps.
    block_warps = round_up(kernel.max_threads or threads, WARP_SIZE) // WARP_SIZE
    warps = round_up(block_warps * (kernel.min_blocks or 1), 4)
    return min(max(REGISTER_FILE // (warps * WARP_SIZE) // 8 * 8, 32), 255)
