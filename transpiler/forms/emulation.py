"""What the uniform and resumable forms share: they cut a kernel at each `Sync`, and rejoin it."""

from dataclasses import dataclass

from cocl.transpiler.analysis.flow import Flow
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import Builder
from cocl.transpiler.ir.instructions import Block, Instruction, Sync, Wait
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I32, I64, VOID
from cocl.transpiler.ir.values import Symbol, Value, Variable, integer


def isolate_syncs(kernel: Kernel) -> dict[Block, Sync]:
    """Give each `Sync` a block of its own, between two ordinary blocks, and return those sites.

    The block after a site copies the result. So threads that skip a site keep their last result.
    """
    sites: dict[Block, Sync] = {}
    copies: dict[Value, Instruction] = {}
    for block in kernel.blocks():
        builder = Builder(block)
        instructions, block.instructions = block.instructions, []
        for each in instructions:
            if not isinstance(each, Sync):
                builder.add(each)
                continue
            builder.continue_in(Block(each.wait.value))
            sites[builder.block] = builder.add(each)
            builder.continue_in(Block(f"after_{each.wait.value}"))
            if each.type != VOID:
                copies[each] = builder.add(ins.Cast(each.type, [], "bitcast", name=each.name))
        for successor in builder.block.successors:
            successor.rename_source(block, builder.block)
    kernel.substitute(copies)
    for sync, copy in copies.items():
        copy.operands = [sync]
    return sites


def keep_in_variables(kernel: Kernel) -> None:
    """Mend SSA form after control flow has changed, but not the path that any one thread takes."""
    flow = Flow(kernel)
    variables: dict[Value, Variable] = {}
    for block in flow.order:
        for user in block:
            for index, value in enumerate(user.operands):
                place = user.sources[index] if isinstance(user, ins.Phi) else block
                if isinstance(value, Instruction) and not flow.dominates(flow.home[value], place):
                    fresh = Variable(value.type, name=value.name)
                    user.operands[index] = variables.setdefault(value, fresh)
    for block in flow.order:
        phis = block.phis
        groups: list[list[Instruction]] = [
            [*phis],
            *([each] for each in block.instructions[len(phis) :]),
        ]
        block.instructions = []
        for group in groups:
            block.instructions += group
            for value in filter(variables.__contains__, group):
                Builder(block).assign(variables[value], value)


@dataclass
class Request:
    """A `Sync` in the terms of the prelude's warps.cl."""

    operation: Value
    mask: Value
    value: Value  # 64 bits
    source: Value  # the lane that a shuffle reads


def request_for(builder: Builder, sync: Sync) -> Request:
    operands = sync.operands if sync.wait.has_mask else [integer(I32, -1), *sync.operands]
    mask, value = [*operands, integer(I32, 1)][:2]
    source: Value = integer(I32, 0)
    if sync.wait is Wait.SHUFFLE:
        source = builder.call(f"cocl_source_{sync.mode}", I32, *operands[2:])
    name = sync.mode if sync.wait is Wait.REDUCE else sync.wait.value
    operation = Symbol(I32, name=f"COCL_{name.upper()}")
    return Request(operation, mask, builder.resize(value, I64), source)
