"""Keeps what is alike in all threads out of the linear form's loops over them.

The driver then sees which addresses are neighbours, and a loop stores only what differs.
"""

from collections.abc import Container

from cocl.transpiler.analysis.divergence import Divergence
from cocl.transpiler.ir.builder import inserting
from cocl.transpiler.ir.graph import reachable, reverse_postorder
from cocl.transpiler.ir.instructions import Assign, Block, Instruction, Load
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import Space, space_of
from cocl.transpiler.ir.values import Value, Variable

Span = tuple[Block, Block]  # the blocks before and after a loop over threads


def common_values(kernel: Kernel, divergence: Divergence) -> set[Value]:
    """Those that are alike in all threads that have them, even after the loops that make them.

    LLVM may have moved a read of shared memory out of a branch, to where it races with a write.
    """
    loads = (each for each in kernel.find(Load) if space_of(each.pointer.type) is Space.SHARED)
    racing: set[Instruction] = reachable(loads, kernel.users().__getitem__)
    differing = divergence.values | racing
    uneven = set[Block]().union(*(loop.blocks for loop in divergence.loops))
    even = (block for block in kernel.blocks() if block not in uneven)
    return {each for block in even for each in block if each not in differing}


def share_variables(kernel: Kernel, common: Container[Value], loops: list[Span]) -> None:
    """`loops` run for all threads or for none, so the first thread's values do for all.

    A variable that only such loops use needs no element for each thread.
    """
    inside = {each for span in loops for each in _read_before(*span, common)}
    outside = [each for each in kernel.instructions() if each not in inside]
    separate = {value for each in outside for value in each.operands}
    separate.update(each.variable for each in outside if isinstance(each, Assign))
    variables = (each.variable for each in kernel.find(Assign))
    kernel.counters |= {each for each in variables if each in common and each not in separate}


def _read_before(start: Block, end: Block, common: Container[Value]) -> list[Instruction]:
    """Move a loop's reads of common variables to `start`, and return all its instructions."""
    blocks = reverse_postorder(start, lambda block: [b for b in block.successors if b is not end])
    reads: dict[Value, Value] = {}
    users = [each for block in blocks for each in block]
    with inserting(start, 0) as builder:
        for value in dict.fromkeys(each for user in users for each in user.operands):
            if isinstance(value, Variable) and value in common:
                reads[value] = builder.cast("bitcast", value, value.type)
                reads[value].name = value.name
    for user in users:
        user.operands = [reads.get(each, each) for each in user.operands]
    return [each for block in blocks for each in block]
