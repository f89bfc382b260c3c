"""Prepares a kernel that synchronises across its grid.

All of its blocks must run at once, but a CPU driver may hand several work-groups to one thread. So
the runtime launches spare groups, and each group takes its block index when it starts.
"""

from cocl.runtime.module_format import Role
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import Builder, rewrite
from cocl.transpiler.ir.instructions import Block, Instruction, Wait
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I32, VOID, Pointer, Space
from cocl.transpiler.ir.values import TRUE, Allocation, Value

_WAIT, _IS_COOPERATIVE = "cocl.grid_wait", "cocl.grid_is_cooperative"


def prepare_grid_sync(kernel: Kernel) -> None:
    calls = {call.callee: call for call in kernel.find(ins.Call)}
    if _WAIT not in calls:
        if _IS_COOPERATIVE in calls:
            raise calls[_IS_COOPERATIVE].unsupported("grid.is_valid() without a grid.sync()")
        return
    start = Block("entry")
    prologue = Builder(start)
    control = prologue.global_pointer(kernel.argument(Role.GRID))
    sizes = [prologue.load(I32, prologue.offset(control, 4 * axis), 4) for axis in range(3)]
    rest = _take_ticket(prologue, control)
    indices = []
    for size in sizes:
        indices.append(prologue.binary("urem", rest, size))
        rest = prologue.binary("udiv", rest, size)
    spare = Block("spare")
    Builder(spare).ret()
    prologue.branch(prologue.compare("eq", rest, 0), kernel.entry, spare)

    def replace(builder: Builder, instruction: Instruction) -> Value | None:
        match instruction:
            case ins.Index(variable="blockIdx" | "gridDim" as variable):
                return (indices if variable == "blockIdx" else sizes)[instruction.dimension]
            case ins.Call() if instruction.callee == _WAIT:
                return builder.call("cocl_grid_wait", VOID, control)
            case ins.Call() if instruction.callee == _IS_COOPERATIVE:
                return TRUE  # the runtime refuses any other launch of this kernel
        return None

    kernel.entry = start
    rewrite(kernel, replace)


def _take_ticket(builder: Builder, control: Value) -> Value:
    ticket = Allocation(Pointer(Space.SHARED), 4, 4, name="ticket")
    x, y, z = (builder.index("threadIdx", axis) for axis in range(3))
    with builder.when(
        builder.compare("eq", builder.binary("or", builder.binary("or", x, y), z), 0)
    ):
        builder.store(ticket, builder.call("cocl_grid_ticket", I32, control), 4)
    builder.add(ins.Sync(VOID, [], Wait.BARRIER))
    return builder.load(I32, ticket, 4)
