"""Marks each `a[i]` where `a` is a parameter and `i` is unsigned, for `cocl_unsigned`.

Such an index may wrap round between neighbouring threads, so Intel's CPU compiler gathers and
scatters the elements. It does not if the runtime says that no array is that long.
"""

from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I32
from cocl.transpiler.ir.values import Constant, Parameter, Value

_LARGEST_ELEMENT = 256


def mark_unsigned_indices(kernel: Kernel) -> None:
    users = kernel.users()

    def is_only_accessed(pointer: Value) -> bool:
        """A pointer that leaves its array, and is moved back into it, needs its true index."""
        return all(map(accesses, users[pointer]))

    def accesses(user: Value) -> bool:
        match user:
            case ins.Offset(operands=[_, Constant(signed=step)]):
                return abs(step * user.stride) < _LARGEST_ELEMENT and is_only_accessed(user)
        return isinstance(user, ins.Load | ins.Store)

    for offset in kernel.find(ins.Offset):
        match offset.operands:
            case [Parameter(), ins.Cast(op="zext", operands=[index])] if index.type == I32:
                offset.unsigned = offset.stride > 0 and is_only_accessed(offset)
