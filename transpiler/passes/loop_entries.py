"""Gives every loop one entrance, in which a switch picks among the entrances that it had.

NVIDIA's assembler keeps a counter that lanes share in one register for the warp, even where lanes
enter its loop at different places, and the loop never ends. Our analyses need natural loops too.
"""

from collections.abc import Iterator

from cocl.transpiler.ir.builder import Builder, split_edge
from cocl.transpiler.ir.graph import Dominators, reachable
from cocl.transpiler.ir.instructions import Block, Phi
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I32
from cocl.transpiler.ir.values import Constant, integer

Edge = tuple[Block, Block]


def merge_loop_entries(kernel: Kernel) -> None:
    while edges := next(_tangles(kernel.dominators()), None):
        _dispatch(edges)


def _tangles(tree: Dominators[Block]) -> Iterator[list[Edge]]:
    """For each cycle with several entrances, the edges to them.

    The entrances are siblings in the dominator tree, so the cycle avoids their parent.
    """
    for source in tree.order:
        for target in source.successors:
            if tree.rank[target] < tree.rank[source] and not tree.dominates(target, source):
                cycle = _cycle_below(tree, tree.parent[target], target)
                entrances = [
                    block
                    for block in sorted(cycle, key=tree.rank.__getitem__)
                    if not cycle.issuperset(tree.predecessors[block])
                ]
                yield [(each, block) for block in entrances for each in tree.predecessors[block]]


def _cycle_below(tree: Dominators[Block], parent: Block, member: Block) -> set[Block]:
    def is_outside(block: Block) -> bool:
        return block is parent or not tree.dominates(parent, block)

    onward = reachable([member], lambda block: block.successors, is_outside)
    return onward & reachable([member], tree.predecessors.__getitem__, is_outside)


def _dispatch(edges: list[Edge]) -> None:
    """Lead the edges through one block. What dominated a block still does, so only phis move."""
    entrances = list(dict.fromkeys(target for _, target in edges))
    ways = {split_edge(source, target): target for source, target in edges}
    builder = Builder(Block("enter"))
    for entrance in entrances:
        for phi in entrance.phis:
            given = dict(zip(phi.sources, phi.operands, strict=True))
            values = [given.get(way, Constant(phi.type)) for way in ways]
            phi.operands = [builder.add(Phi(phi.type, values, list(ways), name=phi.name))]
            phi.sources = [builder.block]
    numbers = [integer(I32, entrances.index(target)) for target in ways.values()]
    selector = builder.add(Phi(I32, [*numbers], list(ways), name="entrance"))
    builder.switch(selector, dict(enumerate(entrances[:-1])), entrances[-1])
    for way, target in ways.items():
        way.retarget(target, builder.block)
