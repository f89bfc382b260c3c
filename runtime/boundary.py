"""Where libcocl enters Python. Arguments and status codes are handled here, once.

An entry point is the function of the same name in `cocl.runtime.api` or in a library. It raises
`CudaError` to fail, and each parameter's annotation says what the C value is turned into: see
`_converter`. If C expects no status, it returns the number, or a string's address.
`cocl.runtime.interfaces` holds what differs between the APIs.
"""

import atexit
import ctypes
import functools
import inspect
import struct
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import UnionType
from typing import Any, TypeVar

from cocl.runtime import abi, call_log, failures, images, interfaces, libraries, log
from cocl.runtime.abi import CONSTANTS, HOST, Dim3, Out
from cocl.runtime.backend import Backend
from cocl.runtime.c_values import read_string
from cocl.runtime.checking import journal
from cocl.runtime.errors import CudaError, PlatformError
from cocl.runtime.events import Event
from cocl.runtime.functions import Function
from cocl.runtime.host_functions import caller
from cocl.runtime.modules import Symbol, Variable
from cocl.runtime.opencl import cl
from cocl.runtime.programs import Program, programs
from cocl.runtime.shortcuts.keeper import shortcuts
from cocl.runtime.shortcuts.table import table
from cocl.runtime.state import runtime
from cocl.runtime.streams import Stream

Converter = Callable[[int], Any]
_Result = TypeVar("_Result")

_C_TYPES: dict[str, Any] = {
    "B": ctypes.c_ubyte,
    "H": ctypes.c_ushort,
    "d": ctypes.c_double,
    "f": ctypes.c_float,
    "i": ctypes.c_int,
    "I": ctypes.c_uint,
    "q": ctypes.c_int64,
    "Q": ctypes.c_uint64,
}

_CONVERTERS: dict[object, Converter] = {
    bytes: read_string,
    Program: programs.__getitem__,
    Backend: runtime.backend,
    Dim3: functools.partial(struct.Struct("3I").unpack_from, HOST),
    Event: functools.partial(runtime.get, Event),
    Function: lambda stub: runtime.current().function(stub),
    Stream: runtime.stream,
    Variable: lambda shadow: runtime.current().variable(shadow),
}

# The starts of the names of calls that leave every shortcut as it is.
_QUERIES = ("cudaGetDevice", "cudaDeviceGetAttribute", "cudaFuncGetAttributes", "cudaOccupancy")

_callbacks: list[object] = []  # C holds their addresses
_finalizing = threading.Event()


def attach(find_symbol: int, on_finalize: int, is_guest: int) -> int:
    """Take two functions of the shim, load the drivers, and give it the table of shortcuts."""
    find = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_size_t)(find_symbol)
    runtime.find_symbol = lambda host: (
        Symbol.from_address(at) if (at := find(host)) else images.find_symbol(host)
    )
    if is_guest:  # in the program's own Python; the shim never finalises one that it started
        atexit.register(ctypes.CFUNCTYPE(None)(on_finalize))
        atexit.register(_finalizing.set)  # which runs first
    else:
        failures.report_strays()
    # The shim's exit handler is registered next, and has to run before those of the drivers.
    with suppress(CudaError):  # the first call that needs a device reports it
        runtime.visible_devices()
    return ctypes.addressof(table)


def is_in_host_function() -> int:
    return caller.is_worker


def begin_exit(seconds: int) -> int:
    """Whether all work ended in time.

    Unless Python is finalising, this thread's thread-local objects may be gone.
    """
    _end_shortcuts()
    if not _finalizing.is_set() and any(each.has_thread_locals for each in runtime.visible):
        runtime.spent_thread = threading.get_ident()
        return _on_new_thread(functools.partial(runtime.begin_exit, seconds))
    return runtime.begin_exit(seconds)


def _on_new_thread(function: Callable[[], _Result]) -> _Result:
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(function).result()


def forget_module(handle: int) -> int:
    _end_shortcuts()
    runtime.unload(handle)
    return 0


def _end_shortcuts() -> None:
    shortcuts.close()
    with suppress(cl.Error):  # the device has failed, which the next call reports
        shortcuts.settle()


def bind(name: str) -> int:
    """The address of a C function that runs the entry point `name`, or 0."""
    if name not in abi.FUNCTIONS:
        log.warn_once(f"{name} is newer than the cocl that is installed for Python: upgrade it")
        return 0
    parameters = abi.FUNCTIONS[name]
    doer = interfaces.implementation(name)
    call = _guarded(name, interfaces.entry_point(doer), abi.FUNCTIONS[doer])
    result = _C_TYPES.get(abi.RESULTS[name], ctypes.c_int)
    signature = ctypes.CFUNCTYPE(result, *(_C_TYPES[each["code"]] for each in parameters))
    callback = signature(call_log.observed(name, call))
    _callbacks.append(callback)
    return ctypes.cast(callback, ctypes.c_void_p).value or 0


def _converter(annotation: Any, parameter: abi.Parameter) -> Converter | None:
    """A number is taken as it is, and `str` gets an enumerator's name, or "" for an unknown one.

    A `StrEnum` lists the enumerators that are allowed, a class with `from_c` converts for itself,
    and `X | None` gets None for null.
    """
    if annotation in (int, float):
        return None
    if isinstance(annotation, UnionType):
        convert = _converter(annotation.__args__[0], parameter) or int
        return lambda value: convert(value) if value else None
    if annotation is str:
        names = {CONSTANTS[name]: name for name in abi.ENUMS[parameter["enum"]]}
        return lambda value: names.get(value, "")
    if annotation is Out:
        return functools.partial(Out, parameter.get("pointee", ""))
    if annotation in _CONVERTERS:
        return _CONVERTERS[annotation]
    return getattr(annotation, "from_c", functools.partial(abi.member, annotation))


def _guarded(
    name: str, function: Callable[..., Any], parameters: list[abi.Parameter]
) -> Callable[..., int]:
    annotations = [each.annotation for each in inspect.signature(function).parameters.values()]
    converters = [
        (index, convert)
        for index, pair in enumerate(zip(annotations, parameters, strict=True))
        if (convert := _converter(*pair))
    ]
    enter, leave = interfaces.prologue(name), interfaces.EPILOGUES.get(name)
    concerns_streams = not name.startswith(_QUERIES)

    def call(*values: int) -> int:
        try:
            if runtime.spent_thread and runtime.spent_thread == threading.get_ident():
                return _on_new_thread(functools.partial(call, *values))
            if concerns_streams:
                shortcuts.settle()
            enter()
            arguments = list(values)
            for index, convert in converters:
                try:
                    arguments[index] = convert(values[index])
                except CudaError as error:
                    if not isinstance(error, PlatformError):
                        error.args = (f"{parameters[index]['name']}: {error}",)
                    raise
            result: int = function(*arguments) or 0
            if leave:
                leave()
            if concerns_streams:
                shortcuts.reopen(name, values)
        except BaseException as error:  # ctypes would print it, and return whatever it has at hand
            shortcuts.close()
            libraries.note_failure(name, error)
            status = failures.report(name, error)
            journal.note_failure(status, error)
            return interfaces.code(name, status)
        return result

    return call
