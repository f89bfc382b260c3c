"""Replaces a call by a choice between copies of the functions that it may reach."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from cocl.runtime.module_format import Fault
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import REMOVED, Builder, forget_unreachable, rewrite
from cocl.transpiler.ir.instructions import Block, Instruction, Invoke
from cocl.transpiler.ir.kernel import Routine
from cocl.transpiler.ir.types import I32, VOID
from cocl.transpiler.ir.values import Function, Value, integer

Results = dict[Block, list[Value]]  # the blocks in which a call has ended, with its result if any


def inline(caller: Routine, bodies: Mapping[Function, Routine]) -> None:
    """Afterwards each call that is left is sure to reach one of its candidates."""
    rewrite(caller, partial(_expand, bodies))
    forget_unreachable(caller)


def fail(builder: Builder, fault: Fault) -> None:
    """End the block, and the thread."""
    builder.call("cocl.fault", VOID, integer(I32, fault))
    builder.ret()


def _expand(
    bodies: Mapping[Function, Routine], builder: Builder, call: Instruction
) -> Value | None:
    if not isinstance(call, Invoke):
        return None
    callee = call.operands[0]
    results: Results = {}
    remaining = tuple(each for each in call.candidates if each not in bodies)
    entries = dict.fromkeys(remaining, Block("call"))
    if remaining:
        rest = Builder(entries[remaining[0]]).add(replace(call, candidates=remaining))
        results[entries[remaining[0]]] = [rest]
    for function in filter(bodies.__contains__, call.candidates):
        entries[function] = _copy(bodies[function], call, results)
    if isinstance(callee, Function) and callee in entries:
        builder.jump(entries[callee])
    else:
        fail(Builder(stray := Block("bad_call")), Fault.BAD_CALL)
        cases = {function.address: entry for function, entry in entries.items()}
        builder.switch(builder.address_of(callee), cases, stray)
    builder.block = Block("returned")
    for block in results:
        Builder(block).jump(builder.block)
    if call.type == VOID:
        return REMOVED
    return builder.add(ins.Phi(call.type, [each for (each,) in results.values()], list(results)))


def _copy(function: Routine, call: Invoke, results: Results) -> Block:
    """Copies share the function's private memory, as a thread is in one of them at a time."""
    copy = function.clone()
    copy.entry.name = function.display_name
    copy.substitute(dict(zip(copy.parameters, call.operands[1:], strict=True)))
    for each in copy.instructions():
        each.locate = call.locate if each.locate is ins.nowhere else each.locate
    for block in copy.exits():
        results[block] = block.instructions.pop().operands
    return copy.entry
