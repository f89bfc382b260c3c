"""Merges shared functions into a kernel, as blocks that calls jump to.

A call passes the number of its site as one more argument, and a return is a switch on it. Values
that are needed after a call are kept in variables meanwhile, and also in the caller's frame if the
call may lead back to the caller.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from cocl.transpiler.calls.frames import CallSite, Frame
from cocl.transpiler.calls.stack import Stack
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import REMOVED, Builder, forget_unreachable, rewrite
from cocl.transpiler.ir.instructions import Block, Instruction, Invoke, Prototype
from cocl.transpiler.ir.kernel import Kernel, Routine
from cocl.transpiler.ir.types import I32, VOID, generic
from cocl.transpiler.ir.values import Allocation, Constant, Function, Value, Variable, integer
from cocl.transpiler.ir.variables import demote_live_values


@dataclass
class Shared:
    body: Routine
    cycle: tuple[Function, ...]  # those that it both calls and is called by; empty if not recursive
    framed: list[Allocation]  # the private memory of which each activation has its own


def merge(
    kernel: Kernel, parties: list[list[Invoke]], shared: Mapping[Function, Shared], stack: Stack
) -> set[Variable]:
    """Give each party of the kernel's calls a copy of the functions that it reaches.

    Returns the variables that this brings in.
    """
    if not parties:
        return set()
    framed = (each.alignment for function in shared.values() for each in function.framed)
    merger = _Merger(shared, stack, stack.align(max(framed, default=1)))
    sites = merger.cut(kernel)
    for party in parties:
        _Copy(merger).connect([sites[call] for call in party])
    forget_unreachable(kernel)
    return merger.variables


class _Merger:
    """What all copies in one kernel have in common."""

    def __init__(self, shared: Mapping[Function, Shared], stack: Stack, alignment: int) -> None:
        self.shared, self.stack, self.alignment = shared, stack, alignment
        self.variables: set[Variable] = set()
        self._registers: dict[Prototype, list[Variable]] = {}

    def registers(self, call: Invoke) -> list[Variable]:
        """They carry the result, the site's number and the arguments through a hub."""
        if call.prototype not in self._registers:
            types = [call.type, I32, *(each.type for each in call.operands[1:])]
            self._registers[call.prototype] = [Variable(generic(t), name="passed") for t in types]
            self.variables.update(self._registers[call.prototype])
        return self._registers[call.prototype]

    def cut(self, routine: Routine) -> dict[Invoke, CallSite]:
        """End a block at each call, and put all that outlives one in variables."""
        sites: dict[Invoke, CallSite] = {}

        def isolate(builder: Builder, call: Instruction) -> Value | None:
            if not isinstance(call, Invoke):
                return None
            sites[call] = CallSite(builder.add(call), builder.block, resuming := Block("resume"))
            builder.continue_in(resuming)
            results = _receive(builder, [] if call.type == VOID else self.registers(call)[:1])
            return next(iter(results), REMOVED)

        rewrite(routine, isolate)
        live = demote_live_values(routine, [site.resuming for site in sites.values()])
        for site in sites.values():
            site.live = live[site.resuming]
            self.variables.update(site.live)
        return sites


class _Hub:
    """A block that takes a number and some registers, and goes on to the case with that number."""

    def __init__(self) -> None:
        self.cases: dict[int, Block] = {}
        self._block = Block("hub")
        self._selector = Variable(I32, name="next")
        self._given: dict[Block, dict[Variable, Value]] = {}

    def enter(self, builder: Builder, number: Value, registers: dict[Variable, Value]) -> None:
        self._given[builder.block] = {self._selector: number} | registers
        builder.jump(self._block)

    def finish(self) -> None:
        """A register that an edge does not give is zero, so no old value has to last until here."""
        builder, sources = Builder(self._block), list(self._given)
        phis: dict[Variable, Value] = {}
        for each in dict.fromkeys(chain([self._selector], *self._given.values())):
            values = [given.get(each, Constant(each.type)) for given in self._given.values()]
            phis[each] = builder.add(ins.Phi(each.type, values, [*sources], name=each.name))
        selector = phis.pop(self._selector)
        for register, phi in phis.items():
            builder.assign(register, phi)
        _dispatch(builder, selector, self.cases)


class _Copy:
    """One copy of some shared functions. Sites are numbered from 0 up, functions from -1 down."""

    def __init__(self, merger: _Merger) -> None:
        self._merger = merger
        self._numbers: dict[Function, Constant] = {}
        self._hubs: dict[object, _Hub] = defaultdict(_Hub)
        self._sites: list[CallSite] = []

    def connect(self, sites: list[CallSite]) -> None:
        self._sites += sites
        for number, site in enumerate(self._sites):  # the list grows as functions are added
            self._call(site, number)
        for hub in self._hubs.values():
            hub.finish()

    def _hub(self, function: Function, way: str) -> _Hub:
        """Functions that call each other have one for both ways, which makes them one loop."""
        return self._hubs[self._merger.shared[function].cycle or (function, way)]

    def _call(self, site: CallSite, number: int) -> None:
        callee, *arguments = site.call.operands
        registers, ways = self._merger.registers(site.call), {}
        passed = dict(zip(registers[1:], [integer(I32, number), *arguments], strict=True))
        for function in site.call.candidates:
            if function not in self._numbers:
                self._add(function, *registers)
            ways[function.address] = way = Block("call")
            self._hub(function, "in").enter(Builder(way), self._numbers[function], passed)
            self._hub(function, "out").cases[number] = site.resuming
        del site.leaving.instructions[-2:]
        builder = Builder(site.leaving)
        _dispatch(builder, builder.address_of(callee), ways)

    def _add(self, function: Function, result: Variable, *registers: Variable) -> None:
        merger, shared = self._merger, self._merger.shared[function]
        body, frame = shared.body.clone(), Frame(merger.stack, merger.alignment, shared.framed)
        merger.variables.add(frame.start)
        frame.serve(body)
        _receive_arguments(body, registers)
        sites = list(merger.cut(body).values())
        self._sites += sites
        frame.keep([site for site in sites if set(site.call.candidates) & set(shared.cycle)])
        for block in body.exits():
            site, *value = block.instructions.pop().operands
            frame.leave(builder := Builder(block))
            self._hub(function, "out").enter(builder, site, {result: value[0]} if value else {})
        number = self._numbers[function] = integer(I32, ~len(self._numbers))
        entry = self._hub(function, "in").cases[number.bits] = Block(body.display_name)
        frame.enter(builder := Builder(entry))
        builder.jump(body.entry)


def _receive(builder: Builder, registers: Sequence[Variable]) -> list[Value]:
    """Read registers into values, which last."""
    source = builder.block
    builder.continue_in(Block("received"))
    return [builder.add(ins.Phi(each.type, [each], [source])) for each in registers]


def _receive_arguments(body: Routine, registers: Sequence[Variable]) -> None:
    """The site's number goes back with the result."""
    first, body.entry = body.entry, Block("enter")
    site, *arguments = _receive(builder := Builder(body.entry), registers)
    builder.jump(first)
    for parameter, argument in zip(body.parameters, arguments, strict=True):
        argument.name = parameter.name
    body.substitute(dict(zip(body.parameters, arguments, strict=True)))
    for block in body.exits():
        block.terminator.operands.insert(0, site)


def _dispatch(builder: Builder, selector: Value, cases: dict[int, Block]) -> None:
    """Go to one of `cases`, which is sure to match."""
    *keys, last = cases
    if keys:
        builder.switch(selector, {key: cases[key] for key in keys}, cases[last])
    else:
        builder.jump(cases[last])
