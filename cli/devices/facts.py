"""What a device can do, in words."""

from collections.abc import Iterator

from cocl.runtime.backend import Backend
from cocl.runtime.capabilities import KIB, MIB, Capabilities
from cocl.runtime.errors import CudaError
from cocl.runtime.module_format import Form
from cocl.runtime.opencl import cl
from cocl.runtime.settings import MemoryMode

_MEMORY_MODES = {
    MemoryMode.HOST: "kernels work in the process's own memory",
    MemoryMode.BUFFERS: "pointers are the device's addresses",
    MemoryMode.HEAP: "pointers are offsets into one buffer",
}


def _yes(condition: bool) -> str:
    return "yes" if condition else "no"


def _forms(backend: Backend) -> str:
    native = ["native (sub-groups)"] if backend.uses_subgroups else []
    names = ["native (inline PTX)" if form is Form.NATIVE else form for form in backend.forms]
    return ", else ".join(native + names)


def facts(device: Capabilities) -> Iterator[tuple[str, str]]:
    yield "kind", f"{device.kind}, {device.compute_units} compute units"
    yield "driver", f"{device.device.version}, {device.device.driver_version}"
    yield "memory", f"{device.memory // MIB} MiB, {device.max_allocation // MIB} MiB at once"
    shared = f"{device.default_shared // KIB} KiB, {device.max_shared // KIB} KiB on request"
    yield "block", f"{device.max_threads} threads; shared memory {shared}"
    yield "double", _yes(device.fp64)
    yield "64-bit atomics", _yes(device.atomics64)
    yield "exact division", _yes(device.rounds_division)
    try:
        backend = Backend(device)
        yield "kernel form", _forms(backend)
        yield "memory mode", f"{backend.memory_mode}: {_MEMORY_MODES[backend.memory_mode]}"
        yield "mapped memory", _yes(backend.maps_host_memory)
    except (CudaError, cl.Error) as error:
        yield "unusable", str(error)
