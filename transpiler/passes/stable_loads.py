"""Marks the loads that give one value to all threads of a block that read one address together.

A race on shared memory is a bug in any CUDA program. One on global memory often is not: threads
may poll a flag that another block sets, and some then see it while others do not.
"""

from cocl.transpiler.analysis.points_to import PointsTo
from cocl.transpiler.ir.instructions import Load
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import Space, space_of
from cocl.transpiler.ir.values import StructParameter, Value


def mark_stable_loads(kernel: Kernel, points_to: PointsTo) -> None:
    def is_stable(root: Value) -> bool:
        space = space_of(root.type)
        if space is Space.PRIVATE and not isinstance(root, StructParameter):
            return False
        return space is Space.SHARED or root not in points_to.written

    for load in kernel.find(Load):
        load.stable = not load.volatile and all(map(is_stable, points_to.objects(load.pointer)))
