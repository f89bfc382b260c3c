"""Parses the text of an `asm` statement. It knows PTX's grammar, and no instruction."""

import operator
import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from cocl.transpiler import limits
from cocl.transpiler.ptx import syntax
from cocl.transpiler.ptx.syntax import InvalidPTX, Name, Number, Operand, Statement

_TOKEN = re.compile(
    r"""
      //[^\n]* | /\*.*?\*/                       # a comment
    | "[^"]*"
    | (?:\d+\.\d*|\.\d+\b|\d+(?=[eE]))(?:[eE][-+]?\d+)?  # a decimal float
    | \.\w+(?:::\w+)*                            # a modifier or a directive
    | [%$]?\w[\w$]*                              # a name or another number
    | << | >> | \S
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_NAME = re.compile(r"(?:[%$]\w|[A-Za-z_])[\w$]*", re.ASCII)
_MODIFIER = re.compile(r"\.\w[\w:]*", re.ASCII)
_INTEGER = re.compile(r"(0[xX][\da-fA-F]{1,16}|0[bB][01]{1,64}|0[0-7]{0,22}|[1-9]\d{0,19})U?")
_FLOAT_BITS = re.compile(r"0[fF][\da-fA-F]{8}|0[dD][\da-fA-F]{16}")
_DECIMAL_FLOAT = re.compile(r"(?=.*[.eE])(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def _quotient(a: int, b: int) -> int:
    if b == 0:
        raise InvalidPTX("a constant is divided by zero")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


# From the weakest binding to the strongest.
_OPERATORS: list[dict[str, Callable[[int, int], int]]] = [
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"<<": lambda a, b: a << b % 64, ">>": lambda a, b: a >> b % 64},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": _quotient},
]
_PREFIXES: dict[str, Callable[[int], int]] = {
    "+": operator.pos,
    "-": operator.neg,
    "~": operator.invert,
}


@lru_cache(maxsize=4096)
def parse(text: str) -> tuple[Statement, ...]:
    return tuple(_Parser(text).statements())


class _Parser:
    def __init__(self, text: str) -> None:
        tokens = [token for token in _TOKEN.findall(text) if not token.startswith(("//", "/*"))]
        self._rest = ["", "", *reversed(tokens)]
        self._nesting = self._registers = 0

    def statements(self) -> Iterator[Statement]:
        while self._next:
            if self._next in ("{", "}"):
                yield syntax.Brace(opens=self._rest.pop() == "{")
            elif self._rest[-2] == ":":
                yield syntax.Label(self._identifier())
                self._expect(":")
            elif not self._accept(";"):
                yield from self._terminated()
                self._expect(";")

    @property
    def _next(self) -> str:
        return self._rest[-1]

    def _accept(self, token: str) -> bool:
        if found := self._next == token:
            self._rest.pop()
        return found

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise self._expected(f"'{token}'")

    def _expected(self, what: str) -> InvalidPTX:
        place = f"before '{self._next}'" if self._next else "at the end"
        return InvalidPTX(f"expected {what} {place}")

    def _identifier(self) -> str:
        if not _NAME.fullmatch(self._next):
            raise self._expected("a name")
        return self._rest.pop()

    def _modifiers(self) -> Iterator[str]:
        while _MODIFIER.fullmatch(self._next):
            yield self._rest.pop()[1:]

    def _commas(self) -> Iterator[None]:
        """Once for each item of a list."""
        yield
        while self._accept(","):
            yield

    def _terminated(self) -> Iterator[Statement]:
        """A statement that ends in a semicolon, unless it is only a hint."""
        if self._accept(".pragma"):
            while self._next.startswith(('"', ",")):
                self._rest.pop()
        elif self._accept(".reg"):
            type = ".".join(self._modifiers())
            yield syntax.Declaration(
                type, tuple(n for _ in self._commas() for n in self._declared())
            )
        elif _MODIFIER.fullmatch(self._next):
            raise InvalidPTX(f"the directive '{self._next}' is not supported")
        else:
            guard = self._name() if self._accept("@") else None
            name, modifiers = self._identifier(), tuple(self._modifiers())
            operands = () if self._next in (";", "") else (self._operand() for _ in self._commas())
            yield syntax.Instruction(guard, name, modifiers, tuple(operands))

    def _declared(self) -> list[str]:
        name = self._identifier()
        if not self._accept("<"):
            return [name]
        count = self._integer(self._primary())
        self._expect(">")
        self._registers += max(count, 0)
        if self._registers > limits.PTX_REGISTERS:
            raise InvalidPTX(f"more than {limits.PTX_REGISTERS:,} registers are declared")
        return [f"{name}{index}" for index in range(count)]

    def _operand(self) -> Operand:
        if self._accept("{"):
            members = tuple(self._scalar() for _ in self._commas())
            self._expect("}")
            return syntax.Vector(members)
        if self._accept("["):
            base = self._scalar()
            offset = 0 if self._next == "]" else self._integer(self._expression())
            self._expect("]")
            return syntax.Address(base, offset)
        first = self._scalar()
        if isinstance(first, Name) and self._accept("|"):
            return syntax.Pair(first, self._name())
        return first

    def _scalar(self) -> Name | Number:
        is_name = self._next == "!" or (_NAME.fullmatch(self._next) and self._next != "WARP_SZ")
        return self._name() if is_name else self._expression()

    def _name(self) -> Name:
        negated = self._accept("!")
        return Name(self._identifier(), ".".join(self._modifiers()), negated)

    def _expression(self, level: int = 0) -> Number:
        if level == len(_OPERATORS):
            return self._primary()
        left = self._expression(level + 1)
        while self._next in _OPERATORS[level]:
            apply = _OPERATORS[level][self._rest.pop()]
            result = apply(self._integer(left), self._integer(self._expression(level + 1)))
            left = Number((result + 2**63) % 2**64 - 2**63)
        return left

    def _primary(self) -> Number:
        if self._next not in ("(", *_PREFIXES):
            return self._literal()
        self._nesting += 1
        if self._nesting > limits.PTX_BRACKETS:
            raise InvalidPTX("a constant is nested too deeply")
        if (prefix := self._rest.pop()) == "(":
            number = self._expression()
            self._expect(")")
        elif isinstance((number := self._primary()).value, float) and prefix == "-":
            number = Number(-number.value)
        else:
            number = Number(_PREFIXES[prefix](self._integer(number)))
        self._nesting -= 1
        return number

    def _literal(self) -> Number:
        if self._accept("WARP_SZ"):
            return Number(32)
        if _FLOAT_BITS.fullmatch(self._next):
            digits = self._rest.pop()[2:]
            return Number(int(digits, 16), 4 * len(digits))
        if _INTEGER.fullmatch(self._next):
            digits = self._rest.pop().removesuffix("U")
            return Number(int(digits, 8 if digits.isdecimal() and digits[0] == "0" else 0))
        if _DECIMAL_FLOAT.fullmatch(self._next):
            return Number(float(self._rest.pop()))
        raise self._expected("an operand")

    def _integer(self, number: Number) -> int:
        if isinstance(number.value, float) or number.width:
            raise self._expected("an integer")
        return number.value
