"""Picks the loops without a `Sync` that the linear form also goes round in lock-step.

In a serial block the loop over threads is then the innermost, which is the one that drivers
vectorise, and neighbouring threads touch neighbouring memory one after the other.
"""

from cocl.transpiler.analysis.flow import Loop
from cocl.transpiler.analysis.lockstep import Lockstep
from cocl.transpiler.analysis.schedule import Repeat, Step, schedule
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.instructions import Instruction
from cocl.transpiler.ir.types import Space, space_of

_MOST_CARRIED = 12  # values from one round to the next: each moves from a register to memory


def interchanged(lockstep: Lockstep) -> list[Step]:
    """The schedule, in which each such loop is a `Repeat`."""
    flow = lockstep.flow

    def pays(loop: Loop) -> bool:
        headers = filter(flow.loops.__contains__, loop.blocks)
        is_even = lockstep.divergence.blocks.isdisjoint(headers)
        body = (each for block in loop.blocks for each in block)
        return is_even and len(loop.header.phis) <= _MOST_CARRIED and all(map(_may_vectorise, body))

    def unfold(steps: list[Step], outer: Loop | None) -> list[Step]:
        unfolded: list[Step] = []
        for step in steps:
            if isinstance(step, Repeat):
                unfolded.append(Repeat(step.loop, unfold(step.steps, step.loop)))
                continue
            loop = next((each for each in flow.loops_around(step) if each.parent is outer), None)
            if loop not in paying:
                unfolded.append(step)
            elif loop and step is loop.header:
                unfolded.append(Repeat(loop, unfold(schedule(flow, {}, loop), loop)))
        return unfolded

    paying = set(filter(pays, flow.loops.values()))
    return unfold(lockstep.steps, None)


def _may_vectorise(instruction: Instruction) -> bool:
    if isinstance(instruction, ins.Load | ins.Store):
        return not instruction.volatile and space_of(instruction.pointer.type) is not Space.PRIVATE
    return isinstance(instruction, ins.Terminator) or not instruction.has_effect
