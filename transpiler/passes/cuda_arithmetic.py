"""Gives the operations that C leaves undefined the results that they have on an NVIDIA GPU.

A float converts to the nearest integer in range; a shift by the width or more shifts everything
out, where OpenCL would wrap the amount; a division by zero does not kill the process.
"""

from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import Builder, rewrite
from cocl.transpiler.ir.instructions import Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import width
from cocl.transpiler.ir.values import Constant, Value


def define_arithmetic(kernel: Kernel) -> None:
    rewrite(kernel, _define)


def _define(builder: Builder, instruction: Instruction) -> Value | None:
    type = instruction.type
    match instruction:
        case ins.Cast(op="fptosi" | "fptoui" as op, operands=[real]):
            sign = "i" if op == "fptosi" else "u"
            return builder.apply(f"cocl_{real.type}_to_{sign}{width(type)}", type, real)
        case ins.Binary(op="shl" | "lshr" | "ashr", operands=[_, amount]):
            if _upper_bound(amount) < width(type):
                return None
        case ins.Binary(op="udiv" | "urem" | "sdiv" | "srem", operands=[_, divisor]):
            if isinstance(divisor, Constant) and divisor.signed not in (0, -1):
                return None
        case _:
            return None
    return builder.apply(f"cocl_{instruction.op}{width(type)}", type, *instruction.operands)


def _upper_bound(value: Value) -> int:
    match value:
        case Constant(bits=bound) | ins.Binary(op="and", operands=[_, Constant(bits=bound)]):
            return bound
        case ins.Binary(op="urem", operands=[_, Constant(bits=modulus)]) if modulus:
            return modulus - 1
        case ins.Cast(op="zext" | "trunc", operands=[source]):
            return _upper_bound(source)
    return (1 << width(value.type)) - 1
