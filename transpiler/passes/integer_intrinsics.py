"""Lowers LLVM's integer intrinsics, at any width, to OpenCL's built-ins and plain operations."""

from collections.abc import Callable
from functools import partial, reduce

from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import Builder, rewrite
from cocl.transpiler.ir.instructions import Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I32, I64, Int, width
from cocl.transpiler.ir.values import Aggregate, Constant, Value, integer


def lower_integer_intrinsics(kernel: Kernel) -> None:
    rewrite(kernel, _lower)


def _lower(builder: Builder, call: Instruction) -> Value | None:
    if not isinstance(call, ins.Call):
        return None
    match call.callee.split("."), call.operands:
        case ["llvm", "smin" | "smax" | "umin" | "umax" as op, _], [a, b]:
            return _extreme(builder, op, a, b)
        case ["llvm", op, _], [value, *_] if op in _UNARY:
            return _UNARY[op](builder, value)
        case ["llvm", "fshl" | "fshr" as op, _], [high, low, amount]:
            return _funnel_shift(builder, op == "fshl", high, low, amount)
        case ["llvm", "scmp" | "ucmp" as op, *_], [a, b]:
            above = builder.resize(builder.compare(f"{op[0]}gt", a, b), call.type)
            return builder.select(builder.compare(f"{op[0]}lt", a, b), -1, above)
        case ["llvm", op, "with", "overflow", _], [a, b]:
            return Aggregate(call.type, list(_checked(builder, op, a, b)))
        case ["llvm", "sadd" | "ssub" | "uadd" | "usub" as op, "sat", _], [a, b]:
            return _saturated(builder, op, a, b)
    return None


def _extreme(builder: Builder, op: str, a: Value, b: Value) -> Value:
    if a.type in (I32, I64):
        return builder.apply(op[1:], a.type, a, b, signed=op[0] == "s")
    return builder.select(builder.compare(op[0] + ("lt" if op[1:] == "min" else "gt"), a, b), a, b)


def _absolute(builder: Builder, value: Value) -> Value:
    negated = builder.binary("sub", integer(value.type, 0), value)
    return builder.select(builder.compare("slt", value, 0), negated, value)


def _words(builder: Builder, value: Value, word: Int) -> list[Value]:
    """The value cut into words, the lowest first."""
    shifts = range(word.bits, width(value.type), word.bits)
    parts = [value, *(builder.binary("lshr", value, shift) for shift in shifts)]
    return [builder.resize(part, word) for part in parts]


def _word_for(value: Value) -> Int:
    return I32 if width(value.type) <= 32 else I64


def _count_ones(builder: Builder, value: Value) -> Value:
    word = _word_for(value)
    counts = [
        builder.apply("popcount", word, w, signed=False) for w in _words(builder, value, word)
    ]
    return builder.resize(reduce(partial(builder.binary, "add"), counts), value.type)


def _count_leading_zeros(builder: Builder, value: Value) -> Value:
    word = _word_for(value)
    lowest, *higher = _words(builder, value, word)
    count = builder.apply("clz", word, lowest, signed=False)
    for part in higher:
        own = builder.apply("clz", word, part, signed=False)
        count = builder.select(
            builder.compare("ne", part, 0), own, builder.binary("add", count, 64)
        )
    if padding := -width(value.type) % word.bits:
        count = builder.binary("sub", count, padding)
    return builder.resize(count, value.type)


def _count_trailing_zeros(builder: Builder, value: Value) -> Value:
    below = builder.binary("and", builder.binary("xor", value, -1), builder.binary("sub", value, 1))
    return _count_ones(builder, below)


def _reverse(function: str, builder: Builder, value: Value) -> Value:
    """Reverse the bits or bytes of each 32-bit word, and the order of the words."""
    words = [builder.apply(function, I32, word) for word in _words(builder, value, I32)]
    whole = Int(32 * len(words))
    result = builder.resize(words[0], whole)
    for word in words[1:]:
        result = builder.binary(
            "or", builder.binary("shl", result, 32), builder.resize(word, whole)
        )
    if padding := whole.bits - width(value.type):
        result = builder.binary("lshr", result, padding)
    return builder.resize(result, value.type)


_UNARY: dict[str, Callable[[Builder, Value], Value]] = {
    "abs": _absolute,
    "ctpop": _count_ones,
    "ctlz": _count_leading_zeros,
    "cttz": _count_trailing_zeros,
    "bswap": partial(_reverse, "cocl_reverse_bytes"),
    "bitreverse": partial(_reverse, "cocl_reverse_bits"),
}


def _funnel_shift(builder: Builder, left: bool, high: Value, low: Value, amount: Value) -> Value:
    bits = width(high.type)
    if isinstance(amount, Constant):
        if amount.bits % bits == 0:
            return high if left else low
        up = amount.bits % bits if left else bits - amount.bits % bits
        parts = builder.binary("shl", high, up), builder.binary("lshr", low, bits - up)
        return builder.binary("or", *parts)
    if high is low and high.type in (I32, I64):
        up_by = amount if left else builder.binary("sub", integer(high.type, 0), amount)
        return builder.apply("rotate", high.type, high, up_by, signed=False)
    # The far half moves in two steps, so that no shift is by the whole width.
    amount = builder.binary("urem", amount, bits)
    rest = builder.binary("sub", integer(high.type, bits - 1), amount)
    if left:
        low = builder.binary("lshr", low, 1)
    else:
        high, amount, rest = builder.binary("shl", high, 1), rest, amount
    return builder.binary(
        "or", builder.binary("shl", high, amount), builder.binary("lshr", low, rest)
    )


def _checked(builder: Builder, op: str, a: Value, b: Value) -> tuple[Value, Value]:
    """The wrapped result of `op`, such as "sadd", and whether it overflowed."""
    signed, operation = op[0] == "s", op[1:]
    result = builder.binary(operation, a, b)
    if operation == "mul":
        return result, _product_overflows(builder, signed, a, b, result)
    if not signed:
        return result, builder.compare("ult", *((result, a) if operation == "add" else (a, b)))
    should_shrink = builder.compare("slt" if operation == "add" else "sgt", b, 0)
    return result, builder.binary("xor", builder.compare("slt", result, a), should_shrink)


def _product_overflows(builder: Builder, signed: bool, a: Value, b: Value, product: Value) -> Value:
    bits = width(a.type)
    if bits <= 64:
        wide = [builder.resize(each, Int(2 * bits), signed) for each in (a, b, product)]
        return builder.compare("ne", builder.binary("mul", wide[0], wide[1]), wide[2])
    wrong = builder.compare("ne", builder.binary("sdiv" if signed else "udiv", product, a), b)
    if signed:  # the one case in which the division overflows too
        lowest = builder.compare("eq", b, 1 << (bits - 1))
        wrong = builder.select(builder.compare("eq", a, -1), lowest, wrong)
    return builder.binary("and", builder.compare("ne", a, 0), wrong)


def _saturated(builder: Builder, op: str, a: Value, b: Value) -> Value:
    result, overflowed = _checked(builder, op, a, b)
    if op[0] == "u":
        return builder.select(overflowed, -1 if op == "uadd" else 0, result)
    lowest = 1 << (width(a.type) - 1)
    limit = builder.select(builder.compare("slt", a, 0), lowest, integer(a.type, lowest - 1))
    return builder.select(overflowed, limit, result)
