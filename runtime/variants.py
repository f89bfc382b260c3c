"""Chooses how a kernel is built for a launch: its form and its build macros."""

from dataclasses import dataclass

from cocl.runtime.backend import Backend
from cocl.runtime.capabilities import KIB, REGISTER_FILE, WARP_SIZE, Capabilities
from cocl.runtime.errors import PlatformError, Status
from cocl.runtime.module_format import Feature, Form, Kernel
from cocl.runtime.ranges import round_up
from cocl.runtime.settings import MemoryMode


@dataclass(frozen=True)
class Variant:
    form: Form
    subgroups: bool = False
    max_threads: int | None = None
    shared_bytes: int | None = None
    max_registers: int | None = None

    def __str__(self) -> str:
        return "native form (sub-groups)" if self.subgroups else f"{self.form} form"

    def options(self, kernel: Kernel, backend: Backend) -> tuple[str, ...]:
        capabilities = backend.capabilities
        macros = {
            "COCL_PTX": capabilities.ptx,
            "COCL_SUBGROUPS": self.subgroups,
            "COCL_HEAP": backend.memory_mode is MemoryMode.HEAP,
            "COCL_MAX_THREADS": self.max_threads,
            "COCL_SHARED_BYTES": self.shared_bytes,
        }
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


def choose(kernel: Kernel, backend: Backend, width: int, threads: int) -> Variant:
    """The fastest variant that is right for blocks of `threads`, `width` of them along x."""
    form = next((form for form in backend.forms if form in kernel.sources), None)
    if form is None:
        reason = f"{kernel.display_name} has no form that {backend.capabilities} can run"
        raise PlatformError(Status.NO_KERNEL_IMAGE, reason)
    has_warps = Feature.WARPS in kernel.features
    if form is Form.UNIFORM and has_warps and width % WARP_SIZE == 0 and backend.uses_subgroups:
        return Variant(form, subgroups=True)
    exchanges = form is Form.RESUMABLE or (form is Form.UNIFORM and has_warps)
    if exchanges and backend.capabilities.local_memory_is_tight:
        return Variant(form, max_threads=round_up(threads, WARP_SIZE))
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
