"""Lets all threads read a shared variable before one of them overwrites it.

Programs often lack the barrier after `total = sums[0]` or `while (!done)`. On a GPU the readers win
that race, as they run side by side. A CPU runs thread 0 up to the next barrier first, and they
always lose it. The wait that this pass adds is nothing in the native form.
"""

from itertools import pairwise

from cocl.transpiler.analysis.divergence import Divergence, differs_by_thread
from cocl.transpiler.analysis.flow import Flow
from cocl.transpiler.analysis.points_to import PointsTo
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.graph import reachable
from cocl.transpiler.ir.instructions import Instruction, Sync, Wait
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import VOID, Space, space_of
from cocl.transpiler.ir.values import Constant, Value


def finish_broadcast_reads(kernel: Kernel, points_to: PointsTo) -> None:
    reads = [load for load in kernel.find(ins.Load) if _is_fixed_in_shared(load.pointer)]
    if not reads or not any(map(_separates, kernel.instructions())):
        return
    flow = Flow(kernel)
    divergence = Divergence(kernel, flow, filter(differs_by_thread, kernel.instructions()))
    following = _following(kernel)
    for read in reversed(reads):  # a wait after one read also serves those before it
        block = flow.home[read]
        if block in divergence.blocks:
            continue
        unordered = reachable(following[read], following.__getitem__, _separates)
        if any(_may_overwrite(each, read, points_to) for each in unordered):
            wait = Sync(VOID, [], Wait.CONVERGE)
            block.instructions.insert(block.instructions.index(read) + 1, wait)
            following[read] = [wait]


def _following(kernel: Kernel) -> dict[Instruction, list[Instruction]]:
    """The instructions that may run right after each."""
    following: dict[Instruction, list[Instruction]] = {}
    for block in kernel.blocks():
        following |= {each: [after] for each, after in pairwise(block)}
        following[block.terminator] = [target.instructions[0] for target in block.successors]
    return following


def _separates(instruction: Instruction) -> bool:
    return isinstance(instruction, Sync) and (
        instruction.wait.spans_block or instruction.wait is Wait.CONVERGE
    )


def _split(pointer: Value) -> tuple[Value, int]:
    """A pointer as another, and a constant number of bytes from there."""
    match pointer:
        case ins.Offset(operands=[inner, Constant() as index]):
            base, offset = _split(inner)
            return base, offset + index.signed * pointer.stride
    return pointer, 0


def _is_fixed_in_shared(pointer: Value) -> bool:
    base, _ = _split(pointer)
    return not isinstance(base, Instruction) and space_of(base.type) is Space.SHARED


def _may_overwrite(write: Instruction, read: ins.Load, points_to: PointsTo) -> bool:
    if not isinstance(write, ins.Store | ins.Atomic):
        return False
    variable, start = _split(read.pointer)
    base, offset = _split(write.pointer)
    if base is variable:
        return start - write.operands[1].type.size < offset < start + read.type.size
    return variable in points_to.objects(write.pointer)
