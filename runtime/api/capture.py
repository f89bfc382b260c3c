"""Beginning, examining and ending the capture of a stream."""

import ctypes

from cocl.runtime import abi
from cocl.runtime.abi import CONSTANTS, Out
from cocl.runtime.api.graphs import expose_graph, expose_node, forget_graph, read_nodes
from cocl.runtime.capture import Capture
from cocl.runtime.errors import CudaError, Status, require
from cocl.runtime.graphs import Graph
from cocl.runtime.streams import Stream


def _capture_of(stream: Stream) -> Capture:
    if stream.capture is None:
        raise CudaError(Status.ILLEGAL_STATE, "the stream is not being captured")
    return stream.capture


def cudaStreamBeginCapture(stream: Stream, mode: str) -> None:
    """No mode forbids calls such as cudaMalloc, which simply take effect at once."""
    require(mode, "unknown mode")
    is_legacy = stream is stream.scheduler.legacy
    require(not is_legacy, "the legacy stream cannot be captured", Status.CAPTURE_UNSUPPORTED)
    require(not stream.capture, "the stream is being captured already", Status.ILLEGAL_STATE)
    Capture(stream, Graph(), is_relaxed=mode == "cudaStreamCaptureModeRelaxed")


def cudaStreamEndCapture(stream: Stream, graph: Out) -> None:
    graph.set(0)
    capture = _capture_of(stream)
    try:
        graph.set(expose_graph(capture.end(stream)))
    except CudaError:
        if not capture.graph.is_capturing:
            forget_graph(capture.graph)
        raise


def cudaStreamIsCapturing(stream: Stream, status: Out) -> None:
    scheduler, capture = stream.scheduler, stream.capture
    is_blocked = stream is scheduler.legacy and scheduler.blocking_capture()
    require(not is_blocked, "a blocking stream is being captured", Status.CAPTURE_IMPLICIT)
    name = "None" if capture is None else "Active" if capture.is_valid else "Invalidated"
    status.set(CONSTANTS[f"cudaStreamCaptureStatus{name}"])


def cudaStreamGetCaptureInfo(
    stream: Stream, status: Out, id: Out | None, graph: Out | None, array: Out | None,
    count: Out | None,
) -> None:  # fmt: skip
    cudaStreamIsCapturing(stream, status)
    if (capture := stream.capture) is None or not capture.is_valid:
        return
    frontier = capture.frontiers[stream]
    handles = (ctypes.c_void_p * len(frontier))(*map(expose_node, frontier))
    capture.lent[stream] = handles
    values = capture.id, expose_graph(capture.graph), ctypes.addressof(handles), len(frontier)
    for result, value in zip((id, graph, array, count), values, strict=True):
        if result:
            result.set(value)


def cudaStreamUpdateCaptureDependencies(stream: Stream, array: int, count: int, flags: int) -> None:
    abi.check_flags(flags, "cudaStreamSetCaptureDependencies")
    capture, nodes = _capture_of(stream), read_nodes(array, count)
    capture.graph.check_members(nodes)
    if flags:
        capture.frontiers[stream] = []
    capture.join(stream, nodes)
