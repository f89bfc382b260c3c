"""Makes casts between pointers and integers 64 bits wide, and marks those that let nothing escape.

A pointer that is only subtracted from another, compared, or tested for alignment cannot come back
as a pointer. As LLVM's `ptrtoaddr`, it does not make every loaded pointer ambiguous.
"""

from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import Builder, rewrite
from cocl.transpiler.ir.instructions import Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I64, width
from cocl.transpiler.ir.values import Constant, Value

_TO_INTEGER = ("ptrtoint", "ptrtoaddr")


def normalize_pointer_casts(kernel: Kernel) -> None:
    users = kernel.users()
    for cast in kernel.find(ins.Cast):
        if cast.op == "ptrtoint" and all(map(_forgets_address, users[cast])):
            cast.op = "ptrtoaddr"
    rewrite(kernel, _widen)


def _forgets_address(user: Instruction) -> bool:
    match user:
        case ins.Binary(op="sub", operands=[ins.Cast(op=left), ins.Cast(op=right)]):
            return left in _TO_INTEGER and right in _TO_INTEGER
        case ins.Binary(op="and", operands=[_, Constant(bits=mask)]):
            return mask < 2**32
        case ins.Cast(op="trunc"):
            return width(user.type) <= 32
    return isinstance(user, ins.Compare)


def _widen(builder: Builder, cast: Instruction) -> Value | None:
    match cast:
        case ins.Cast(op=op, operands=[pointer]) if op in _TO_INTEGER and cast.type != I64:
            return builder.resize(builder.cast(op, pointer, I64), cast.type)
        case ins.Cast(op="inttoptr", operands=[number]) if number.type != I64:
            return builder.cast("inttoptr", builder.resize(number, I64), cast.type)
    return None
