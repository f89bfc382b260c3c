"""Gives each thread its own copy of a struct parameter where the driver's will not do.

PoCL gives all work-items of a group the same one, and misplaces one that is aligned to more than
8 bytes. And a parameter whose address matters has to move into the arena.
"""

from cocl.transpiler.analysis.points_to import PointsTo
from cocl.transpiler.ir.builder import inserting
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.values import Allocation, StructParameter, Value
from cocl.transpiler.passes.arena import addressed_objects
from cocl.transpiler.passes.block_copies import Copy


def copy_struct_parameters(kernel: Kernel) -> None:
    parameters = kernel.operands(StructParameter)
    if not parameters:
        return
    points_to = PointsTo(kernel)
    needy = points_to.written | addressed_objects(kernel, points_to)
    copies = {
        each: Allocation(each.type, each.size, each.alignment, name=each.name)
        for each in parameters
        if each in needy or each.alignment > each.word
    }
    kernel.substitute(dict[Value, Value](copies.items()))
    with inserting(kernel.entry, 0) as builder:
        for parameter, copy in copies.items():
            Copy(builder, copy, parameter, (copy.alignment, parameter.word)).straight(copy.size)
