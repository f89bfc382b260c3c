"""What a recursive function keeps on the stack, and the code that saves and restores it."""

from dataclasses import dataclass, field

from cocl.transpiler.calls.stack import WORD, Stack
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import Builder, inserting
from cocl.transpiler.ir.instructions import Block, Invoke
from cocl.transpiler.ir.kernel import Routine
from cocl.transpiler.ir.types import POINTER, align_up
from cocl.transpiler.ir.values import Allocation, Constant, Value, Variable


@dataclass
class CallSite:
    call: Invoke
    leaving: Block  # ends with the call, and a jump to ...
    resuming: Block  # ... where the callee comes back to
    live: list[Variable] = field(default_factory=list)


class Frame:
    """One activation of a function: its private memory, then the values that a call would spoil.

    It is empty unless the function is recursive.
    """

    def __init__(self, stack: Stack, alignment: int, framed: list[Allocation]) -> None:
        self._stack, self._alignment = stack, alignment
        self.start = Variable(POINTER, name="frame")
        self._offsets: dict[Value, int] = {}
        self._size = 0
        for each in framed:
            self._offsets[each] = align_up(self._size, each.alignment)
            self._size = self._offsets[each] + each.size

    def serve(self, body: Routine) -> None:
        """Point into the frame. Constant offsets are added at each use, so that none is saved."""
        for block in body.blocks():
            builder, users = Builder(Block(block.name)), block.instructions[len(block.phis) :]
            for user in users:
                user.operands = [self._pointer(builder, each) for each in user.operands]
                builder.add(user)
            block.instructions[len(block.phis) :] = builder.block.instructions
        for phi in body.find(ins.Phi):
            for index, source in enumerate(phi.sources):
                with inserting(source, -1) as builder:
                    phi.operands[index] = self._pointer(builder, phi.operands[index])

    def keep(self, sites: list[CallSite]) -> None:
        """Save and restore what outlives each of these calls. That settles the frame's size."""
        layouts = [self._lay_out(site.live) for site in sites]
        ends = (place + each.type.size for places in layouts for each, place in places.items())
        self._size = align_up(max(ends, default=self._size), self._alignment)
        for site, places in zip(sites, layouts, strict=True):
            with inserting(site.leaving, -2) as before, inserting(site.resuming, 0) as after:
                self._preserve(before, after, places)

    def enter(self, builder: Builder) -> None:
        if self._size:
            self._stack.push(builder, self._size)
            self._find(builder)

    def leave(self, builder: Builder) -> None:
        if self._size:
            self._stack.pop(builder, self._size)

    def _pointer(self, builder: Builder, value: Value) -> Value:
        distance = 0
        while isinstance(value, ins.Offset) and isinstance(index := value.operands[1], Constant):
            distance += index.signed * value.stride
            value = value.operands[0]
        if value in self._offsets:
            value, distance = self.start, distance + self._offsets[value]
        return builder.offset(value, distance)

    def _lay_out(self, live: list[Variable]) -> dict[Variable, int]:
        places, end = {}, self._size
        for each in sorted(live, key=_alignment, reverse=True):
            places[each] = align_up(end, _alignment(each))
            end = places[each] + each.type.size
        return places

    def _find(self, builder: Builder) -> Value:
        """Note where the running function's frame starts, and return that."""
        builder.assign(self.start, start := self._stack.frame(builder, self._size))
        return start

    def _preserve(self, before: Builder, after: Builder, places: dict[Variable, int]) -> None:
        """A stored pointer would make every loaded one ambiguous, and its address does not."""
        start, restart = self._stack.frame(before, self._size), self._find(after)
        for each, place in places.items():
            saved = before.address_of(each) if each.type == POINTER else each
            before.store(before.offset(start, place), saved, _alignment(each))
            value = after.load(saved.type, after.offset(restart, place), _alignment(each))
            if saved is not each:
                value = after.add(ins.Recover(POINTER, [value], saved))
            value.name = each.name
            after.assign(each, value)


def _alignment(value: Value) -> int:
    return min(value.type.alignment, WORD)
