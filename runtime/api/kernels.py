"""Launching kernels, and asking what they need."""

from cocl.runtime import abi, texture_references
from cocl.runtime.abi import Dim3, Out
from cocl.runtime.capabilities import COMPUTE_CAPABILITY
from cocl.runtime.errors import require
from cocl.runtime.functions import Function
from cocl.runtime.streams import Stream


def cudaLaunchKernel(
    function: Function, grid: Dim3, block: Dim3, arguments: int, shared: int, stream: Stream
) -> None:
    texture_references.refresh()
    function.launch(stream, grid, block, arguments, shared)


def cudaLaunchCooperativeKernel(
    function: Function, grid: Dim3, block: Dim3, arguments: int, shared: int, stream: Stream
) -> None:
    texture_references.refresh()
    function.launch_cooperatively(stream, grid, block, arguments, shared)


def cudaFuncGetAttributes(attributes: Out, function: Function) -> None:
    max_threads, registers = function.resources()
    major, minor = COMPUTE_CAPABILITY
    values = {
        "sharedSizeBytes": function.kernel.shared_size,
        "constSizeBytes": function.module.segment.constant_size,
        "localSizeBytes": function.kernel.private_size,
        "maxThreadsPerBlock": max_threads,
        "numRegs": registers,
        "ptxVersion": 10 * major + minor,
        "binaryVersion": 10 * major + minor,
        "maxDynamicSharedSizeBytes": function.max_dynamic_shared,
        "preferredShmemCarveout": function.carveout,
    }
    attributes.fill("cudaFuncAttributes", values)


def cudaFuncSetAttribute(function: Function, attribute: str, value: int) -> None:
    require(attribute, "unknown attribute")
    if attribute == "cudaFuncAttributeMaxDynamicSharedMemorySize":
        function.allow_dynamic_shared(value)
    else:
        require(-1 <= value <= 100, "the carve-out is not a percentage")
        function.carveout = value


def cudaFuncSetCacheConfig(function: Function, preference: str) -> None:
    """A hint, like the carve-out. OpenCL leaves the split to the driver."""
    require(preference, "unknown cache preference")


def cudaOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out, function: Function, threads: int, shared: int
) -> None:
    blocks.set(function.occupancy(threads, shared))


def cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    blocks: Out, function: Function, threads: int, shared: int, flags: int
) -> None:
    abi.check_flags(flags, "cudaOccupancyDisableCachingOverride")
    blocks.set(function.occupancy(threads, shared))
