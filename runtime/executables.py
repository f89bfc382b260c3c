"""Executable copies of graphs.

A launch queues the nodes on its stream one after another, in an order that suits every edge.
"""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import cast

from cocl.runtime.errors import PlatformError, Status, require
from cocl.runtime.functions import Launch
from cocl.runtime.graph_memory import Block
from cocl.runtime.graphs import MEMORY_TYPES, Graph, Node, NodeType, Work
from cocl.runtime.opencl import cl
from cocl.runtime.shortcuts.series import Series
from cocl.runtime.streams import Stream


@dataclass(frozen=True)
class Mismatch:
    """Why a graph cannot update another, as a cudaGraphExecUpdateResult, and where."""

    result: str
    node: Node | None = None
    dependency: Node | None = None


_TOPOLOGY_CHANGED = "cudaGraphExecUpdateErrorTopologyChanged"


def compare(old: Graph, new: Graph) -> Mismatch | None:
    """The first difference in shape. Nodes are paired in order of creation."""
    if len(old.nodes) != len(new.nodes):
        return Mismatch(_TOPOLOGY_CHANGED)
    partners = dict(zip(new.nodes, old.nodes, strict=True))
    for node, partner in partners.items():
        if len(node.dependencies) != len(partner.dependencies):
            return Mismatch(_TOPOLOGY_CHANGED, node)
        for dependency in node.dependencies:
            if partners[dependency] not in partner.dependencies:
                return Mismatch(_TOPOLOGY_CHANGED, node, dependency)
        if node.work.type is not partner.work.type:
            return Mismatch("cudaGraphExecUpdateErrorNodeTypeChanged", node)
        if len(node.work.children) != len(partner.work.children):
            return Mismatch(_TOPOLOGY_CHANGED, node)
        for children in zip(partner.work.children, node.work.children, strict=True):
            if mismatch := compare(*children):
                return mismatch
    return None


def _copy_work(target: Graph, source: Graph) -> None:
    for node, model in zip(target.all_nodes(), source.all_nodes(), strict=True):
        node.work = (
            replace(model.work, children=node.work.children) if node.work.children else model.work
        )


class Executable:
    """A graph as it was when instantiated. Its work can be changed, but not its shape."""

    def __init__(self, graph: Graph, *, frees_on_launch: bool) -> None:
        if graph.executables:
            graph.check_ordinary("instantiated twice at a time")
        self._graph = graph.clone()
        self._orders = {each: each.schedule() for each in self._graph.family()}
        self._clones = {node.original: node for node in self._graph.all_nodes()}
        self._frees_on_launch = frees_on_launch
        self._latest: tuple[Stream, cl.Event | None] | None = None
        self._series: dict[Launch, Series] = {}  # by their first launches
        self._adopt(graph)

    def _adopt(self, graph: Graph) -> None:
        """Share what the graph has beside its nodes."""
        self._source = graph
        self._preludes = [action for each in graph.family() for action in each.preludes]
        self._blocks = {block for each in graph.family() for block in each.blocks}
        graph.executables.add(self)
        for block in self._blocks:
            block.holders.add(self)

    def destroy(self) -> None:
        self._source.executables.discard(self)
        for block in self._blocks:
            block.release(self)

    def node(self, original: int) -> Node:
        require(original in self._clones, "the node is not one of the instantiated graph")
        return self._clones[original]

    def set_work(self, original: int, work: Work) -> None:
        node = self.node(original)
        self._series.clear()
        if work.children:
            (old,), (new,) = node.work_of_type(work.type).children, work.children
            require(not compare(old, new), "the child has another shape")
            _copy_work(old, new)
        else:
            node.set_work(work)

    def update(self, graph: Graph) -> Mismatch | None:
        """Take over the work of a graph of the same shape, or else change nothing."""
        if graph.executables - {self}:
            graph.check_ordinary("instantiated twice at a time")
        mismatch = compare(self._graph, graph)
        if mismatch is None:
            _copy_work(self._graph, graph)
            self._series.clear()
            self.destroy()
            self._adopt(graph)
        return mismatch

    def launch(self, stream: Stream) -> None:
        scheduler = stream.scheduler
        owners = {node.work.scheduler for node in self._clones.values() if node.is_enabled}
        if not owners <= {None, scheduler}:
            reason = "a graph runs on one device, and this one has work for another or a reset one"
            raise PlatformError(Status.NOT_SUPPORTED, reason)
        stream.check_capture()
        if self._blocks:
            self._check_memory()
        # Launches of one graph never overlap.
        earlier, end = self._latest or (stream, None)
        if earlier is not stream and end:
            stream.follow(end, earlier.scheduler)
        for action in self._preludes:
            action(stream)
        self._run(self._graph, stream)
        with scheduler.lock:
            self._latest = stream, stream.tail()

    def _check_memory(self) -> None:
        """Refuse a launch that would allocate or free a block twice, before any of it runs."""
        is_allocated: dict[Block, bool] = {}
        for work in (node.work for node in self._orders[self._graph]):
            if work.type in MEMORY_TYPES and (block := work.block):
                allocates = work.type is NodeType.MEM_ALLOC
                at_start = block.is_allocated and not (allocates and self._frees_on_launch)
                state = "is still allocated" if allocates else "is not allocated"
                require(
                    is_allocated.get(block, at_start) != allocates, f"{block.address:#x} {state}"
                )
                is_allocated[block] = allocates

    def _run(self, graph: Graph, stream: Stream) -> None:
        works = [node.work for node in self._orders[graph] if node.is_enabled]
        for are_launches, group in groupby(works, lambda work: type(work.action) is Launch):
            if are_launches:
                self._run_launches([cast(Launch, work.action) for work in group], stream)
            else:
                for work in group:
                    self._run_work(work, stream)

    def _run_launches(self, launches: list[Launch], stream: Stream) -> None:
        series = self._series.get(launches[0])
        if series is None or series.launches != launches:
            series = self._series[launches[0]] = Series(launches)
        series(stream)

    def _run_work(self, work: Work, stream: Stream) -> None:
        if work.action:
            work.action(stream)
        elif work.children:
            for index in work.choose(stream) if work.choose else [0]:
                if index < len(work.children):
                    self._run(work.children[index], stream)
