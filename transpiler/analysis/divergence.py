"""Uniformity analysis: which values and branches may differ between the threads of a block.

Difference spreads from some seeds along uses, and through control flow in two ways: to the phis
where the sides of a divergent branch join, and to whatever uses a value after a loop that threads
leave in different iterations. A value that is not reached is the same in all threads that compute
it together, even where only some threads do.
"""

from collections.abc import Container, Iterable
from heapq import heappop, heappush

from cocl.transpiler.analysis.flow import Flow, Loop
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.graph import post_dominators
from cocl.transpiler.ir.instructions import Block, Instruction
from cocl.transpiler.ir.kernel import Kernel

Edge = tuple[Block, Block]


def differs_by_thread(instruction: Instruction) -> bool:
    """Whether the result may differ between threads that give the same operands."""
    match instruction:
        case ins.Index():
            return instruction.variable == "threadIdx"
        case ins.Load():
            return not instruction.stable
        case ins.Call():
            return not instruction.pure
        case ins.Sync():
            return not instruction.wait.spans_block
    return isinstance(instruction, ins.Atomic)


class Divergence:
    """What depends on `seeds`."""

    def __init__(self, kernel: Kernel, flow: Flow, seeds: Iterable[Instruction]) -> None:
        self.values: set[Instruction] = set()
        # For each divergent branch, the blocks that threads may pass before all meet again.
        self.regions: dict[Block, set[Block]] = {}
        self.loops: set[Loop] = set()  # those that threads may leave in different iterations
        self._flow = flow
        self._users = kernel.users()
        self._meeting = post_dominators(flow.order, lambda block: block.successors or [None])
        self._merges = {
            block
            for block, sources in flow.predecessors.items()
            if sum(not flow.is_retreating(source, block) for source in sources) > 1
        }
        self._pending = list(seeds)
        self._branches: list[int] = []  # a heap of negated ranks: inner branches go first
        while self._pending or self._branches:
            if self._pending:
                self._spread(self._pending.pop())
            else:
                self._spread_through_control(flow.order[-heappop(self._branches)])
        self.blocks: set[Block] = set().union(*self.regions.values())

    def _spread(self, value: Instruction) -> None:
        if value in self.values:
            return
        self.values.add(value)
        if isinstance(value, ins.Branch | ins.Switch):
            heappush(self._branches, -self._flow.rank[self._flow.home[value]])
        for user in self._users[value]:
            if not (isinstance(user, ins.Sync) and user.wait.spans_block):
                self._pending.append(user)

    def _spread_through_control(self, branch: Block) -> None:
        meeting = self._meeting.get(branch)
        region = self.regions[branch] = self._region(branch, meeting)
        around = list(self._flow.loops_around(branch))
        # In these, some threads may go round while others do not.
        parting = [loop for loop in around if loop.header in region]
        for loop in parting:
            self._spread_out_of(loop)
            if meeting in loop.blocks:
                self._pending += loop.header.phis
        passed = region | {branch}
        ends = [loop.header for loop in around] + ([meeting] if meeting else [])
        self._merges -= {
            block for block in self._merges & region if not self._has_uniform_phi(block)
        }
        if self._merges & region or any(self._may_join(block, passed) for block in ends):
            starts = [(branch, successor) for successor in branch.successors]
            starts += [edge for loop in parting for edge in loop.exits() if edge[0] in passed]
            for join in self._joins(starts, region | ({meeting} if meeting else set())):
                self._pending += join.phis

    def _region(self, branch: Block, meeting: Block | None) -> set[Block]:
        """The region of a branch within it is taken whole, or a chain of exits would take long."""
        region: set[Block] = set()
        stack = branch.successors
        while stack:
            block = stack.pop()
            if block is not meeting and block not in region:
                region.add(block)
                if block in self.regions:
                    region |= self.regions[block]
                    stack += filter(None, [self._meeting.get(block)])
                else:
                    stack += block.successors
        return region

    def _has_uniform_phi(self, block: Block) -> bool:
        return not self.values.issuperset(block.phis)

    def _may_join(self, block: Block, sources: Container[Block]) -> bool:
        """Whether it matters if paths from `sources` meet in `block`. Finding out is slow."""
        ways_in = filter(sources.__contains__, self._flow.predecessors[block])
        return self._has_uniform_phi(block) and len(list(ways_in)) > 1

    def _spread_out_of(self, loop: Loop) -> None:
        if loop not in self.loops:
            self.loops.add(loop)
            users = (user for block in loop.blocks for each in block for user in self._users[each])
            self._pending += (user for user in users if self._flow.home[user] not in loop.blocks)

    def _joins(self, starts: list[Edge], region: set[Block]) -> list[Block]:
        """The blocks in which paths that began with different edges of `starts` first meet."""
        flow = self._flow
        paths: dict[Edge, Edge | Block] = {edge: edge for edge in starts}
        joins = []

        def arriving(block: Block) -> set[Edge | Block]:
            edges = ((source, block) for source in flow.predecessors[block])
            return {paths[edge] for edge in edges if edge in paths}

        for block in sorted(region, key=flow.rank.__getitem__):
            if block in flow.loops and any(edge[0] in flow.loops[block].blocks for edge in starts):
                continue  # a loop around the branch: its back edges are judged below
            if found := arriving(block):
                if len(found) > 1:
                    joins.append(block)
                path = found.pop() if len(found) == 1 else block
                for successor in block.successors:
                    paths.setdefault((block, successor), path)
        around = flow.loops_around(starts[0][0])
        return joins + [loop.header for loop in around if len(arriving(loop.header)) > 1]
