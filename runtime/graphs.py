"""Graphs of work, and their executable copies.

A launch queues the nodes on its stream one after another, in an order that suits every edge.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING

from cocl.runtime.errors import CudaError, PlatformError, Status, require
from cocl.runtime.handles import new_handle
from cocl.runtime.opencl import cl

if TYPE_CHECKING:
    from cocl.runtime.streams import Scheduler, Stream


class NodeType(StrEnum):
    KERNEL = "cudaGraphNodeTypeKernel"
    MEMCPY = "cudaGraphNodeTypeMemcpy"
    MEMSET = "cudaGraphNodeTypeMemset"
    HOST = "cudaGraphNodeTypeHost"
    GRAPH = "cudaGraphNodeTypeGraph"
    EMPTY = "cudaGraphNodeTypeEmpty"
    WAIT_EVENT = "cudaGraphNodeTypeWaitEvent"
    EVENT_RECORD = "cudaGraphNodeTypeEventRecord"


Action = Callable[["Stream"], object]


@dataclass(frozen=True)
class Work:
    """What a node does."""

    type: NodeType
    action: Action | None = None
    scheduler: "Scheduler | None" = None  # of the device that the action is tied to
    child: "Graph | None" = None
    data: object = None  # host memory that the action reads

    def clone(self) -> "Work":
        if self.child is None:
            return self
        child = self.child.clone()
        child.is_child = True
        return replace(self, child=child)


@dataclass(eq=False)
class Node:
    graph: "Graph"
    work: Work
    dependencies: list["Node"]
    original: int = 0  # the handle of the node that this is a clone of
    is_enabled: bool = True
    handle: int = field(default_factory=new_handle)

    def set_work(self, work: Work) -> None:
        require(self.work.type is work.type, f"the node is a {self.work.type}")
        self.work = work


class Graph:
    def __init__(self) -> None:
        self.handle = new_handle()
        self.nodes: list[Node] = []  # in order of creation
        self.is_child = False
        self.is_capturing = False

    def add(self, work: Work, dependencies: Iterable[Node] = ()) -> Node:
        node = Node(self, work, list(dependencies))
        self.check_members(node.dependencies)
        self.nodes.append(node)
        return node

    def check_members(self, nodes: list[Node]) -> None:
        require(all(each.graph is self for each in nodes), "a node is of another graph")
        require(len(set(nodes)) == len(nodes), "a node is named twice")

    def remove(self, node: Node) -> None:
        self.nodes.remove(node)
        for each in self.dependents(node):
            each.dependencies.remove(node)

    def connect(self, edges: list[tuple[Node, Node]]) -> None:
        self._check_edges(edges, exist=False)
        for first, second in edges:
            second.dependencies.append(first)

    def disconnect(self, edges: list[tuple[Node, Node]]) -> None:
        self._check_edges(edges, exist=True)
        for first, second in edges:
            second.dependencies.remove(first)

    def _check_edges(self, edges: list[tuple[Node, Node]], *, exist: bool) -> None:
        require(len(set(edges)) == len(edges), "an edge is named twice")
        for first, second in edges:
            self.check_members([first, second])
            reason = "there is no such edge" if exist else "the edge is there already"
            require((first in second.dependencies) == exist, reason)

    def edges(self) -> list[tuple[Node, Node]]:
        return [(first, second) for second in self.nodes for first in second.dependencies]

    def dependents(self, node: Node) -> list[Node]:
        return [each for each in self.nodes if node in each.dependencies]

    def leaves(self) -> set[Node]:
        return set(self.nodes) - {first for first, _ in self.edges()}

    def clone(self) -> "Graph":
        graph = Graph()
        clones = {each: Node(graph, each.work.clone(), [], each.handle) for each in self.nodes}
        for first, second in self.edges():
            clones[second].dependencies.append(clones[first])
        graph.nodes = list(clones.values())
        return graph

    def all_nodes(self) -> Iterator[Node]:
        """In order of creation, with the nodes of a child graph after the node that holds it."""
        for node in self.nodes:
            yield node
            if node.work.child:
                yield from node.work.child.all_nodes()

    def schedule(self) -> Iterator[Node]:
        """The nodes in an order in which they can run, with child graphs expanded."""
        sorter = TopologicalSorter({node: node.dependencies for node in self.nodes})
        try:
            order = list(sorter.static_order())
        except CycleError:
            raise CudaError(Status.INVALID_VALUE, "the graph has a cycle") from None
        for node in order:
            yield from node.work.child.schedule() if node.work.child else [node]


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
        children = partner.work.child, node.work.child
        if children[0] and children[1] and (mismatch := compare(children[0], children[1])):
            return mismatch
    return None


def _copy_work(target: Graph, source: Graph) -> None:
    for node, model in zip(target.all_nodes(), source.all_nodes(), strict=True):
        if not node.work.child:
            node.work = model.work


class Executable:
    """A graph as it was when instantiated. Its work can be changed, but not its shape."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph.clone()
        self._order = list(self._graph.schedule())
        self._clones = {node.original: node for node in self._graph.all_nodes()}
        self._latest: tuple[Stream, cl.Event | None] | None = None

    def node(self, original: int) -> Node:
        require(original in self._clones, "the node is not one of the instantiated graph")
        return self._clones[original]

    def set_work(self, original: int, work: Work) -> None:
        node = self.node(original)
        if node.work.child and work.child:
            require(not compare(node.work.child, work.child), "the child has another shape")
            _copy_work(node.work.child, work.child)
        else:
            node.set_work(work)

    def update(self, graph: Graph) -> Mismatch | None:
        """Take over the work of a graph of the same shape, or else change nothing."""
        mismatch = compare(self._graph, graph)
        if mismatch is None:
            _copy_work(self._graph, graph)
        return mismatch

    def launch(self, stream: "Stream") -> None:
        scheduler = stream.scheduler
        works = [node.work for node in self._order if node.is_enabled]
        if any(work.scheduler not in (None, scheduler) for work in works):
            reason = "a graph runs on one device, and this one has work for another or a reset one"
            raise PlatformError(Status.NOT_SUPPORTED, reason)
        stream.check_capture()
        # Launches of one graph never overlap.
        earlier, end = self._latest or (stream, None)
        if earlier is not stream and end:
            stream.follow(end, earlier.scheduler)
        for work in works:
            if work.action:
                work.action(stream)
        with scheduler.lock:
            self._latest = stream, stream.tail()
