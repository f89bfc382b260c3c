"""Turns 128-bit arithmetic into calls of the prelude, which holds such a number in a `ulong2`."""

from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import Builder, rewrite
from cocl.transpiler.ir.instructions import Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I32, I64, I128, Int
from cocl.transpiler.ir.values import Value, integer

_PREDICATES_ON_ORDER = {"eq": "eq", "ne": "ne"} | {
    f"{sign}{relation}": f"s{relation}" for sign in "su" for relation in ("lt", "le", "gt", "ge")
}


def lower_wide_integers(kernel: Kernel) -> None:
    rewrite(kernel, _lower)


def _is_wide(value: Value) -> bool:
    return isinstance(value.type, Int) and value.type.bits > 64


def _lower(builder: Builder, instruction: Instruction) -> Value | None:
    match instruction:
        case ins.Binary(type=Int(bits=128)):
            return builder.apply(f"cocl_wide_{instruction.op}", I128, *instruction.operands)
        case ins.Compare(operands=[a, b]) if _is_wide(a):
            return _compare(builder, instruction.predicate, a, b)
        case ins.Cast(operands=[value]) if _is_wide(value) != _is_wide(instruction):
            return _cast(builder, instruction, value)
        case ins.Switch(operands=[selector]) if _is_wide(selector):
            number: Value = integer(I32, -1)
            for index, case in enumerate(instruction.cases):
                equal = _compare(builder, "eq", selector, integer(selector.type, case))
                number = builder.select(equal, index, number)
            instruction.operands, instruction.cases = [number], list(range(len(instruction.cases)))
    return None


def _compare(builder: Builder, predicate: str, a: Value, b: Value) -> Value:
    order = builder.apply(f"cocl_wide_{'s' if predicate[0] == 's' else 'u'}cmp", I32, a, b)
    return builder.compare(_PREDICATES_ON_ORDER[predicate], order, 0)


def _cast(builder: Builder, cast: ins.Cast, value: Value) -> Value:
    match cast.op:
        case "zext" | "sext":
            low = builder.resize(value, I64, signed=cast.op == "sext")
            return builder.apply(f"cocl_wide_{cast.op}", cast.type, low)
        case "trunc":
            return builder.resize(builder.apply("cocl_wide_low", I64, value), cast.type)
    real = value.type if _is_wide(cast) else cast.type
    return builder.apply(f"cocl_wide_{cast.op}_{real}", cast.type, value)
