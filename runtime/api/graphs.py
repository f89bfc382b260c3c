"""Graphs as wholes: their shape, instantiation, launch and update."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from cocl.runtime import abi, records, texture_references
from cocl.runtime.abi import CONSTANTS, Out
from cocl.runtime.c_values import read_pointers, write_pointers
from cocl.runtime.errors import CudaError, Status, require
from cocl.runtime.executables import Executable
from cocl.runtime.functions import Launch
from cocl.runtime.graphs import Graph, Node, NodeType, Work
from cocl.runtime.handles import Handles
from cocl.runtime.streams import Stream

graphs = Handles[Graph]("graph")
nodes = Handles[Node]("graph node")
executables = Handles[Executable]("executable graph")


def expose_graph(graph: Graph) -> int:
    return graphs.add(graph, graph.handle)


def expose_node(node: Node | None) -> int:
    return nodes.add(node, node.handle) if node else 0


def read_nodes(array: int, count: int) -> list[Node]:
    return [nodes[handle] for handle in read_pointers(array, count)]


def add_node(node: Out, graph: int, after: int, count: int, work: Work) -> None:
    node.set(expose_node(graphs[graph].add(work, read_nodes(after, count))))


def forget_graph(graph: Graph) -> None:
    graphs.discard(graph.handle)
    for node in graph.nodes:
        _forget_node(node)
    for block in graph.blocks:
        block.release(graph)


def _forget_node(node: Node) -> None:
    nodes.discard(node.handle)
    for child in node.work.children:
        forget_graph(child)


def _report(count: Out, *columns: tuple[int, Sequence[Node]]) -> None:
    """Fill arrays with as many nodes as `count` has room for. Without arrays, only count."""
    total = len(columns[0][1])
    if any(array for array, _ in columns):
        require(all(array for array, _ in columns), "only one of the arrays is null")
        room = count.get()
        for array, found in columns:
            write_pointers(array, list(map(expose_node, found)), room)
        total = min(total, room)
    count.set(total)


def cudaGraphCreate(handle: Out, flags: int) -> None:
    abi.check_flags(flags)
    handle.set(expose_graph(Graph()))


def cudaGraphDestroy(handle: int) -> None:
    graph = graphs[handle]
    require(not graph.is_child, "the graph belongs to a node")
    require(not graph.is_capturing, "the graph is being captured", Status.ILLEGAL_STATE)
    forget_graph(graph)


def cudaGraphClone(clone: Out, handle: int) -> None:
    graphs[handle].check_ordinary("cloned")
    clone.set(expose_graph(graphs[handle].clone()))


def cudaGraphNodeFindInClone(found: Out, original: int, clone: int) -> None:
    matches = [node for node in graphs[clone].nodes if original and node.original == original]
    require(matches, "the graph has no clone of this node")
    found.set(expose_node(*matches))


def cudaGraphDestroyNode(handle: int) -> None:
    node = nodes[handle]
    require(not node.graph.is_capturing, "the graph is being captured", Status.ILLEGAL_STATE)
    node.graph.remove(node)
    _forget_node(node)


def _edges(firsts: int, seconds: int, count: int) -> list[tuple[Node, Node]]:
    return list(zip(read_nodes(firsts, count), read_nodes(seconds, count), strict=True))


def cudaGraphAddDependencies(graph: int, firsts: int, seconds: int, count: int) -> None:
    graphs[graph].connect(_edges(firsts, seconds, count))


def cudaGraphRemoveDependencies(graph: int, firsts: int, seconds: int, count: int) -> None:
    graphs[graph].disconnect(_edges(firsts, seconds, count))


# Queries


def cudaGraphGetNodes(graph: int, array: int, count: Out) -> None:
    _report(count, (array, graphs[graph].nodes))


def cudaGraphGetRootNodes(graph: int, array: int, count: Out) -> None:
    _report(count, (array, [node for node in graphs[graph].nodes if not node.dependencies]))


def cudaGraphGetEdges(graph: int, firsts: int, seconds: int, count: Out) -> None:
    edges = graphs[graph].edges()
    _report(count, (firsts, [edge[0] for edge in edges]), (seconds, [edge[1] for edge in edges]))


def cudaGraphNodeGetDependencies(node: int, array: int, count: Out) -> None:
    _report(count, (array, nodes[node].dependencies))


def cudaGraphNodeGetDependentNodes(node: int, array: int, count: Out) -> None:
    _report(count, (array, nodes[node].graph.dependents(nodes[node])))


def cudaGraphNodeGetType(node: int, type: Out) -> None:
    type.set(CONSTANTS[nodes[node].work.type])


def _dot_lines(graph: Graph) -> Iterator[str]:
    for node in graph.all_nodes():
        label = node.work.type.removeprefix("cudaGraphNodeType")
        if isinstance(launch := node.work.action, Launch):
            label = launch.function.kernel.display_name
        yield f'  {node.handle} [label="{label}"];'
        yield from (f"  {each.handle} -> {node.handle};" for each in node.dependencies)
        inner = (each for child in node.work.children for each in child.nodes)
        roots = (each for each in inner if not each.dependencies)
        yield from (f"  {node.handle} -> {each.handle} [style=dashed];" for each in roots)


def cudaGraphDebugDotPrint(handle: int, file: bytes, flags: int) -> None:
    abi.check_flags(flags, "cudaGraphDebugDotFlagsVerbose")
    text = "\n".join(["digraph {", *_dot_lines(graphs[handle]), "}\n"])
    try:
        Path(os.fsdecode(file)).write_text(text)
    except OSError as error:
        raise CudaError(Status.OPERATING_SYSTEM, str(error)) from error


# Executable graphs


def cudaGraphInstantiate(handle: Out, graph: int, flags: int) -> None:
    """There is one priority, so nodes have it whatever the flags say."""
    auto_free = "cudaGraphInstantiateFlagAutoFreeOnLaunch"
    abi.check_flags(flags, auto_free, "cudaGraphInstantiateFlagUseNodePriority")
    executable = Executable(graphs[graph], frees_on_launch=bool(flags & CONSTANTS[auto_free]))
    handle.set(executables.add(executable))


cudaGraphInstantiateWithFlags = cudaGraphInstantiate


def cudaGraphExecDestroy(handle: int) -> None:
    executables.remove(handle).destroy()


def cudaGraphLaunch(handle: int, stream: Stream) -> None:
    texture_references.refresh(stream)
    executables[handle].launch(stream)


def cudaGraphUpload(handle: int, stream: Stream) -> None:
    """Kernels are built as their nodes are made, so nothing is left to prepare."""
    _ = executables[handle]


def cudaGraphExecUpdate(handle: int, graph: int, information: Out) -> None:
    mismatch = executables[handle].update(graphs[graph])
    values = mismatch and {
        "result": CONSTANTS[mismatch.result],
        "errorNode": expose_node(mismatch.node),
        "errorFromNode": expose_node(mismatch.dependency),
    }
    information.write(records.pack("cudaGraphExecUpdateResultInfo", values or {}))
    require(not mismatch, "the graphs differ in shape", Status.GRAPH_UPDATE_FAILURE)


def cudaGraphNodeSetEnabled(handle: int, node: int, is_enabled: int) -> None:
    _switchable(handle, node).is_enabled = bool(is_enabled)


def cudaGraphNodeGetEnabled(handle: int, node: int, is_enabled: Out) -> None:
    is_enabled.set(_switchable(handle, node).is_enabled)


def _switchable(handle: int, original: int) -> Node:
    node = executables[handle].node(original)
    types = NodeType.KERNEL, NodeType.MEMCPY, NodeType.MEMSET
    require(node.work.type in types, f"a {node.work.type} cannot be disabled")
    return node
