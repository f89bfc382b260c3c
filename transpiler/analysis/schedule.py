"""One order of a kernel's blocks that every thread follows, apart from going round loops."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from cocl.transpiler.analysis.flow import Flow, Loop
from cocl.transpiler.ir.instructions import Block, Sync

Sites = Mapping[Block, Sync]  # the blocks that hold a `Sync`, and nothing else


@dataclass
class Repeat:
    """A loop that holds a site."""

    loop: Loop
    steps: "list[Step]"


Step = Block | Repeat


def schedule(flow: Flow, sites: Sites, loop: Loop | None = None) -> list[Step]:
    """A topological order in which each loop is contiguous and each site is as late as can be."""
    blocks = loop.blocks if loop else flow.order
    members: dict[Block, list[Block]] = {}  # an inner loop counts as its header
    node: dict[Block, Block] = {}
    for block in sorted(blocks, key=flow.rank.__getitem__):
        inner = (each.header for each in flow.loops_around(block) if each.parent is loop)
        node[block] = next(inner, block)
        members.setdefault(node[block], []).append(block)

    def followers(head: Block) -> list[Block]:
        targets = (node[t] for block in members[head] for t in block.successors if t in node)
        return [target for target in targets if not flow.is_retreating(head, target)]

    def urgency(head: Block) -> tuple[int, int]:
        waits = [sites[block].wait for block in members[head] if block in sites]
        return max((1 + wait.spans_block for wait in waits), default=0), flow.rank[head]

    blockers = Counter(follower for head in members for follower in followers(head))
    ready = [urgency(head) for head in members if not blockers[head]]
    steps: list[Step] = []
    while ready:
        waits, rank = heapq.heappop(ready)
        head = flow.order[rank]
        if waits and head not in sites:
            steps.append(Repeat(flow.loops[head], schedule(flow, sites, flow.loops[head])))
        else:
            steps += members[head]
        for follower in followers(head):
            blockers[follower] -= 1
            if not blockers[follower]:
                heapq.heappush(ready, urgency(follower))
    return steps


def blocks_of(steps: list[Step]) -> Iterator[Block]:
    for step in steps:
        yield from blocks_of(step.steps) if isinstance(step, Repeat) else [step]
