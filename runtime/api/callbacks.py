"""The program's own functions, called in a stream's order."""

import ctypes
from dataclasses import dataclass

from cocl.runtime import abi
from cocl.runtime.abi import CONSTANTS
from cocl.runtime.errors import Status, require
from cocl.runtime.graphs import NodeType
from cocl.runtime.state import runtime
from cocl.runtime.streams import Stream

_HostFn = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_StreamCallback = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)


def _status(stream: Stream, ended_well: bool) -> int:
    fault = stream.scheduler.latest_fault() or (None if ended_well else Status.ILLEGAL_ADDRESS)
    return CONSTANTS[fault] if fault else 0


@dataclass(frozen=True)
class HostCall:
    """A cudaHostFn_t and its argument. It is not called after a fault."""

    function: int
    data: int

    def __post_init__(self) -> None:
        require(self.function, "the function is null")

    def __call__(self, stream: Stream) -> None:
        stream.call(lambda well: _status(stream, well) or _HostFn(self.function)(self.data))


def cudaLaunchHostFunc(stream: Stream, function: int, data: int) -> None:
    call = HostCall(function, data)
    if stream.capture:
        stream.capture.add(stream, NodeType.HOST, call)
    else:
        call(stream)


def cudaStreamAddCallback(handle: int, callback: int, data: int, flags: int) -> None:
    abi.check_flags(flags)
    require(callback, "the callback is null")
    stream = runtime.stream(handle)
    stream.call(lambda well: _StreamCallback(callback)(handle, _status(stream, well), data))
