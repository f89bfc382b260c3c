"""Algorithms on directed graphs. None recurses: an unrolled kernel has thousands of blocks."""

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

N = TypeVar("N", bound=Hashable)


def reverse_postorder(root: N, successors: Callable[[N], Iterable[N]]) -> list[N]:
    """The nodes that `root` reaches. Where the edges leave a choice, earlier successors lead."""
    order: list[N] = []
    seen = {root}
    stack = [(root, list(successors(root)))]
    while stack:
        node, waiting = stack[-1]
        if not waiting:
            order.append(node)
            stack.pop()
        elif (successor := waiting.pop()) not in seen:
            seen.add(successor)
            stack.append((successor, list(successors(successor))))
    return order[::-1]


def reachable(
    roots: Iterable[N],
    successors: Callable[[N], Iterable[N]],
    avoiding: Callable[[N], bool] = lambda _: False,
) -> set[N]:
    """The nodes on paths from `roots` that enter no node for which `avoiding` holds."""
    found: set[N] = set()
    stack = list(roots)
    while stack:
        node = stack.pop()
        if node not in found and not avoiding(node):
            found.add(node)
            stack.extend(successors(node))
    return found


def components(roots: Iterable[N], successors: Callable[[N], Iterable[N]]) -> list[list[N]]:
    """The strongly connected components that `roots` reach, each after those that it reaches."""
    order = reverse_postorder(None, lambda node: roots if node is None else successors(node))
    predecessors: dict[N, list[N]] = {node: [] for node in order if node is not None}
    for node in predecessors:
        for successor in successors(node):
            predecessors[successor].append(node)
    rank = {node: index for index, node in enumerate(predecessors)}
    found, placed = [], set[N]()
    for node in predecessors:
        if members := reachable([node], predecessors.__getitem__, placed.__contains__):
            found.append(sorted(members, key=rank.__getitem__))
            placed |= members
    return found[::-1]


class Dominators(Generic[N]):
    """The dominator tree, by the iterative algorithm of Cooper, Harvey and Kennedy."""

    def __init__(self, root: N, successors: Callable[[N], Iterable[N]]) -> None:
        self.order = reverse_postorder(root, successors)
        self.rank = {node: rank for rank, node in enumerate(self.order)}
        self.predecessors: dict[N, list[N]] = {node: [] for node in self.order}
        for node in self.order:
            for successor in successors(node):
                self.predecessors[successor].append(node)
        self.parent = {root: root}
        while self._refine():
            pass
        self._spans = self._number()

    def dominates(self, first: N, second: N) -> bool:
        start, size = self._spans[first]
        return start <= self._spans[second][0] < start + size

    def frontiers(self) -> dict[N, list[N]]:
        """For each node, the nodes where its dominance ends."""
        frontiers: dict[N, list[N]] = {node: [] for node in self.order}
        for join in self.order:
            for node in self.predecessors[join]:
                while node != self.parent[join] and frontiers[node][-1:] != [join]:
                    frontiers[node].append(join)
                    node = self.parent[node]
        return frontiers

    def _refine(self) -> bool:
        changed = False
        for node in self.order[1:]:
            known = [each for each in self.predecessors[node] if each in self.parent]
            parent = known.pop()
            for other in reversed(known):
                parent = self._common_ancestor(parent, other)
            changed |= node not in self.parent or self.parent[node] != parent
            self.parent[node] = parent
        return changed

    def _common_ancestor(self, first: N, second: N) -> N:
        while first != second:
            if self.rank[first] > self.rank[second]:
                first = self.parent[first]
            else:
                second = self.parent[second]
        return first

    def _number(self) -> dict[N, tuple[int, int]]:
        """Each node's place in a preorder walk of the tree, and the size of its subtree."""
        sizes = dict.fromkeys(self.order, 1)
        for node in reversed(self.order[1:]):
            sizes[self.parent[node]] += sizes[node]
        root = self.order[0]
        spans, free = {root: (0, sizes[root])}, {root: 1}
        for node in self.order[1:]:
            start = free[self.parent[node]]
            free[self.parent[node]] += sizes[node]
            spans[node], free[node] = (start, sizes[node]), start + 1
        return spans


def post_dominators(
    nodes: Iterable[N], successors: Callable[[N], Iterable[N | None]]
) -> dict[N, N | None]:
    """Each node's immediate post-dominator, where the successor None is the common exit.

    Nodes that cannot reach the exit are left out.
    """
    reverse: dict[N | None, list[N | None]] = {}
    for node in nodes:
        for successor in successors(node):
            reverse.setdefault(successor, []).append(node)
    tree: Dominators[N | None] = Dominators(None, lambda node: reverse.get(node, []))
    return {node: parent for node, parent in tree.parent.items() if node is not None}
