"""Gives `__shared__`, `__device__` and `__constant__` variables their storage.

OpenCL 1.2 has no writable variables at program scope. They live in the module's data segment,
which the runtime allocates. A pointer to a function is only a number.
"""

from cocl.runtime.module_format import Role
from cocl.transpiler.ir.builder import Builder, inserting
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I64, POINTER, Pointer, Space
from cocl.transpiler.ir.values import Allocation, Function, Global, Value, integer
from cocl.transpiler.symbols import source_name


def place_variables(kernel: Kernel) -> None:
    for user in kernel.instructions():
        for operand in user.operands:
            if isinstance(operand, Global) and _is_undefined(operand):
                raise user.error(
                    f"the device variable '{source_name(operand.name)}' is not defined; if another "
                    "file defines it, both must be compiled with -rdc=true and linked"
                )
    with inserting(kernel.entry, 0) as builder:
        addresses = {each: _address(builder, kernel, each) for each in kernel.operands(Global)}
        functions = {
            each: builder.cast("inttoptr", integer(I64, each.address), POINTER)
            for each in kernel.operands(Function)
        }
    kernel.substitute(dict([*addresses.items(), *functions.items()]))


def _is_undefined(variable: Global) -> bool:
    return variable.initializer is None and variable.space is not Space.SHARED


def _address(builder: Builder, kernel: Kernel, variable: Global) -> Value:
    name = source_name(variable.name)
    if variable.space is Space.SHARED:
        if variable.initializer is None:
            return kernel.argument(Role.SHARED)
        return Allocation(Pointer(Space.SHARED), variable.size, variable.alignment, name=name)
    offset = kernel.layout.offsets[variable]
    if variable.space is Space.CONSTANT:
        constants = kernel.argument(Role.CONSTANTS)
        address = builder.offset(constants, offset)
        if address is constants:
            return constants
    else:
        number = builder.binary("add", kernel.argument(Role.DATA), offset)
        address = builder.global_pointer(number)
    address.name = name
    return address
