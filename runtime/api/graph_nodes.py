"""Adding nodes to a graph, and changing what they do.

A copy, fill or launch is made by capturing the call of the same meaning, so it gets that call's
checks when the node is made.
"""

import ctypes
import functools
from collections.abc import Callable
from dataclasses import replace

from cocl.runtime import records, transfers
from cocl.runtime.abi import RECORDS, Out
from cocl.runtime.api import graph_memory
from cocl.runtime.api.callbacks import HostCall
from cocl.runtime.api.copies import (
    cudaMemcpy2DAsync,
    cudaMemcpyAsync,
    cudaMemcpyFromSymbolAsync,
    cudaMemcpyToSymbolAsync,
    cudaMemset2DAsync,
)
from cocl.runtime.api.graph_conditions import conditional
from cocl.runtime.api.graphs import add_node, executables, expose_graph, graphs, nodes
from cocl.runtime.api.volumes import cudaMemcpy3DAsync
from cocl.runtime.c_values import read_pointer
from cocl.runtime.capture import Capture
from cocl.runtime.errors import CudaError, PlatformError, Status, require
from cocl.runtime.events import Event
from cocl.runtime.functions import Launch
from cocl.runtime.graphs import Action, NodeType, Work
from cocl.runtime.modules import Variable
from cocl.runtime.records import DIM3
from cocl.runtime.state import runtime
from cocl.runtime.streams import Stream


def _captured(type: NodeType, enqueue: Action, parameters: bytes = b"") -> Work:
    """All the work of a call, as that of one node."""
    stream = Stream(runtime.current().scheduler, blocking=False)
    capture = Capture(stream, None, is_relaxed=True)
    try:
        enqueue(stream)
    finally:
        capture.dissolve()
    actions = [node.work.action for node in capture.graph.nodes if node.work.action]
    action = actions[0] if len(actions) == 1 else lambda on: [each(on) for each in actions]
    parameters = parameters or next((each.work.parameters for each in capture.graph.nodes), b"")
    return Work(type, action, stream.scheduler, parameters=parameters)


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


def _copy_3d(parameters: int) -> Work:
    given = records.image("cudaMemcpy3DParms", parameters)
    return _captured(NodeType.MEMCPY, lambda on: cudaMemcpy3DAsync(parameters, on), given)


def _fill(parameters: int) -> Work:
    given = records.image("cudaMemsetParams", parameters)
    fields = records.unpack("cudaMemsetParams", given)
    size, target, height = fields["elementSize"], fields["dst"], fields["height"]
    require(size in (1, 2, 4), "the size of an element is not 1, 2 or 4")
    element, width = fields["value"].to_bytes(4, "little")[:size], fields["width"] * size
    pitch = fields["pitch"] if height > 1 else width
    if len(set(element)) == 1:
        return _captured(
            NodeType.MEMSET,
            lambda on: cudaMemset2DAsync(target, pitch, element[0], width, height, on),
            given,
        )
    # Streams fill with bytes only, so a wider element is copied from an image on the host.
    rows = transfers.rows(runtime.current().memory, target, width, height, max(pitch, width))
    require(rows.allocation, f"{target:#x} is not known to the device")
    image = ctypes.create_string_buffer(element * (fields["width"] * height))

    def copy(on: Stream) -> None:
        source = ctypes.addressof(image)
        cudaMemcpy2DAsync(target, pitch, source, width, width, height, "cudaMemcpyDefault", on)

    return replace(_captured(NodeType.MEMSET, copy, given), data=image)


def _host(parameters: int) -> Work:
    fields = records.read("cudaHostNodeParams", parameters)
    return Work(NodeType.HOST, HostCall(fields["fn"], fields["userData"]))


def _child(graph: int) -> Work:
    graphs[graph].check_ordinary("a child")
    return Work(NodeType.GRAPH, children=(graphs[graph],)).clone()


def _record(event: Event) -> Work:
    return Work(NodeType.EVENT_RECORD, event.record, event.scheduler)


def _wait(event: Event) -> Work:
    return Work(NodeType.WAIT_EVENT, event.hold_back)


def _set(node: int, work: Work) -> None:
    nodes[node].set_work(work)


def _wrong_type(node: int) -> CudaError:
    return CudaError(Status.INVALID_VALUE, f"the node is a {nodes[node].work.type}")


def cudaGraphAddEmptyNode(node: Out, graph: int, after: int, count: int) -> None:
    add_node(node, graph, after, count, Work(NodeType.EMPTY))


# Kernels


def cudaGraphAddKernelNode(node: Out, graph: int, after: int, count: int, parameters: int) -> None:
    add_node(node, graph, after, count, _kernel(parameters))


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
    add_node(node, graph, after, count, _copy_3d(parameters))


def cudaGraphMemcpyNodeGetParams(node: int, parameters: Out) -> None:
    work = nodes[node].work_of_type(NodeType.MEMCPY)
    parameters.write(work.parameters or records.pack("cudaMemcpy3DParms", {}))


def cudaGraphMemcpyNodeSetParams(node: int, parameters: int) -> None:
    _set(node, _copy_3d(parameters))


def cudaGraphExecMemcpyNodeSetParams(handle: int, node: int, parameters: int) -> None:
    executables[handle].set_work(node, _copy_3d(parameters))


def cudaGraphAddMemcpyNodeToSymbol(
    node: Out, graph: int, after: int, count: int, variable: Variable, source: int, size: int,
    offset: int, kind: str,
) -> None:  # fmt: skip
    copy = functools.partial(cudaMemcpyToSymbolAsync, variable, source, size, offset, kind)
    add_node(node, graph, after, count, _captured(NodeType.MEMCPY, copy))


def cudaGraphAddMemcpyNodeFromSymbol(
    node: Out, graph: int, after: int, count: int, target: int, variable: Variable, size: int,
    offset: int, kind: str,
) -> None:  # fmt: skip
    copy = functools.partial(cudaMemcpyFromSymbolAsync, target, variable, size, offset, kind)
    add_node(node, graph, after, count, _captured(NodeType.MEMCPY, copy))


def cudaGraphAddMemcpyNode1D(
    node: Out, graph: int, after: int, count: int, target: int, source: int, size: int, kind: str
) -> None:
    add_node(node, graph, after, count, _copy(target, source, size, kind))


def cudaGraphMemcpyNodeSetParams1D(
    node: int, target: int, source: int, size: int, kind: str
) -> None:
    _set(node, _copy(target, source, size, kind))


def cudaGraphExecMemcpyNodeSetParams1D(
    handle: int, node: int, target: int, source: int, size: int, kind: str
) -> None:
    executables[handle].set_work(node, _copy(target, source, size, kind))


def cudaGraphAddMemsetNode(node: Out, graph: int, after: int, count: int, parameters: int) -> None:
    add_node(node, graph, after, count, _fill(parameters))


def cudaGraphMemsetNodeGetParams(node: int, parameters: Out) -> None:
    parameters.write(nodes[node].work_of_type(NodeType.MEMSET).parameters)


def cudaGraphMemsetNodeSetParams(node: int, parameters: int) -> None:
    _set(node, _fill(parameters))


def cudaGraphExecMemsetNodeSetParams(handle: int, node: int, parameters: int) -> None:
    executables[handle].set_work(node, _fill(parameters))


# Host functions


def cudaGraphAddHostNode(node: Out, graph: int, after: int, count: int, parameters: int) -> None:
    add_node(node, graph, after, count, _host(parameters))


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
    add_node(node, graph, after, count, _child(child))


def cudaGraphChildGraphNodeGetGraph(node: int, graph: Out) -> None:
    graph.set(expose_graph(*nodes[node].work_of_type(NodeType.GRAPH).children))


def cudaGraphExecChildGraphNodeSetParams(handle: int, node: int, child: int) -> None:
    executables[handle].set_work(node, _child(child))


# Events


def cudaGraphAddEventRecordNode(
    node: Out, graph: int, after: int, count: int, event: Event
) -> None:
    add_node(node, graph, after, count, _record(event))


def cudaGraphAddEventWaitNode(node: Out, graph: int, after: int, count: int, event: Event) -> None:
    add_node(node, graph, after, count, _wait(event))


def cudaGraphExecEventRecordNodeSetEvent(handle: int, node: int, event: Event) -> None:
    executables[handle].set_work(node, _record(event))


def cudaGraphExecEventWaitNodeSetEvent(handle: int, node: int, event: Event) -> None:
    executables[handle].set_work(node, _wait(event))


# Nodes of any type


# The work of each type that can be changed later, from the address of its parameters.
_WORK: dict[NodeType, Callable[[int], Work]] = {
    NodeType.KERNEL: _kernel,
    NodeType.MEMCPY: _copy_3d,
    NodeType.MEMSET: _fill,
    NodeType.HOST: _host,
    NodeType.GRAPH: lambda at: _child(read_pointer(at)),
    NodeType.EMPTY: lambda at: Work(NodeType.EMPTY),
    NodeType.WAIT_EVENT: lambda at: _wait(runtime.get(Event, read_pointer(at))),
    NodeType.EVENT_RECORD: lambda at: _record(runtime.get(Event, read_pointer(at))),
}


def _type_and_union(parameters: int) -> tuple[NodeType, int]:
    number = records.read("cudaGraphNodeParams", parameters)["type"]
    _, (offset, _) = RECORDS["cudaGraphNodeParams"]["fields"].values()
    return NodeType(records.enumerator("cudaGraphNodeType", number)), parameters + offset


def _changed_work(parameters: int) -> Work:
    type, union = _type_and_union(parameters)
    require(type in _WORK, f"a {type} cannot be changed", Status.NOT_SUPPORTED)
    return _WORK[type](union)


def cudaGraphAddNode(node: Out, graph: int, after: int, count: int, parameters: int) -> None:
    match _type_and_union(parameters):
        case NodeType.MEM_ALLOC, union:
            graph_memory.cudaGraphAddMemAllocNode(node, graph, after, count, union)
        case NodeType.MEM_FREE, union:
            graph_memory.cudaGraphAddMemFreeNode(node, graph, after, count, read_pointer(union))
        case NodeType.CONDITIONAL, union:
            add_node(node, graph, after, count, conditional(union))
        case type, union:
            add_node(node, graph, after, count, _WORK[type](union))


def cudaGraphNodeSetParams(node: int, parameters: int) -> None:
    _set(node, _changed_work(parameters))


def cudaGraphExecNodeSetParams(handle: int, node: int, parameters: int) -> None:
    executables[handle].set_work(node, _changed_work(parameters))
