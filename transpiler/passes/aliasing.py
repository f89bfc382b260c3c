"""Notes what the printer must know to make a pointer parameter `restrict`."""

from cocl.transpiler.analysis.points_to import PointsTo
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.instructions import Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.passes.cuda_calls import is_fence


def note_aliasing(kernel: Kernel, points_to: PointsTo) -> None:
    kernel.is_closed = points_to.is_closed()
    kernel.communicates = any(map(_communicates, kernel.instructions()))


def _communicates(instruction: Instruction) -> bool:
    is_volatile = isinstance(instruction, ins.Access) and instruction.volatile
    return is_volatile or isinstance(instruction, ins.Sync | ins.Atomic) or is_fence(instruction)
