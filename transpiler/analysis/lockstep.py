"""Whether a block's threads may step through one schedule together, idling where they skip.

CUDA pairs threads by what they wait for, not by where: a barrier in one branch is completed by a
barrier in the other. Lock-step pairs them by place. The two agree if threads that part at a
divergent branch either meet again before they next wait, or never wait in that way again.
"""

from collections.abc import Callable
from dataclasses import dataclass

from cocl.transpiler.analysis.divergence import Divergence, differs_by_thread
from cocl.transpiler.analysis.flow import Flow
from cocl.transpiler.analysis.schedule import Sites, Step, blocks_of, schedule
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.graph import post_dominators, reachable
from cocl.transpiler.ir.instructions import Block, Wait
from cocl.transpiler.ir.kernel import Kernel


@dataclass
class Lockstep:
    sites: Sites
    steps: list[Step]
    flow: Flow
    divergence: Divergence

    @property
    def is_uniform(self) -> bool:
        """Whether the kernel moves in lock-step as it stands."""
        return self.divergence.blocks.isdisjoint(self.sites)


def find_lockstep(kernel: Kernel, sites: Sites) -> Lockstep | None:
    flow = Flow(kernel)
    divergence = Divergence(kernel, flow, filter(differs_by_thread, kernel.instructions()))
    steps = schedule(flow, sites)
    is_sound = _is_sound(flow, divergence, sites, list(blocks_of(steps)))
    return Lockstep(sites, steps, flow, divergence) if is_sound else None


def _is_sound(flow: Flow, divergence: Divergence, sites: Sites, order: list[Block]) -> bool:
    if any(sync.wait is Wait.YIELD for sync in sites.values()):
        return False
    barriers = {block for block, sync in sites.items() if sync.wait.spans_block}
    to_barrier = _Approach(flow, barriers, lambda _: False)
    if not to_barrier.pairs_by_place(divergence) or _late_write(to_barrier, divergence, order):
        return False
    # Warp operations pair only with their own kind, and never across a barrier.
    kinds: dict[tuple[Wait, str], set[Block]] = {}
    for block, sync in sites.items():
        if sync.wait.has_mask and not sync.aligned:
            kinds.setdefault((sync.wait, sync.mode), set()).add(block)
    return all(
        _Approach(flow, goals, barriers.__contains__).pairs_by_place(divergence)
        for goals in kinds.values()
    )


class _Approach:
    """The paths on which a thread comes to the next of the sites `goals`."""

    def __init__(self, flow: Flow, goals: set[Block], blocks: Callable[[Block], bool]) -> None:
        self.flow = flow
        self.goals = goals
        self.live = reachable(goals, flow.predecessors.__getitem__, blocks)
        self._loops = {loop for goal in goals for loop in flow.loops_around(goal)}
        self.meeting = post_dominators(self.live, self._next)

    def _next(self, block: Block) -> list[Block | None]:
        """A path ends at a goal, and at a back edge: iterations must not pair with each other."""
        if block in self.goals:
            return [None]
        targets = (target for target in block.successors if target in self.live)
        return [None if self._repeats(block, target) else target for target in targets]

    def _repeats(self, block: Block, target: Block) -> bool:
        return self.flow.loops.get(target) in self._loops and self.flow.is_retreating(block, target)

    def ways_out(self, branch: Block) -> set[Block]:
        """The blocks of threads that part at `branch`, and neither meet again nor reach a goal."""
        meeting = self.meeting.get(branch)
        apart = reachable(
            branch.successors,
            lambda block: [] if block in self.goals else block.successors,
            lambda block: block is meeting or (block in self.live and self._repeats(branch, block)),
        )
        return apart - self.live

    def pairs_by_place(self, divergence: Divergence) -> bool:
        return all(
            self.meeting.get(branch)
            or sum(target in self.live for target in branch.successors) < 2
            or self.goals.isdisjoint(region)
            for branch, region in divergence.regions.items()
        )


def _late_write(approach: _Approach, divergence: Divergence, order: list[Block]) -> bool:
    """Whether a thread on its way out may write after a barrier that would have waited for it."""
    position = {block: index for index, block in enumerate(order)}
    for branch, region in divergence.regions.items():
        skipped = approach.goals & region
        if not skipped:
            continue
        first = min(map(position.__getitem__, skipped))
        late = (block for block in approach.ways_out(branch) if position[block] > first)
        if any(isinstance(each, ins.Store | ins.Atomic) for block in late for each in block):
            return True
    return False
