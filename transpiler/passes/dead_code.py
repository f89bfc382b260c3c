"""Removes instructions whose results nothing needs."""

from cocl.transpiler.ir.graph import reachable
from cocl.transpiler.ir.instructions import Instruction
from cocl.transpiler.ir.kernel import Kernel


def remove_dead_code(kernel: Kernel) -> None:
    blocks = kernel.blocks()
    needed = reachable(
        (each for block in blocks for each in block if each.has_effect),
        lambda user: [each for each in user.operands if isinstance(each, Instruction)],
    )
    for block in blocks:
        block.instructions = [each for each in block if each in needed]
