"""Sends printf, assert and faults to the message buffer: OpenCL has only a printf unlike CUDA's.

A `Return` already follows a failed assertion and a fault.
"""

from functools import partial

from cocl.runtime.module_format import Fault, Role
from cocl.transpiler.ir.builder import Builder, rewrite
from cocl.transpiler.ir.instructions import Call, Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I32, VOID, Type
from cocl.transpiler.ir.values import Value, integer


def lower_messages(kernel: Kernel) -> None:
    rewrite(kernel, partial(_lower, kernel))


def _lower(kernel: Kernel, builder: Builder, call: Instruction) -> Value | None:
    def send(function: str, type: Type, *arguments: Value) -> Value:
        buffer = map(kernel.argument, (Role.HEAP, Role.ORIGIN, Role.MESSAGES))
        return builder.call(function, type, *buffer, *arguments)

    match call:
        case Call(callee="vprintf", operands=[format, arguments]):
            return send("cocl_printf", I32, kernel.arena, builder.address_of(format), arguments)
        case Call(callee="cocl.assert_fail", operands=[expression, file, line, function]):
            texts = map(builder.address_of, (expression, file, function))
            place = (builder.index(v, axis) for v in ("blockIdx", "threadIdx") for axis in range(3))
            return send("cocl_assert_fail", VOID, kernel.arena, *texts, line, *place)
        case Call(callee="llvm.trap"):
            return send("cocl_fault", VOID, integer(I32, Fault.TRAP))
        case Call(callee="cocl.fault", operands=[fault]):
            return send("cocl_fault", VOID, fault)
    return None
