"""Adding nodes to a graph, and changing what they do.

A copy, fill or launch is made by capturing the call of the same meaning, so it gets that call's
checks when the node is made.
"""

import ctypes
from dataclasses import replace

from cocl.runtime import records
from cocl.runtime.abi import Out
from cocl.runtime.api.callbacks import HostCall
from cocl.runtime.api.copies import cudaMemcpy2DAsync, cudaMemcpyAsync, cudaMemset2DAsync
from cocl.runtime.api.graphs import (
    executables,
    expose_graph,
    expose_node,
    graphs,
    nodes,
    read_nodes,
)
from cocl.runtime.api.volumes import cudaMemcpy3DAsync
from cocl.runtime.capture import Capture
from cocl.runtime.errors import CudaError, PlatformError, Status, require
from cocl.runtime.events import Event
from cocl.runtime.functions import Launch
from cocl.runtime.graphs import Action, Graph, NodeType, Work
from cocl.runtime.records import DIM3
from cocl.runtime.state import runtime
from cocl.runtime.streams import Stream


def _captured(type: NodeType, enqueue: Action) -> Work:
    """All the work of a call, as that of one node."""
    stream = Stream(runtime.current().scheduler, blocking=False)
    capture = Capture(stream, Graph(), is_relaxed=True)
    try:
        enqueue(stream)
    finally:
        capture.dissolve()
    actions = [node.work.action for node in capture.graph.nodes if node.work.action]
    action = actions[0] if len(actions) == 1 else lambda on: [each(on) for each in actions]
    return Work(type, action, stream.scheduler)


def _kernel(parameters: int) -> Work:
    fields = records.read("cudaKernelNodeParams", parameters)
    if fields["extra"]:
        raise PlatformError(Status.NOT_SUPPORTED, "give a node's arguments in kernelParams")
    launch = runtime.current().function(fields["func"]).launch
    grid, block = DIM3.unpack(fields["gridDim"]), DIM3.unpack(fields["blockDim"])
    arguments, shared = fields["kernelParams"], fields["sharedMemBytes"]
    return _captured(NodeType.KERNEL, lambda on: launch(on, grid, block, arguments, shared))


def _copy(target: int, source: int, size: int, kind: str) -> Work:
    return _captured(NodeType.MEMCPY, lambda on: cudaMemcpyAsync(target, source, size, kind, on))


def _fill(parameters: int) -> Work:
    fields = records.read("cudaMemsetParams", parameters)
    size, target, height = fields["elementSize"], fields["dst"], fields["height"]
    require(size in (1, 2, 4), "the size of an element is not 1, 2 or 4")
    element, width = fields["value"].to_bytes(4, "little")[:size], fields["width"] * size
    pitch = fields["pitch"] if height > 1 else width
    if len(set(element)) == 1:
        return _captured(
            NodeType.MEMSET,
            lambda on: cudaMemset2DAsync(target, pitch, element[0], width, height, on),
        )
    # Streams fill with bytes only, so a wider element is copied from an image on the host.
    require(runtime.owner(target)[1], f"{target:#x} is not known to the device")
    image = ctypes.create_string_buffer(element * (fields["width"] * height))

    def copy(on: Stream) -> None:
        source = ctypes.addressof(image)
        cudaMemcpy2DAsync(target, pitch, source, width, width, height, "cudaMemcpyDefault", on)

    return replace(_captured(NodeType.MEMSET, copy), data=image)


def _host(parameters: int) -> Work:
    fields = records.read("cudaHostNodeParams", parameters)
    return Work(NodeType.HOST, HostCall(fields["fn"], fields["userData"]))


def _child(graph: int) -> Work:
    return Work(NodeType.GRAPH, child=graphs[graph]).clone()


def _record(event: Event) -> Work:
    return Work(NodeType.EVENT_RECORD, event.record, event.scheduler)


def _wait(event: Event) -> Work:
    return Work(NodeType.WAIT_EVENT, event.hold_back)


def _add(node: Out, graph: int, after: int, count: int, work: Work) -> None:
    node.set(expose_node(graphs[graph].add(work, read_nodes(after, count))))


def _set(node: int, work: Work) -> None:
    nodes[node].set_work(work)


def _wrong_type(node: int) -> CudaError:
    return CudaError(Status.INVALID_VALUE, f"the node is a {nodes[node].work.type}")


def cudaGraphAddEmptyNode(node: Out, graph: int, after: int, count: int) -> None:
    _add(node, graph, after, count, Work(NodeType.EMPTY))


# Kernels


def cudaGraphAddKernelNode(node: Out, graph: int, after: int, count: int, parameters: int) -> None:
    _add(node, graph, after, count, _kernel(parameters))


def cudaGraphKernelNodeGetParams(node: int, parameters: Out) -> None:
    if not isinstance(launch := nodes[node].work.action, Launch):
        raise _wrong_type(node)
    values: dict[str, int | bytes] = {
        "func": max(device.stub(launch.function) for device in runtime.started_devices()),
        "gridDim": DIM3.pack(*launch.grid),
        "blockDim": DIM3.pack(*launch.block),
        "sharedMemBytes": launch.shared,
        "kernelParams": launch.arguments,
    }
    parameters.write(records.pack("cudaKernelNodeParams", values))


def cudaGraphKernelNodeSetParams(node: int, parameters: int) -> None:
    _set(node, _kernel(parameters))


def cudaGraphExecKernelNodeSetParams(handle: int, node: int, parameters: int) -> None:
    executables[handle].set_work(node, _kernel(parameters))


# Copies and fills


def cudaGraphAddMemcpyNode(node: Out, graph: int, after: int, count: int, parameters: int) -> None:
    work = _captured(NodeType.MEMCPY, lambda on: cudaMemcpy3DAsync(parameters, on))
    _add(node, graph, after, count, work)


def cudaGraphAddMemcpyNode1D(
    node: Out, graph: int, after: int, count: int, target: int, source: int, size: int, kind: str
) -> None:
    _add(node, graph, after, count, _copy(target, source, size, kind))


def cudaGraphMemcpyNodeSetParams1D(
    node: int, target: int, source: int, size: int, kind: str
) -> None:
    _set(node, _copy(target, source, size, kind))


def cudaGraphExecMemcpyNodeSetParams1D(
    handle: int, node: int, target: int, source: int, size: int, kind: str
) -> None:
    executables[handle].set_work(node, _copy(target, source, size, kind))


def cudaGraphAddMemsetNode(node: Out, graph: int, after: int, count: int, parameters: int) -> None:
    _add(node, graph, after, count, _fill(parameters))


def cudaGraphMemsetNodeSetParams(node: int, parameters: int) -> None:
    _set(node, _fill(parameters))


def cudaGraphExecMemsetNodeSetParams(handle: int, node: int, parameters: int) -> None:
    executables[handle].set_work(node, _fill(parameters))


# Host functions


def cudaGraphAddHostNode(node: Out, graph: int, after: int, count: int, parameters: int) -> None:
    _add(node, graph, after, count, _host(parameters))


def cudaGraphHostNodeGetParams(node: int, parameters: Out) -> None:
    if not isinstance(call := nodes[node].work.action, HostCall):
        raise _wrong_type(node)
    parameters.write(
        records.pack("cudaHostNodeParams", {"fn": call.function, "userData": call.data})
    )


def cudaGraphHostNodeSetParams(node: int, parameters: int) -> None:
    _set(node, _host(parameters))


def cudaGraphExecHostNodeSetParams(handle: int, node: int, parameters: int) -> None:
    executables[handle].set_work(node, _host(parameters))


# Child graphs


def cudaGraphAddChildGraphNode(node: Out, graph: int, after: int, count: int, child: int) -> None:
    _add(node, graph, after, count, _child(child))


def cudaGraphChildGraphNodeGetGraph(node: int, graph: Out) -> None:
    if (child := nodes[node].work.child) is None:
        raise _wrong_type(node)
    graph.set(expose_graph(child))


def cudaGraphExecChildGraphNodeSetParams(handle: int, node: int, child: int) -> None:
    executables[handle].set_work(node, _child(child))


# Events


def cudaGraphAddEventRecordNode(
    node: Out, graph: int, after: int, count: int, event: Event
) -> None:
    _add(node, graph, after, count, _record(event))


def cudaGraphAddEventWaitNode(node: Out, graph: int, after: int, count: int, event: Event) -> None:
    _add(node, graph, after, count, _wait(event))


def cudaGraphExecEventRecordNodeSetEvent(handle: int, node: int, event: Event) -> None:
    executables[handle].set_work(node, _record(event))


def cudaGraphExecEventWaitNodeSetEvent(handle: int, node: int, event: Event) -> None:
    executables[handle].set_work(node, _wait(event))
