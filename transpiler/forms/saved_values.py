"""Mends SSA form after a form has changed the control flow, but not the path of any one thread.

A value whose definition no longer dominates a use is computed again if that is cheap, and is else
saved in a variable. A variable is an array with an element for each thread, and the driver knows
nothing of what it reads from one: not even that neighbouring threads have neighbouring addresses.
"""

from collections.abc import Container
from copy import copy

from cocl.transpiler.analysis.flow import Flow
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import Builder
from cocl.transpiler.ir.instructions import Block, Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import Float
from cocl.transpiler.ir.values import Value, Variable

_MOST_REPEATED = 16  # instructions, for one value
_DIVISIONS = ("udiv", "sdiv", "urem", "srem")


def save_values(kernel: Kernel, common: Container[Value]) -> dict[Value, Variable]:
    """The saved values. Those in `common` are alike in all threads, and free to compute with."""
    saver = _Saver(kernel, common)
    saver.run()
    return saver.variables


class _Saver:
    def __init__(self, kernel: Kernel, common: Container[Value]) -> None:
        self.flow = Flow(kernel)
        self.variables: dict[Value, Variable] = {}
        self.costs: dict[Value, int] = {}  # of those that follow from indices and common values
        for each in filter(_is_cheap, kernel.instructions()):
            own = (v for v in each.operands if self._cost(v) < _MOST_REPEATED or v not in common)
            self.costs[each] = 1 + sum(map(self._cost, own))
        self.repeats: dict[Block, dict[Value, Instruction]] = {b: {} for b in self.flow.order}

    def _cost(self, value: Value) -> int:
        varies = isinstance(value, Instruction | Variable)
        return self.costs.get(value, _MOST_REPEATED) if varies else 0

    def run(self) -> None:
        mended: dict[Instruction, list[Value]] = {}
        for block in self.flow.order:
            for user in block:
                places = user.sources if isinstance(user, ins.Phi) else [block] * len(user.operands)
                mended[user] = list(map(self._reach, user.operands, places))
        for block in self.flow.order:
            self._rebuild(block)
        for user, operands in mended.items():
            user.operands = operands

    def _reach(self, value: Value, place: Block) -> Value:
        """What stands for `value` in the block `place`."""
        if not isinstance(value, Instruction) or self.flow.dominates(self.flow.home[value], place):
            return value
        return self._recover(value, self.repeats[place])

    def _recover(self, value: Value, repeats: dict[Value, Instruction]) -> Value:
        if not isinstance(value, Instruction):
            return value
        if self._cost(value) >= _MOST_REPEATED:
            return self.variables.setdefault(value, Variable(value.type, name=value.name))
        if value not in repeats:
            again = copy(value)
            again.operands = [self._recover(each, repeats) for each in value.operands]
            again.declared = False
            repeats[value] = again
        return repeats[value]

    def _rebuild(self, block: Block) -> None:
        phis: list[Instruction] = [*block.phis]
        singles = [*self.repeats[block].values(), *block.instructions[len(phis) :]]
        block.instructions = []
        for group in [phis, *([each] for each in singles)]:
            block.instructions += group
            for value in filter(self.variables.__contains__, group):
                Builder(block).assign(self.variables[value], value)


def _is_cheap(instruction: Instruction) -> bool:
    if isinstance(instruction.type, Float):
        return False
    if isinstance(instruction, ins.Binary):
        return instruction.op not in _DIVISIONS
    return isinstance(instruction, ins.Index | ins.Offset | ins.Cast | ins.Compare)
