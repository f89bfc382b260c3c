"""Parses types, constants and attributes: what variables and instructions have in common."""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from cocl.transpiler import limits
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir import types
from cocl.transpiler.ir.types import I64, POINTER, Array, Float, Int, Struct, Type
from cocl.transpiler.ir.values import Aggregate, Bytes, Constant, Value, integer
from cocl.transpiler.reader.tokens import Tokens, Unsupported, unescape

INTEGER_OPS = frozenset(
    ["add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"]
)
BINARY_OPS = INTEGER_OPS | {"fadd", "fsub", "fmul", "fdiv", "frem"}
CAST_OPS = frozenset({
    "trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp",
    "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast",
})  # fmt: skip
FLAGS = frozenset({
    "nsw", "nuw", "nusw", "exact", "disjoint", "nneg", "samesign", "inbounds",
    "contract", "fast", "nnan", "ninf", "nsz", "arcp", "afn", "reassoc",
})  # fmt: skip

_SCALARS: dict[str, Type] = {"void": types.VOID, "float": types.F32, "double": types.F64}
_UNSUPPORTED_TYPES = {
    "half": "the type _Float16",
    "bfloat": "the type __bf16",
    "fp128": "the type __float128",
}
_ZEROS = frozenset({"null", "undef", "poison", "zeroinitializer", "false"})
_NOT_ATTRIBUTES = {*_SCALARS, *_UNSUPPORTED_TYPES, *_ZEROS, *BINARY_OPS, *CAST_OPS}
_NOT_ATTRIBUTES |= {"ptr", "true", "getelementptr", "asm", "blockaddress", "splat", "metadata"}
_INTEGER_TYPE = re.compile(r"i[1-9]\d{0,7}")
_WORD = re.compile(r"[a-z_][a-z_0-9]*")


@dataclass
class Scope:
    """The module's names."""

    type_definitions: dict[str, str] = field(default_factory=dict)
    types: dict[str, Type] = field(default_factory=dict)
    symbols: dict[str, Value] = field(default_factory=dict)
    nesting: int = 0  # the types and constants that are being read

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self.nesting >= limits.NESTING:
            raise Unsupported(f"a type or constant that nests more than {limits.NESTING} levels")
        self.nesting += 1
        try:
            yield
        finally:
            self.nesting -= 1


@dataclass
class Attributes:
    words: set[str] = field(default_factory=set)
    alignment: int = 1
    by_value: Type | None = None

    def passed(self, type: Type) -> Type:
        """The type that a parameter of this `type` has in the source."""
        return types.generic(type) if self.by_value is None else self.by_value


class OperandParser(Tokens):
    """Constant expressions become instructions that are in no block."""

    def __init__(self, text: str, scope: Scope) -> None:
        super().__init__(text)
        self.scope = scope

    def type(self) -> Type:
        token = self.take()
        if token in _SCALARS:
            return _SCALARS[token]
        if token == "ptr":
            self.address_space()
            return POINTER
        if _INTEGER_TYPE.fullmatch(token):
            if int(token[1:]) > 128:
                raise Unsupported(f"an integer of {token[1:]} bits")
            return Int(int(token[1:]))
        if token in self.scope.type_definitions:
            return self._named_type(token)
        with self.scope.nested():
            return self._compound_type(token)

    def _named_type(self, name: str) -> Type:
        if name not in self.scope.types:
            definition = OperandParser(self.scope.type_definitions[name], self.scope)
            self.scope.types[name] = (
                Struct(()) if definition.accept("opaque") else definition.type()
            )
        return self.scope.types[name]

    def _compound_type(self, token: str) -> Type:
        if token == "{":
            return Struct(tuple(self.listed(self.type, "}")))
        if token == "[":
            count = self.integer()
            self.expect("x")
            array = Array(self.type(), count)
            self.expect("]")
            return array
        if token == "<" and self.accept("{"):
            packed = Struct(tuple(self.listed(self.type, "}")), packed=True)
            self.expect(">")
            return packed
        if token == "<":
            raise Unsupported("a GNU vector type")
        raise Unsupported(_UNSUPPORTED_TYPES.get(token, f"the LLVM type '{token}'"))

    def address_space(self) -> int:
        if not self.accept("addrspace"):
            return 0
        self.expect("(")
        number = self.integer()
        self.expect(")")
        return number

    def attributes(self) -> Attributes:
        """The keywords that stand before a type or a value."""
        found = Attributes()
        while self._at_attribute():
            word = self.take()
            found.words.add(word)
            if word == "align":
                found.alignment = self.integer()
            elif word == "byval":
                self.expect("(")
                found.by_value = self.type()
                self.expect(")")
            elif self.peek() == "(":
                self.skip()
        return found

    def _at_attribute(self) -> bool:
        token = self.peek()
        if token.startswith('"'):
            return True
        is_word = bool(_WORD.fullmatch(token)) and not _INTEGER_TYPE.fullmatch(token)
        return is_word and token not in _NOT_ATTRIBUTES

    def typed_value(self) -> Value:
        return self.value(self.type())

    def value(self, type: Type) -> Value:
        token = self.take()
        if token[0] == "%":
            return self.local(token, type)
        if token in self.scope.symbols:
            return self.scope.symbols[token]
        if token in _ZEROS:
            return Constant(type)
        if token == "getelementptr" or token in CAST_OPS or token in INTEGER_OPS:
            with self.scope.nested():
                return self._expression(token)
        if token == "blockaddress":
            raise Unsupported("the address of a label")
        return self._literal(token, type)

    def local(self, name: str, type: Type) -> Value:
        raise self.error("a constant")

    def _literal(self, token: str, type: Type) -> Value:
        try:
            if isinstance(type, Int):
                return integer(type, 1 if token == "true" else int(token))
            if isinstance(type, Float):
                return Constant(type, _float_bits(token, type))
        except (ValueError, OverflowError):
            raise self.error("a number") from None
        if token.startswith('c"'):
            return Bytes(type, unescape(token))
        if token == "<":
            packed = self.value(type)
            self.expect(">")
            return packed
        if token not in ("[", "{"):
            raise self.error("a value")
        with self.scope.nested():
            return Aggregate(type, self.listed(self.typed_value, "]" if token == "[" else "}"))

    def _expression(self, opcode: str) -> Value:
        flags = self.take_all(FLAGS)
        if self.accept("inrange"):
            self.skip()
        self.expect("(")
        if opcode in INTEGER_OPS:
            operands = self.listed(self.typed_value, ")")
            return ins.Binary(operands[0].type, operands, opcode, flags)
        result = self.element_pointer() if opcode == "getelementptr" else self.cast(opcode, flags)
        self.expect(")")
        return result

    def cast(self, op: str, flags: frozenset[str]) -> Value:
        """All pointers start out generic, so a cast between spaces is its operand."""
        value = self.typed_value()
        self.expect("to")
        type = self.type()
        return value if op == "addrspacecast" else ins.Cast(type, [value], op, flags)

    def member(self, type: Type, index: int) -> tuple[Type, int]:
        if isinstance(type, Array) or (isinstance(type, Struct) and 0 <= index < len(type)):
            return type.member(index)
        raise self.error("the index of a member")

    def element_pointer(self) -> Value:
        """A `getelementptr`, as an `Offset` for each variable index and one for all constants."""
        type: Type = Array(self.type(), 0)
        self.expect(",")
        pointer, constant = self.typed_value(), 0
        while self.peek() == "," and not self.peek(1).startswith("!"):
            self.take()
            index = self.typed_value()
            if not isinstance(index.type, Int):
                raise self.error("an integer")
            if isinstance(index, Constant):
                type, offset = self.member(type, index.signed)
                constant += offset
            elif isinstance(type, Array):
                type = type.element
                pointer = ins.Offset(POINTER, [pointer, index], type.size)
            else:
                raise self.error("an index into an array")
        return ins.Offset(POINTER, [pointer, integer(I64, constant)], 1) if constant else pointer


def _float_bits(token: str, type: Float) -> int:
    """LLVM writes every constant as a double: in decimal if that is exact, else as its bits."""
    double = int(token, 16) if token.startswith("0x") else _bits("d", float(token))
    if type.bits == 64:
        return double
    if double >> 52 & 0x7FF == 0x7FF:  # a conversion would quieten a signalling NaN
        return double >> 63 << 31 | double >> 29 & 0x7FFFFFFF
    return _bits("f", struct.unpack("<d", double.to_bytes(8, "little"))[0])


def _bits(code: str, value: float) -> int:
    return int.from_bytes(struct.pack(f"<{code}", value), "little")
