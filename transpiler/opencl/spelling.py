"""How types and constants are spelt in OpenCL C."""

import math
import struct

from cocl.transpiler.ir.types import BOOL, F32, Float, Int, Pointer, Space, Type
from cocl.transpiler.ir.values import Constant

QUALIFIERS = {
    Space.GLOBAL: "__global ",
    Space.SHARED: "__local ",
    Space.CONSTANT: "__constant ",
    Space.PRIVATE: "__private ",
}
_INTEGERS = {1: "char", 2: "short", 4: "int", 8: "long"}


def scalar_name(type: Type, signed: bool = False) -> str:
    """An integer of an odd width gets the next larger type."""
    if isinstance(type, Float):
        return "float" if type == F32 else "double"
    if type == BOOL:
        return "bool"
    if type.size == 16:
        return "ulong2"
    return ("" if signed else "u") + _INTEGERS[type.size]


def may_be_signed(type: Type) -> bool:
    """Other integers are always held unsigned."""
    return isinstance(type, Int) and type.size in (4, 8)


class Typedefs:
    """The types through which memory is accessed. Any of them may alias any other, as in CUDA."""

    def __init__(self) -> None:
        self._definitions: dict[str, str] = {}

    def element(self, type: Type, alignment: int | None = None) -> str:
        signed = may_be_signed(type)
        name = f"{'f' if isinstance(type, Float) else 'i' if signed else 'u'}{8 * type.size}"
        attributes = "may_alias"
        if alignment not in (None, type.size):
            name += f"_align{alignment}"
            attributes += f", aligned({alignment})"
        base = scalar_name(type, signed)
        self._definitions[name] = f"typedef {base} __attribute__(({attributes})) {name};"
        return name

    def pointer(self, type: Pointer, alignment: int | None = None) -> str:
        return f"{QUALIFIERS[type.space]}{self.element(type.element, alignment)} *"

    def __str__(self) -> str:
        return "\n".join(sorted(self._definitions.values()))


def literal(constant: Constant, signed: bool) -> str:
    """A constant of the type that `scalar_name` gives, or one that C promotes in the same way."""
    type = constant.type
    if isinstance(type, Float):
        return _real_literal(constant)
    if type == BOOL:
        return "true" if constant.bits else "false"
    if type.size == 16:
        return f"(ulong2)({constant.bits % 2**64:#x}UL, {constant.bits >> 64:#x}UL)"
    suffix = "L" if type.size == 8 else ""
    if not signed:
        digits = f"{constant.bits:#x}" if constant.bits >= 2**20 else str(constant.bits)
        return digits + ("u" if may_be_signed(type) else "") + suffix
    sign = 1 << (8 * type.size - 1)
    value = (constant.bits ^ sign) - sign
    return f"({value + 1}{suffix} - 1)" if value == -sign else f"{value}{suffix}"


def _real_literal(constant: Constant) -> str:
    value = constant.real
    if not math.isfinite(value):
        suffix = "u" if constant.type == F32 else "uL"
        return f"as_{scalar_name(constant.type)}({constant.bits:#x}{suffix})"
    if constant.type != F32:
        return repr(value)
    exact = struct.pack("<f", value)
    candidates = (float(f"{value:.{digits}g}") for digits in range(1, 9))
    shortest = (
        each for each in candidates if abs(each) < 3.4e38 and struct.pack("<f", each) == exact
    )
    return f"{next(shortest, value)!r}f"
