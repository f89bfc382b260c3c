"""Random integer expressions, as CUDA text and as Python functions of a thread's variables."""

import operator
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Integer:
    name: str
    bits: int
    signed: bool

    def wrap(self, value):
        value &= (1 << self.bits) - 1
        return value - (1 << self.bits) if self.signed and value >> (self.bits - 1) else value

    @property
    def modular(self):
        """The type in which C++ defines this one's arithmetic to wrap."""
        return TYPES[f"u{max(self.bits, 32)}"]


TYPES = {
    f"{sign}{bits}": Integer(f"{sign}{bits}", bits, sign == "s")
    for bits in (8, 16, 32, 64, 128)
    for sign in "su"
}
U32, U64 = TYPES["u32"], TYPES["u64"]
COMMON_TYPES = [*TYPES.values(), *(each for each in TYPES.values() if each.bits < 128)] + [U32] * 4


@dataclass(frozen=True)
class Expression:
    text: str
    evaluate: Callable[[dict], int]


def name(variable):
    return Expression(variable, operator.itemgetter(variable))


def number(value):
    return Expression(f"{value}u" if value < 2**32 else f"{value}ull", lambda _: value)


def cast(type, inner):
    return Expression(f"{type.name}({inner.text})", lambda v: type.wrap(inner.evaluate(v)))


def combine(pattern, function, *operands):
    text = pattern.format(*(each.text for each in operands))
    return Expression(f"({text})", lambda v: int(function(*(e.evaluate(v) for e in operands))))


def remainder(inner, modulus):
    return combine(f"{{}} % {modulus}u", lambda a: a % modulus, cast(U32, inner))


def truncated(a, b):
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


_WRAPPING = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_WRAPPING |= {"&": operator.and_, "|": operator.or_, "^": operator.xor}
_RELATIONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne}


class Expressions:
    """Makes expressions over the variables `names`. None of them has undefined behaviour."""

    def __init__(self, random, names):
        self.random = random
        self.names = names

    def value(self, depth=2):
        random = self.random
        if depth == 0 or random.random() < 0.15:
            if random.random() < 0.8:
                return name(random.choice(self.names))
            return number(random.getrandbits(random.choice([3, 7, 16, 32, 64])))
        type = random.choice(COMMON_TYPES)
        make = random.choice(
            [self._wrapping] * 5 + [self._shift, self._quotient, self._choice, self._bits]
        )
        return cast(type, make(type, self.value(depth - 1), self.value(depth - 1)))

    def condition(self):
        if self.random.random() < 0.3:
            return self._relation(self.random.choice(COMMON_TYPES), self.value(1), self.value(1))
        modulus = self.random.choice([2, 3, 5, 7])
        limit = self.random.randrange(1, modulus)
        return combine(f"{{}} < {limit}u", lambda a: a < limit, remainder(self.value(1), modulus))

    def _relation(self, type, a, b):
        symbol = self.random.choice(list(_RELATIONS))
        return combine(f"{{}} {symbol} {{}}", _RELATIONS[symbol], cast(type, a), cast(type, b))

    def _wrapping(self, type, a, b):
        symbol = self.random.choice(list(_WRAPPING))
        operands = (cast(type.modular, each) for each in (a, b))
        return combine(f"{{}} {symbol} {{}}", _WRAPPING[symbol], *operands)

    def _shift(self, type, a, b):
        if self.random.random() < 0.5:
            return combine(
                "{} << {}", operator.lshift, cast(type.modular, a), remainder(b, type.bits)
            )
        return combine("{} >> {}", operator.rshift, cast(type, a), remainder(b, type.bits))

    def _quotient(self, type, a, b):
        # Even and not zero, so never -1.
        divisor = cast(type, combine("{} * 4u + 2u", lambda x: x * 4 + 2, cast(type.modular, b)))
        if self.random.random() < 0.5:
            return combine("{} / {}", truncated, cast(type, a), divisor)
        return combine("{} % {}", lambda x, y: x - y * truncated(x, y), cast(type, a), divisor)

    def _choice(self, type, a, b):
        test = self._relation(type, a, b) if self.random.random() < 0.5 else self.condition()
        return combine(
            "{} ? {} : {}", lambda c, x, y: x if c else y, test, cast(type, a), cast(type, b)
        )

    def _bits(self, type, a, b):
        pattern, function = self.random.choice(
            [
                ("__popcll({} ^ {})", lambda x, y: (x ^ y).bit_count()),
                ("__clzll({} & {})", lambda x, y: 64 - (x & y).bit_length()),
                ("__umul64hi({}, {})", lambda x, y: x * y >> 64),
                ("__brevll({}) + {}", lambda x, y: U64.wrap(int(f"{x:064b}"[::-1], 2) + y)),
            ]
        )
        return combine(pattern, function, cast(U64, a), cast(U64, b))
