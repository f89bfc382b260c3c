"""Launching kernels, and asking what they need.

Every launch outside a graph, of either API, goes through one of the first two functions.
"""

from cocl.runtime import abi, records, texture_references
from cocl.runtime.abi import CONSTANTS, Dim3, Out
from cocl.runtime.capabilities import COMPUTE_CAPABILITY
from cocl.runtime.errors import PlatformError, Status, require
from cocl.runtime.functions import Function
from cocl.runtime.records import DIM3
from cocl.runtime.state import runtime
from cocl.runtime.streams import Stream


def cudaLaunchKernel(
    function: Function, grid: Dim3, block: Dim3, arguments: int, shared: int, stream: Stream
) -> None:
    texture_references.refresh(stream)
    function.launch(stream, grid, block, arguments, shared)


def cudaLaunchCooperativeKernel(
    function: Function, grid: Dim3, block: Dim3, arguments: int, shared: int, stream: Stream
) -> None:
    texture_references.refresh(stream)
    function.launch_cooperatively(stream, grid, block, arguments, shared)


def cudaLaunchKernelExC(configuration: int, function: Function, arguments: int) -> None:
    """Attributes that only permit an overlap or state a preference change nothing."""
    fields = records.read("cudaLaunchConfig_st", configuration)
    attributes = records.read_each("cudaLaunchAttribute", fields["attrs"], fields["numAttrs"])
    values = {each["id"]: DIM3.unpack_from(each["val"]) for each in attributes}
    known = {CONSTANTS[name] for name in abi.ENUMS["cudaLaunchAttributeID"]}
    require(values.keys() <= known, "unknown launch attribute")
    if max(values.get(CONSTANTS["cudaLaunchAttributeClusterDimension"], [1])) > 1:
        raise PlatformError(Status.NOT_SUPPORTED, "cocl has no clusters of thread blocks")
    is_cooperative = values.get(CONSTANTS["cudaLaunchAttributeCooperative"], [0])[0]
    launch = cudaLaunchCooperativeKernel if is_cooperative else cudaLaunchKernel
    grid, block = DIM3.unpack(fields["gridDim"]), DIM3.unpack(fields["blockDim"])
    stream = runtime.stream(fields["stream"])
    launch(function, grid, block, arguments, fields["dynamicSmemBytes"], stream)


def attributes_of(function: Function) -> dict[str, int]:
    """The fields of cudaFuncAttributes. Those that are left out are 0."""
    max_threads, registers = function.resources()
    major, minor = COMPUTE_CAPABILITY
    return {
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


def cudaFuncGetAttributes(attributes: Out, function: Function) -> None:
    attributes.write(records.pack("cudaFuncAttributes", attributes_of(function)))


def cudaFuncSetAttribute(function: Function, attribute: str, value: int) -> None:
    require(attribute, "unknown attribute")
    if attribute == "cudaFuncAttributeMaxDynamicSharedMemorySize":
        function.allow_dynamic_shared(value)
    else:
        require(-1 <= value <= 100, "the carve-out is not a percentage")
        function.set_carveout(value)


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
