"""Keeps loads ahead of a division or square root that waits for another load.

NVIDIA's compiler moves each load down to its first use. Its assembler would move it back up, but
not across the branches that these operations expand to, so the thread waits for memory twice.
"""

from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import inserting
from cocl.transpiler.ir.instructions import Block, Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import F32, F64, I32, I64, Space, space_of
from cocl.transpiler.ir.values import Value

_MOST_LOADS = 8  # each takes a register meanwhile


def keep_loads_early(kernel: Kernel) -> None:
    for block in kernel.blocks():
        _keep_early(block)


def _keep_early(block: Block) -> None:
    unused: dict[Value, None] = {}
    loaded: set[Value] = set()  # and what follows from it
    for position, each in enumerate(block.instructions):
        for operand in each.operands:
            unused.pop(operand, None)
        if _is_global_load(each):
            unused[each] = None
        elif loaded.isdisjoint(each.operands):
            continue
        elif _branches(each):
            index = next(i for i, operand in enumerate(each.operands) if operand in loaded)
            with inserting(block, position) as builder:
                for load in list(unused)[:_MOST_LOADS]:
                    word = I32 if load.type.size == 4 else I64
                    bits = load if load.type == word else builder.cast("bitcast", load, word)
                    name = f"cocl_{each.type}_after_{word}"
                    each.operands[index] = builder.apply(
                        name, each.type, each.operands[index], bits
                    )
            return
        loaded.add(each)


def _is_global_load(instruction: Instruction) -> bool:
    return (
        isinstance(instruction, ins.Load)
        and space_of(instruction.pointer.type) is Space.GLOBAL
        and instruction.type in (F32, F64, I32, I64)
    )


def _branches(instruction: Instruction) -> bool:
    match instruction:
        case ins.Binary(op="fdiv") | ins.Call(callee="sqrt"):
            return True
    return False
