"""Writes `(&tile[x])[32]` as `tile[x + 32]`, and `(&tile[y * 32])[x]` as `tile[y * 32 + x]`.

Intel's CPU compiler gathers and scatters the former, and moves the latter as vectors. An array in
shared memory is small, so the sum cannot overflow.
"""

from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import Builder, rewrite
from cocl.transpiler.ir.instructions import Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I32, Space, space_of
from cocl.transpiler.ir.values import Constant, Value

_SMALL = 2**20


def join_shared_indices(kernel: Kernel) -> None:
    rewrite(kernel, _join)


def _join(builder: Builder, outer: Instruction) -> Value | None:
    match outer:
        case ins.Offset(operands=[ins.Offset(operands=[base, index]) as inner, step]):
            is_small = space_of(outer.type) is Space.SHARED and 0 < inner.stride < _SMALL
            if not is_small or index.type != I32:
                return None
            if isinstance(step, Constant):
                count, rest = divmod(step.signed * outer.stride, inner.stride)
                if not rest and abs(count) < _SMALL:
                    total = builder.binary("add", index, count, "nsw")
                    return builder.add(ins.Offset(outer.type, [base, total], inner.stride))
            elif step.type == I32 and outer.stride and inner.stride % outer.stride == 0:
                row = builder.binary("mul", index, inner.stride // outer.stride, "nsw")
                total = builder.binary("add", row, step, "nsw")
                return builder.add(ins.Offset(outer.type, [base, total], outer.stride))
    return None
