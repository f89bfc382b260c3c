"""The driver API's linker, and its libraries: modules that belong to no context."""

import ctypes
from dataclasses import dataclass, field

from cocl.runtime import images, linking, module_format
from cocl.runtime.abi import CONSTANTS, HOST, Out
from cocl.runtime.api.driver_modules import JitOptions, cuModuleGetGlobal, find_name, opened
from cocl.runtime.c_values import check_readable, read_array
from cocl.runtime.errors import Status, require
from cocl.runtime.handles import Handles
from cocl.runtime.memory import Use
from cocl.runtime.state import runtime

_HOST_FILES = ("CU_JIT_INPUT_OBJECT", "CU_JIT_INPUT_LIBRARY")


@dataclass
class _Link:
    options: JitOptions
    inputs: list[bytes] = field(default_factory=list)
    result: object = None  # the program has its address

    def add(self, kind: str, data: bytes) -> None:
        require(kind, "unknown type of input")
        with self.options.reporting():
            if kind not in _HOST_FILES:
                images.check(data)
            with images.reading():
                linking.containers(data)
        self.inputs.append(data)


_links = Handles[_Link]("link")


def cuLinkCreate(count: int, options: int, values: int, handle: Out) -> None:
    handle.set(_links.add(_Link(JitOptions(count, options, values))))


def cuLinkAddData(
    handle: int, kind: str, data: int, size: int, name: int, count: int, options: int, values: int
) -> None:
    require(data and size, "the input is null or empty")
    check_readable(data, size)
    _links[handle].add(kind, bytes(HOST[data : data + size]))


def cuLinkAddFile(
    handle: int, kind: str, file: bytes, count: int, options: int, values: int
) -> None:
    with opened(file) as data:
        _links[handle].add(kind, data)


def cuLinkComplete(handle: int, image: Out, size: Out | None) -> None:
    link = _links[handle]
    with link.options.reporting(), images.reading():
        text = module_format.to_text(b"".join(linking.link(link.inputs)))
    link.result = result = ctypes.create_string_buffer(text)
    image.set(ctypes.addressof(result))
    if size:
        size.set(len(result))


def cuLinkDestroy(handle: int) -> None:
    _links.remove(handle)


# Libraries. One is its own module, and its kernels are their own functions, on every device.


def _load(handle: Out, data: bytes, options: JitOptions, hints: int, count: int) -> None:
    known = CONSTANTS["CU_LIBRARY_BINARY_IS_PRESERVED"]
    require(set(read_array("i", hints, count)) <= {known}, "unknown option of a library")
    with options.reporting():
        handle.set(images.Image(data, device=None).handle)


def cuLibraryLoadData(
    handle: Out, image: int, options: int, values: int, count: int, hints: int, hint_values: int,
    hint_count: int,
) -> None:  # fmt: skip
    _load(handle, images.read(image), JitOptions(count, options, values), hints, hint_count)


def cuLibraryLoadFromFile(
    handle: Out, file: bytes, options: int, values: int, count: int, hints: int, hint_values: int,
    hint_count: int,
) -> None:  # fmt: skip
    with opened(file) as data:
        _load(handle, data, JitOptions(count, options, values), hints, hint_count)


def _library(handle: int) -> images.Image:
    image = images.loaded[handle]
    require(image.device is None, f"{handle:#x} is no library", Status.INVALID_HANDLE)
    return image


def cuLibraryUnload(library: int) -> None:
    _library(library).unload()


def cuLibraryGetModule(module: Out, library: int) -> None:
    module.set(_library(library).handle)


def cuLibraryGetKernel(kernel: Out, library: int, name: bytes) -> None:
    kernel.set(find_name(_library(library).kernels, name))


def cuLibraryGetGlobal(pointer: Out | None, size: Out | None, library: int, name: bytes) -> None:
    cuModuleGetGlobal(pointer, size, _library(library).handle, name)


def cuLibraryGetManaged(pointer: Out | None, size: Out | None, library: int, name: bytes) -> None:
    device = runtime.current()
    found = device.memory.find(
        device.variable(find_name(_library(library).variables, name)).address
    )
    require(found and found.use is Use.MANAGED, "the variable is not managed", Status.NOT_FOUND)
    cuLibraryGetGlobal(pointer, size, library, name)


def cuKernelGetFunction(function: Out, kernel: int) -> None:
    runtime.current().function(kernel)
    function.set(kernel)


cudaGetFuncBySymbol = cuKernelGetFunction
