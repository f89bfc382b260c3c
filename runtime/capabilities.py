"""All that differs between devices, as plain data. No other module asks who made a device."""

import resource
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from cocl.runtime.opencl import cl

KIB = 1 << 10
MIB = 1 << 20

# What CUDA promises on every device of compute capability 8.0.
COMPUTE_CAPABILITY = (8, 0)
WARP_SIZE = 32
MAX_THREADS = 1024
MAX_BLOCK = (1024, 1024, 64)
MAX_GRID = (2**31 - 1, 65535, 65535)
DEFAULT_SHARED = 48 * KIB  # per block, unless the kernel opts in to more
MAX_SHARED = 163 * KIB
REGISTER_FILE = 65536  # per multiprocessor

# PoCL keeps the private memory of a whole work-group on the stack of one of its threads.
CPU_THREAD_STACK = 256 * MIB


class Kind(StrEnum):
    """The kinds of device, from the most to the least wanted."""

    GPU = "GPU"
    ACCELERATOR = "accelerator"
    CPU = "CPU"
    SIMULATOR = "simulator"


@dataclass(frozen=True)
class Multiprocessor:
    """How much one compute unit is known to keep running at once."""

    threads: int
    blocks: int
    shared: int
    reserved_shared: int = 0  # taken from `shared` for each block


@dataclass(frozen=True)
class Capabilities:
    """What a device offers. Facts that need a kernel to find out are in `selftests`."""

    device: cl.Device = field(repr=False)
    name: str
    platform: str
    versions: str  # of the platform, the device and the driver
    kind: Kind
    rank: tuple[int, ...]  # lower is better

    compute_units: int
    clock_mhz: int
    multiprocessor: Multiprocessor
    max_threads: int
    max_block: tuple[int, ...]

    memory: int
    max_allocation: int
    heap_size: int
    cache_size: int
    constant_memory: int
    local_memory: int  # the most that a block can have
    local_argument_limit: int  # above this total, dynamic shared memory must be a static array
    private_memory: int | None  # per block, where the driver would crash rather than refuse
    buffer_alignment: int
    integrated: bool
    error_correction: bool

    fp64: bool
    atomics64: bool
    rounds_division: bool
    offers_subgroups: bool
    trusts_barriers: bool  # PoCL miscompiles even uniform barriers amid loops and branches
    environment: dict[str, str] = field(compare=False)  # for the driver, when it makes a context
    lasting_environment: dict[str, str] = field(compare=False)  # the driver reads it at each launch

    ptx: int | None = None  # the compute capability, if inline PTX works
    reports_group_size: bool = True  # CL_KERNEL_WORK_GROUP_SIZE is the true limit
    reaches_pinned_memory: bool = False  # kernels can use a mapped buffer's host address
    builds_in_child: bool = False  # this process's driver has missed `environment`
    gathers_unsigned: bool = False  # an unsigned index is slow, unless arrays are known to be short
    watchdog: bool = False
    pci: tuple[int, int, int] = (0, 0, 0)  # domain, bus, device

    def __str__(self) -> str:
        return f"{self.name} ({self.platform})"

    @property
    def max_shared(self) -> int:
        """The shared memory that a kernel can opt in to."""
        if self.ptx:  # room is left for the unused `shared` argument and for padding
            return max(self.local_memory - KIB, self.default_shared)
        return min(self.local_memory, MAX_SHARED)

    @property
    def default_shared(self) -> int:
        return min(self.local_memory, DEFAULT_SHARED)

    @property
    def local_memory_is_tight(self) -> bool:
        """Whether to size a kernel's exchange area for its block, at the cost of more builds."""
        return self.local_memory <= 64 * KIB

    @property
    def profiles_queues(self) -> bool:
        """Whether event times come from profiling, which on NVIDIA adds 6 us to every command."""
        return not self.ptx

    @property
    def keeps_own_builds(self) -> bool:
        """Whether to leave builds in the driver's cache. Asked for a binary, PoCL 3 compiles each
        kernel a second time, for work-groups of any size."""
        return self.kind is Kind.CPU and "PoCL 3." in self.versions

    @property
    def has_thread_locals(self) -> bool:
        """Whether the driver breaks on a thread whose thread-local objects were destroyed."""
        return self.kind is Kind.SIMULATOR

    @property
    def runs_blocks_serially(self) -> bool:
        """Whether one work-item runs a whole block in the linear and resumable forms.

        That leaves no barrier for a CPU driver to turn into loops, which each of them gets wrong.
        """
        return self.kind is Kind.CPU

    @property
    def works_in_background(self) -> bool:
        """Whether a queue can stall without stalling the thread that flushes it."""
        return self.kind is not Kind.SIMULATOR

    @property
    def needs_flush(self) -> bool:
        """Whether a queued command may not start until its queue is flushed."""
        return not self.ptx

    @property
    def obeys_visible_devices(self) -> bool:
        """Whether the driver itself applies CUDA_VISIBLE_DEVICES."""
        return self.ptx is not None

    @property
    def spare_groups(self) -> int:
        """How many work-groups it takes for every thread of a CPU driver to be dealt some."""
        return 64 * self.compute_units if self.kind is Kind.CPU else 0

    @property
    def default_message_capacity(self) -> int:
        return 256 * KIB if self.kind is Kind.SIMULATOR else 8 * MIB

    def private_share(self, threads: int, synchronises: bool) -> int:
        """The private memory that each thread of a block can count on."""
        if self.private_memory:
            return self.private_memory // threads
        return 6 * MIB // threads if self.kind is Kind.CPU and synchronises else 508 * KIB


def examine(device: cl.Device) -> Capabilities:
    extensions = set(device.extensions.split())
    capabilities = _standard(device, extensions)
    if "cl_nv_device_attribute_query" in extensions and "NVIDIA" in capabilities.platform:
        return _with_nvidia_facts(capabilities)
    return capabilities


def started_by_another(prepared: Capabilities) -> Capabilities:
    """The device, if its driver may have made its threads or first context before we came."""
    limit, _ = resource.getrlimit(resource.RLIMIT_STACK)
    stack = 2 * MIB if limit == resource.RLIM_INFINITY else limit  # what glibc gives a thread
    private = prepared.private_memory and min(prepared.private_memory, stack // 2)
    return replace(prepared, private_memory=private, builds_in_child=bool(prepared.environment))


def _kind(device: cl.Device) -> Kind:
    if device.platform.name == "Oclgrind":
        return Kind.SIMULATOR
    if device.type & cl.device_type.GPU:
        return Kind.GPU
    return Kind.CPU if device.type & cl.device_type.CPU else Kind.ACCELERATOR


def _optional(device: cl.Device, query: str) -> Any:
    """The answer to a query that is deprecated or an extension's, or 0."""
    try:
        return getattr(device, query)
    except (cl.Error, AttributeError):
        return 0


# Two optimisations that give wrong results: interleaving private arrays that a pointer chooses
# between, and GVN's elimination of loads. An unknown option ends the process, so other releases
# get none.
_INTEL_REPAIRS = {"CL_CONFIG_LLVM_OPTIONS": "-vplan-enable-soa-phis=false -enable-gvn-memdep=false"}
# PoCL 7 puts barriers into the loops of kernels that have none, and miscompiles them.
_POCL_REPAIRS = {"POCL_FORCE_PARALLEL_OUTER_LOOP": "0"}


def _is_intel_2026_cpu(device: cl.Device) -> bool:
    is_intel_cpu = device.platform.name == "Intel(R) OpenCL" and _kind(device) is Kind.CPU
    return is_intel_cpu and device.driver_version.startswith("2026.")


def _standard(device: cl.Device, extensions: set[str]) -> Capabilities:
    platform, kind = device.platform, _kind(device)
    is_pocl_cpu = kind is Kind.CPU and platform.name == "Portable Computing Language"
    integrated = kind is Kind.CPU or bool(_optional(device, "host_unified_memory"))
    max_threads = min(device.max_work_group_size, MAX_THREADS)
    # Among CPU drivers, one that the user installed goes before the one that comes with cocl.
    merit = is_pocl_cpu if kind is Kind.CPU else device.max_compute_units
    # The simulator's race detector keeps many bytes for each byte of a buffer.
    heap_share = 1 / 8 if kind is Kind.SIMULATOR else 7 / 8
    return Capabilities(
        device=device,
        name=device.name.strip(),
        platform=platform.name.strip(),
        versions=f"{platform.version}; {device.version}; {device.driver_version}",
        kind=kind,
        rank=(list(Kind).index(kind), integrated, -merit),
        compute_units=device.max_compute_units,
        clock_mhz=device.max_clock_frequency,
        # OpenCL says nothing of residency. One block per compute unit is safe to promise.
        multiprocessor=Multiprocessor(max_threads, 1, min(device.local_mem_size, MAX_SHARED)),
        max_threads=max_threads,
        max_block=tuple(map(min, device.max_work_item_sizes, MAX_BLOCK, [max_threads] * 3)),
        memory=device.global_mem_size,
        max_allocation=device.max_mem_alloc_size,
        heap_size=min(device.max_mem_alloc_size, int(device.global_mem_size * heap_share)),
        cache_size=device.global_mem_cache_size,
        constant_memory=min(device.max_constant_buffer_size, 64 * KIB),
        local_memory=device.local_mem_size,
        local_argument_limit=device.local_mem_size,
        private_memory=CPU_THREAD_STACK // 2 if is_pocl_cpu else None,
        buffer_alignment=device.mem_base_addr_align // 8,
        integrated=integrated,
        error_correction=bool(device.error_correction_support),
        fp64="cl_khr_fp64" in extensions,
        atomics64={"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"} <= extensions,
        rounds_division=bool(
            device.single_fp_config & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT
        ),
        offers_subgroups={"cl_intel_subgroups", "cl_intel_required_subgroup_size"} <= extensions,
        trusts_barriers=not is_pocl_cpu,
        gathers_unsigned=_is_intel_2026_cpu(device),
        environment=_INTEL_REPAIRS if _is_intel_2026_cpu(device) else {},
        lasting_environment=_POCL_REPAIRS if is_pocl_cpu else {},
    )


# By compute capability. Any other gets the least of each figure.
_NVIDIA_MULTIPROCESSORS = {
    70: Multiprocessor(2048, 32, 96 * KIB),
    75: Multiprocessor(1024, 16, 64 * KIB),
    80: Multiprocessor(2048, 32, 164 * KIB, KIB),
    86: Multiprocessor(1536, 16, 100 * KIB, KIB),
    89: Multiprocessor(1536, 24, 100 * KIB, KIB),
    90: Multiprocessor(2048, 32, 228 * KIB, KIB),
    100: Multiprocessor(2048, 32, 228 * KIB, KIB),
    120: Multiprocessor(1536, 24, 100 * KIB, KIB),
}
_LEAST_MULTIPROCESSOR = Multiprocessor(1024, 16, 64 * KIB, KIB)


def _with_nvidia_facts(standard: Capabilities) -> Capabilities:
    """NVIDIA's driver understates its limits, and can do more than OpenCL has words for."""
    device = standard.device
    ptx = 10 * device.compute_capability_major_nv + device.compute_capability_minor_nv
    multiprocessor = _NVIDIA_MULTIPROCESSORS.get(ptx, _LEAST_MULTIPROCESSOR)
    local_memory = standard.local_memory
    if ptx in _NVIDIA_MULTIPROCESSORS:
        local_memory = multiprocessor.shared - multiprocessor.reserved_shared
    # Past the device's memory the driver would move buffers, and their addresses with them.
    memory = standard.memory - max(standard.memory // 64, 256 * MIB)
    domain, bus, slot = (
        _optional(device, f"pci_{part}_id_nv") for part in ("domain", "bus", "slot")
    )
    return replace(
        standard,
        ptx=ptx,
        multiprocessor=multiprocessor,
        local_memory=local_memory,
        local_argument_limit=standard.local_memory - KIB,
        memory=memory,
        max_allocation=memory,
        reports_group_size=False,
        reaches_pinned_memory=True,
        watchdog=bool(_optional(device, "kernel_exec_timeout_nv")),
        pci=(domain, bus, slot >> 3),
    )
