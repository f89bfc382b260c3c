"""Between PTX's addresses, which are numbers, and the IR's pointers.

An address in the shared state space has 32 bits, and a CPU's pointer has more. So the address is
the pointer's low half, and the way back is through the kernel's array that it falls into.
Addresses in all other spaces are generic ones.
"""

from functools import partial

from cocl.runtime.module_format import Role
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import Builder, rewrite
from cocl.transpiler.ir.instructions import Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I32, I64, POINTER, Pointer, Space
from cocl.transpiler.ir.values import Global, Value, integer
from cocl.transpiler.ptx.operation import Operation
from cocl.transpiler.ptx.syntax import Address
from cocl.transpiler.ptx.terms import Term
from cocl.transpiler.ptx.types import U32, U64

_SHARED = Pointer(Space.SHARED)


def take_space(op: Operation) -> str:
    """The state space that the instruction names, or nothing for the generic one."""
    return op.option("global", "shared", "shared::cta", "local", "const").removesuffix("::cta")


def take_pointer(op: Operation, space: str) -> Value:
    address = op.operand()
    if not isinstance(address, Address):
        raise op.error("needs an address in brackets")
    if space == "shared":
        return pointer_to(op.read(address.base, U32) + address.offset, space)
    return op.builder.offset(pointer_to(op.read(address.base, U64), space), address.offset)


def take_shared_address(op: Operation) -> Term:
    """For an instruction whose operand, even if it is generic, leads to shared memory."""
    return address_of(op.builder, take_pointer(op, take_space(op)), "shared")


def pointer_to(address: Term, space: str = "") -> Value:
    if space == "shared":
        return address.to(32).call("cocl_from_window", type=_SHARED).value
    return address.builder.cast("inttoptr", address.value, POINTER)


def address_of(builder: Builder, pointer: Value, space: str = "") -> Term:
    if space == "shared":
        if isinstance(pointer, ins.Call) and pointer.callee == "cocl_from_window":
            return Term(builder, pointer.operands[0])
        generic = Term(builder, builder.address_of(pointer))
        return generic.call("cocl_to_window", type=I32)
    return Term(builder, builder.cast("ptrtoint", pointer, I64))


def resolve_addresses(kernel: Kernel) -> None:
    """Finish the conversions, now that the values of all registers are known."""
    shared = (each for each in kernel.operands(Global) if each.space is Space.SHARED)
    # The dynamic array has no size, and takes what falls into no other.
    arrays = sorted(shared, key=lambda each: each.initializer is not None)
    rewrite(kernel, partial(_resolve, kernel, arrays))


def _resolve(
    kernel: Kernel, arrays: list[Global], builder: Builder, instruction: Instruction
) -> Value | None:
    match instruction:
        case ins.Cast(op="inttoptr", operands=[ins.Cast(op="ptrtoint", type=type) as number]):
            return number.operands[0] if type == I64 else None
        case ins.Call(callee="cocl_from_window", operands=[address]):
            first = arrays[0] if arrays else kernel.argument(Role.SHARED)
            pointer = builder.apply("cocl_from_window", _SHARED, address, first)
            for array in arrays[1:]:
                size = integer(I32, array.size)
                pointer = builder.apply("cocl_window_or", _SHARED, address, array, size, pointer)
            return pointer
    return None
