"""Choosing, describing, configuring and resetting devices."""

import re

from cocl.runtime import abi, contexts, records
from cocl.runtime.abi import CONSTANTS, Out
from cocl.runtime.backend import Backend
from cocl.runtime.errors import CudaError, PlatformError, Status, require
from cocl.runtime.functions import Function
from cocl.runtime.log import logger
from cocl.runtime.properties import attributes, properties
from cocl.runtime.ranges import round_up
from cocl.runtime.state import runtime

_PCI_ADDRESS = re.compile(rb"(?:([0-9a-f]+):)?([0-9a-f]+):([0-9a-f]+)(?:\.0)?", re.IGNORECASE)
_MAX_FETCH_GRANULARITY = 128
_MAX_MESSAGE_CAPACITY = 1 << 31


def cudaGetDeviceCount(count: Out) -> None:
    count.set(0)
    count.set(len(runtime.visible_devices()))


def cudaGetDevice(ordinal: Out) -> None:
    runtime.check_ordinal(runtime.thread.ordinal)
    ordinal.set(runtime.thread.ordinal)


def cudaSetDevice(ordinal: int) -> None:
    runtime.device(ordinal)
    runtime.thread.ordinal = ordinal


def cudaInitDevice(ordinal: int, device_flags: int, flags: int) -> None:
    abi.check_flags(flags, "cudaInitDeviceFlagsAreValid")
    with contexts.on_device(ordinal):
        if flags:
            cudaSetDeviceFlags(device_flags)
        runtime.current()


def cudaGetDeviceProperties(result: Out, backend: Backend) -> None:
    result.write(records.pack("cudaDeviceProp", properties(backend)))


def cudaDeviceGetAttribute(result: Out, attribute: str, backend: Backend) -> None:
    require(attribute, "unknown attribute")
    result.set(attributes(backend)[attribute])


def cudaDeviceGetPCIBusId(text: int, size: int, backend: Backend) -> None:
    require(text and size > 0, "there is no room for the result")
    name = "{:04x}:{:02x}:{:02x}.0".format(*backend.capabilities.pci).encode()[: size - 1]
    Out("c", text).write(name + b"\0")


def cudaDeviceGetByPCIBusId(ordinal: Out, text: bytes) -> None:
    """The domain and the function may be left out."""
    match = _PCI_ADDRESS.fullmatch(text)
    if not match:
        raise CudaError(Status.INVALID_VALUE, "the text is no address on the bus")
    domain, bus, device = (int(part, 16) for part in match.groups(b"0"))
    wanted = domain, bus, device
    addresses = [each.pci for each in runtime.visible_devices()]
    require(wanted in addresses, "no device has this address", Status.INVALID_DEVICE)
    ordinal.set(addresses.index(wanted))


def cudaChooseDevice(ordinal: Out, wanted: int) -> None:
    """The first device with the most of the figures that are asked for."""
    figures = records.read("cudaDeviceProp", wanted).items()

    def merit(candidate: int) -> int:
        found = properties(runtime.backend(candidate))
        return sum(
            isinstance(least, int) and isinstance(value := found.get(name), int) and value >= least
            for name, least in figures
            if least
        )

    ordinal.set(max(range(len(runtime.visible_devices())), key=merit))


def cudaGetDeviceFlags(flags: Out) -> None:
    ordinal = runtime.thread.ordinal
    maps = CONSTANTS["cudaDeviceMapHost"] if runtime.backend(ordinal).maps_host_memory else 0
    flags.set(runtime.device_flags.get(ordinal, 0) | maps)


def cudaSetDeviceFlags(flags: int) -> None:
    """All are hints: how a thread waits is up to the driver."""
    abi.check_flags(
        flags, "cudaDeviceScheduleMask", "cudaDeviceMapHost", "cudaDeviceLmemResizeToMax"
    )
    schedule = flags & CONSTANTS["cudaDeviceScheduleMask"]
    require(schedule.bit_count() <= 1, "more than one way of scheduling is set")
    runtime.check_ordinal(runtime.thread.ordinal)
    runtime.device_flags[runtime.thread.ordinal] = flags


def _unsupported_limit(limit: str) -> CudaError:
    require(limit, "unknown limit")
    return PlatformError(Status.UNSUPPORTED_LIMIT, f"cocl lacks the feature that {limit} limits")


def cudaDeviceGetLimit(value: Out, limit: str) -> None:
    device = runtime.current()
    if limit == "cudaLimitPrintfFifoSize":
        value.set(device.scheduler.message_capacity)
    elif limit in device.scheduler.reserves.limits:
        value.set(device.scheduler.reserves.limits[limit])
    elif limit in device.cache_limits:
        value.set(device.cache_limits[limit])
    else:
        raise _unsupported_limit(limit)


def cudaDeviceSetLimit(limit: str, value: int) -> None:
    device = runtime.current()
    if limit == "cudaLimitPrintfFifoSize":
        require(value <= _MAX_MESSAGE_CAPACITY, f"the limit is {_MAX_MESSAGE_CAPACITY} bytes")
        require(not device.scheduler.has_messages, "a kernel that prints has already been launched")
        # A record holds its format too, which in CUDA takes no room.
        device.scheduler.message_capacity = max(
            round_up(value, 8), device.scheduler.message_capacity
        )
    elif limit in device.scheduler.reserves.limits:
        device.set_limit(limit, value)
    elif limit in device.cache_limits:  # hints, which CUDA too may ignore
        is_size = limit == "cudaLimitPersistingL2CacheSize"
        most = device.backend.capabilities.cache_size if is_size else _MAX_FETCH_GRANULARITY
        require(value <= most, f"the limit is {most} bytes")
        device.cache_limits[limit] = value
    else:
        raise _unsupported_limit(limit)


def cudaDeviceGetCacheConfig(preference: Out) -> None:
    preference.set(CONSTANTS[runtime.current().cache_preference])


def cudaDeviceSetCacheConfig(preference: str) -> None:
    """A hint, which CUDA too ignores where the split between cache and shared memory is fixed."""
    require(preference, "unknown cache preference")
    runtime.current().cache_preference = preference


def cudaDeviceGetSharedMemConfig(bank_size: Out) -> None:
    bank_size.set(CONSTANTS["cudaSharedMemBankSizeFourByte"])


def cudaDeviceSetSharedMemConfig(bank_size: str) -> None:
    """CUDA too ignores it on devices whose banks have a fixed size."""
    require(bank_size, "unknown bank size")
    runtime.current()


def cudaFuncSetSharedMemConfig(function: Function, bank_size: str) -> None:
    cudaDeviceSetSharedMemConfig(bank_size)


def cudaCtxResetPersistingL2Cache() -> None:
    """No line of the cache persists, whatever a window asks for."""
    runtime.current()


def cudaDeviceSynchronize() -> None:
    scheduler = runtime.current().scheduler
    for stream in list(scheduler.capturing):
        stream.check_capture()
    scheduler.synchronize()


def cudaDeviceReset() -> None:
    runtime.reset()


cudaThreadSynchronize = cudaDeviceSynchronize
cudaThreadExit = cudaDeviceReset
cudaThreadGetLimit = cudaDeviceGetLimit
cudaThreadSetLimit = cudaDeviceSetLimit
cudaThreadSetCacheConfig = cudaDeviceSetCacheConfig


def cudaProfilerStart() -> None:
    runtime.current()
    logger.info("the profiled part of the program starts")


def cudaProfilerStop() -> None:
    runtime.current()
    logger.info("the profiled part of the program ends")
