"""Copies and fills, and those of device variables."""

from cocl.runtime import records, transfers
from cocl.runtime.abi import CONSTANTS, Out
from cocl.runtime.errors import Status, require
from cocl.runtime.modules import Variable
from cocl.runtime.state import runtime
from cocl.runtime.streams import Stream

# Whether each kind says that the target, and the source, is on the device.
_DEVICE_ENDS = {
    "cudaMemcpyDefault": (False, False),
    "cudaMemcpyHostToHost": (False, False),
    "cudaMemcpyHostToDevice": (True, False),
    "cudaMemcpyDeviceToHost": (False, True),
    "cudaMemcpyDeviceToDevice": (True, True),
}
_TO_SYMBOL = ("cudaMemcpyDefault", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToDevice")
_FROM_SYMBOL = ("cudaMemcpyDefault", "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice")


def _copy(
    target: int, to_pitch: int, source: int, from_pitch: int, width: int, height: int, kind: str,
    stream: Stream | None,
) -> None:  # fmt: skip
    """The addresses tell where the ends are, and `kind` is only checked. No stream means a call
    that is not asynchronous."""
    queue = stream or runtime.stream(0)
    if not (width and height):
        return
    require(kind, "unknown kind of copy", Status.INVALID_MEMCPY_DIRECTION)
    require(
        width <= min(to_pitch, from_pitch), "a row is wider than its pitch", Status.INVALID_PITCH
    )
    memory = queue.scheduler.memory
    to = transfers.rows(memory, target, width, height, to_pitch)
    start = transfers.rows(memory, source, width, height, from_pitch)
    to_device, from_device = _DEVICE_ENDS[kind]
    require(to.allocation or not to_device, "the target is not device memory")
    require(start.allocation or not from_device, "the source is not device memory")
    transfers.copy(queue, to, start, asynchronous=stream is not None)
    if stream and stream.capture:
        stream.capture.describe(stream, _copy_parameters(to, start, kind))


def _copy_parameters(target: transfers.Rows, source: transfers.Rows, kind: str) -> bytes:
    size = {"width": source.width, "height": source.height, "depth": 1}
    fields = {"extent": records.pack("cudaExtent", size), "kind": CONSTANTS[kind]}
    for name, end in (("dstPtr", target), ("srcPtr", source)):
        pointer = {"ptr": end.address, "pitch": end.pitch, "xsize": end.width, "ysize": end.height}
        fields[name] = records.pack("cudaPitchedPtr", pointer)
    return records.pack("cudaMemcpy3DParms", fields)


def cudaMemcpy(target: int, source: int, size: int, kind: str) -> None:
    _copy(target, size, source, size, size, 1, kind, None)


def cudaMemcpyAsync(target: int, source: int, size: int, kind: str, stream: Stream) -> None:
    _copy(target, size, source, size, size, 1, kind, stream)


def cudaMemcpy2D(
    target: int, to_pitch: int, source: int, from_pitch: int, width: int, height: int, kind: str
) -> None:
    _copy(target, to_pitch, source, from_pitch, width, height, kind, None)


def cudaMemcpy2DAsync(
    target: int, to_pitch: int, source: int, from_pitch: int, width: int, height: int, kind: str,
    stream: Stream,
) -> None:  # fmt: skip
    _copy(target, to_pitch, source, from_pitch, width, height, kind, stream)


def cudaMemset2DAsync(
    target: int, pitch: int, value: int, width: int, height: int, stream: Stream
) -> None:
    if width and height:
        require(width <= pitch or height == 1, "a row is wider than its pitch")
        rows = transfers.rows(stream.scheduler.memory, target, width, height, pitch)
        transfers.fill(stream, rows, value & 0xFF)
        if stream.capture:
            fields = {"dst": target, "pitch": pitch, "value": value & 0xFF, "elementSize": 1}
            size = {"width": width, "height": height}
            stream.capture.describe(stream, records.pack("cudaMemsetParams", fields | size))


def cudaMemset2D(target: int, pitch: int, value: int, width: int, height: int) -> None:
    cudaMemset2DAsync(target, pitch, value, width, height, runtime.stream(0))


def cudaMemsetAsync(target: int, value: int, size: int, stream: Stream) -> None:
    cudaMemset2DAsync(target, size, value, size, 1, stream)


def cudaMemset(target: int, value: int, size: int) -> None:
    cudaMemsetAsync(target, value, size, runtime.stream(0))


# Device variables


def cudaGetSymbolAddress(pointer: Out, variable: Variable) -> None:
    pointer.set(variable.address)


def cudaGetSymbolSize(size: Out, variable: Variable) -> None:
    size.set(variable.size)


def _inside(variable: Variable, offset: int, size: int, kind: str, kinds: tuple[str, ...]) -> int:
    require(offset + size <= variable.size, f"the variable has only {variable.size} bytes")
    require(kind in kinds, "the variable is on the device", Status.INVALID_MEMCPY_DIRECTION)
    return variable.address + offset


def cudaMemcpyToSymbol(variable: Variable, source: int, size: int, offset: int, kind: str) -> None:
    cudaMemcpy(_inside(variable, offset, size, kind, _TO_SYMBOL), source, size, kind)


def cudaMemcpyFromSymbol(
    target: int, variable: Variable, size: int, offset: int, kind: str
) -> None:
    cudaMemcpy(target, _inside(variable, offset, size, kind, _FROM_SYMBOL), size, kind)


def cudaMemcpyToSymbolAsync(
    variable: Variable, source: int, size: int, offset: int, kind: str, stream: Stream
) -> None:
    cudaMemcpyAsync(_inside(variable, offset, size, kind, _TO_SYMBOL), source, size, kind, stream)


def cudaMemcpyFromSymbolAsync(
    target: int, variable: Variable, size: int, offset: int, kind: str, stream: Stream
) -> None:
    cudaMemcpyAsync(target, _inside(variable, offset, size, kind, _FROM_SYMBOL), size, kind, stream)
