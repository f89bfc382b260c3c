"""Makes explicit the two things that CUDA programs take from the hardware's scheduling.

The lanes of a warp move in step, which old code relies on through `volatile` memory. And a thread
that spins on a lock does not starve the thread that holds it. A CPU driver gives neither: it runs
each thread from one barrier to the next.
"""

from cocl.transpiler.analysis.divergence import Divergence
from cocl.transpiler.analysis.flow import Flow, Loop
from cocl.transpiler.analysis.points_to import PointsTo
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.instructions import Block, Instruction, Sync, Wait
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import VOID, Space
from cocl.transpiler.ir.values import Constant, Value
from cocl.transpiler.passes.cuda_calls import is_fence


def add_implicit_waits(kernel: Kernel, points_to: PointsTo) -> None:
    flow = Flow(kernel)
    spinning = _spinning_loops(kernel, flow)
    exchanges = _volatile_exchanges(kernel, points_to)
    locks_as_a_warp = any(map(_takes_lock_for_warp, spinning))
    for block in flow.order:
        _converge_around(block, exchanges)
        if locks_as_a_warp:
            _converge_at_fences(block)
    for loop in flow.loops.values():
        waits = {each.wait for block in loop.blocks for each in block if isinstance(each, Sync)}
        # Lanes that skip part of the body must not run ahead into later iterations.
        if loop in spinning or waits & {Wait.CONVERGE, Wait.ACTIVE}:
            wait = Wait.YIELD if loop in spinning else Wait.CONVERGE
            for latch in loop.latches:
                latch.instructions.insert(-1, Sync(VOID, [], wait))


def _volatile_exchanges(kernel: Kernel, points_to: PointsTo) -> set[Instruction]:
    """The volatile accesses through which lanes may talk to each other."""
    accesses = [each for each in kernel.find(ins.Access) if each.volatile]
    shared = {each for each in accesses if Space.SHARED in points_to.spaces(each.pointer)}
    in_global = {each for each in accesses if Space.GLOBAL in points_to.spaces(each.pointer)}
    both_ways = {type(each) for each in in_global} == {ins.Load, ins.Store}
    return {*shared, *(in_global if both_ways else ())}


def _converge_around(block: Block, exchanges: set[Instruction]) -> None:
    """Lanes meet after each exchange that stores, and before any that another access may race."""
    instructions: list[Instruction] = []
    touched: set[type[Instruction]] = {ins.Load, ins.Store}
    for each in block:
        if each in exchanges and touched - ({ins.Load} if isinstance(each, ins.Load) else set()):
            instructions.append(Sync(VOID, [], Wait.CONVERGE))
            touched = set()
        instructions.append(each)
        if isinstance(each, ins.Access):
            touched.add(ins.Load if isinstance(each, ins.Load) else ins.Store)
        if each in exchanges and isinstance(each, ins.Store):
            instructions.append(Sync(VOID, [], Wait.CONVERGE))
            touched = set()
    block.instructions = instructions


def _takes_lock_for_warp(loop: Loop) -> bool:
    body = [each for block in loop.blocks for each in block]
    is_collective = any(isinstance(each, Sync) and each.wait.has_mask for each in body)
    return is_collective and any(isinstance(each, ins.Atomic) for each in body)


def _converge_at_fences(block: Block) -> None:
    """The lane that releases the lock must not do so before the others have written."""
    for fence in list(filter(is_fence, block)):
        block.instructions.insert(block.instructions.index(fence), Sync(VOID, [], Wait.CONVERGE))


def _spinning_loops(kernel: Kernel, flow: Flow) -> set[Loop]:
    """The loops that may go on until another thread has written something."""
    polls = {loop: _polls(flow, loop) for loop in flow.loops.values()}
    seeds = [poll for each in polls.values() for poll in each]
    if not seeds:
        return set()
    dependent = Divergence(kernel, flow, seeds).loops
    return {loop for loop in dependent if polls[loop] and not _always_meets_barrier(flow, loop)}


def _polls(flow: Flow, loop: Loop) -> list[Instruction]:
    body = [each for block in loop.blocks for each in block]
    fenced = any(map(is_fence, body))

    def is_poll(instruction: Instruction) -> bool:
        match instruction:
            case ins.Load():
                return instruction.volatile or fenced
            case ins.Atomic(op="add" | "sub", operands=[_, Constant(bits=step)]) if step:
                return False  # takes a ticket
            case ins.Atomic(op="cas"):
                return not _retries(flow, loop, instruction)
        return isinstance(instruction, ins.Atomic)

    return list(filter(is_poll, body))


def _retries(flow: Flow, loop: Loop, swap: ins.Atomic) -> bool:
    """Whether the loop goes on only if `swap` lost a race, and then expects something else."""
    expected = swap.operands[1]
    if not isinstance(expected, Instruction) or flow.home[expected] not in loop.blocks:
        return False

    def implies_failure(condition: Value, holds: bool) -> bool:
        match condition:
            case ins.Compare(predicate=predicate) if {*condition.operands} == {swap, expected}:
                return predicate == ("ne" if holds else "eq")
            case ins.Binary(op="xor", operands=[inner, Constant(bits=1)]):
                return implies_failure(inner, not holds)
            case ins.Binary(op=op) if op == ("and" if holds else "or"):
                return any(implies_failure(each, holds) for each in condition.operands)
            case ins.Select(operands=[a, b, Constant(bits=0)]) if holds:
                return implies_failure(a, holds) or implies_failure(b, holds)
            case ins.Select(operands=[a, Constant(bits=1), b]) if not holds:
                return implies_failure(a, holds) or implies_failure(b, holds)
        return False

    return any(
        isinstance(branch := block.terminator, ins.Branch)
        and _runs_every_iteration(flow, loop, block)
        and implies_failure(branch.operands[0], holds=branch.targets[1] is target)
        for block, target in loop.exits()
    )


def _always_meets_barrier(flow: Flow, loop: Loop) -> bool:
    return any(
        isinstance(each, Sync)
        and each.wait.spans_block
        and _runs_every_iteration(flow, loop, block)
        for block in loop.blocks
        for each in block
    )


def _runs_every_iteration(flow: Flow, loop: Loop, block: Block) -> bool:
    return all(flow.dominates(block, latch) for latch in loop.latches)
