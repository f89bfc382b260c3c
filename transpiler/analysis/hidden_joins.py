"""Finds the kernels that Intel's CPU compiler must not vectorise.

Its search for the block where the sides of a divergent branch meet stops early if both sides
branch again. A value that each side computes alike for all its threads then passes for uniform,
and every thread gets the result of one side.
"""

from cocl.transpiler.analysis.divergence import Divergence, differs_by_thread
from cocl.transpiler.analysis.flow import Flow
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.graph import reachable
from cocl.transpiler.ir.instructions import Block, Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.opencl.library import may_branch


def has_hidden_join(kernel: Kernel, flow: Flow) -> bool:
    if kernel.slot:  # one work-item runs the block, so there is nothing to vectorise
        return False
    seeds = list(filter(differs_by_thread, kernel.instructions()))
    regions = Divergence(kernel, flow, seeds).regions
    users = kernel.users()
    indices = (each for each in kernel.find(ins.Index) if differs_by_thread(each))
    varying: set[Instruction] = reachable(indices, users.__getitem__, lambda _: False)

    def matters(branch: Block, region: set[Block]) -> bool:
        """Whether the branch alone makes a value, or the end of a loop, differ between threads."""
        following = {successor for block in region for successor in block.successors}
        loop = flow.innermost.get(branch)
        leaves_loop = loop and loop.header in region
        return bool(leaves_loop) or any(set(block.phis) - varying for block in following)

    return any(
        _branching_sides(branch, region) > 1 and matters(branch, region)
        for branch, region in regions.items()
    )


def _branching_sides(branch: Block, region: set[Block]) -> int:
    def onward(block: Block) -> list[Block]:
        return [] if _branches(block) else block.successors

    sides = (
        reachable([start], onward, lambda block: block not in region)
        for start in set(branch.successors)
    )
    return sum(any(map(_branches, side)) for side in sides)


def _branches(block: Block) -> bool:
    """A function of the prelude may do so, once the driver has inlined it."""
    calls = (each.callee for each in block if isinstance(each, ins.Call))
    return len(block.successors) > 1 or any(map(may_branch, calls))
