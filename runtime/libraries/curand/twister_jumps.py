"""How to go far ahead in the sequence of MT19937.

Word n + d is the sum of the words n + e, for the exponents e in the remainder of t^d by the
characteristic polynomial. A polynomial is an integer here, with a bit for each coefficient.
"""

import functools

DEGREE = 19937


def _exponents(polynomial: int) -> list[int]:
    return [index for index, digit in enumerate(f"{polynomial:b}"[::-1]) if digit == "1"]


def _characteristic() -> int:
    """The closed form in Matsumoto and Nishimura's paper, by Horner's rule."""
    polynomial = 1
    for bit in range(32):
        polynomial = (polynomial << 623 ^ polynomial << 396) << bit // 31 ^ 0x9908B0DF >> bit & 1
    return polynomial


_GAPS = [DEGREE - each for each in _exponents(_characteristic())[:-1]]


def _squared(polynomial: int) -> int:
    """The modulus is t^DEGREE (1 + u) with a sparse u, and 1 / (1 + u) is (1 + u)(1 + u^2)..."""
    square = int(f"{polynomial:b}", 4)
    quotient = square >> DEGREE
    for power in range(5):
        earlier = quotient
        for gap in _GAPS:
            quotient ^= earlier >> (gap << power)
    for gap in (0, *_GAPS):
        square ^= quotient << DEGREE - gap
    return square


@functools.cache
def jumps(first: int, count: int) -> list[list[int]]:
    """The exponents for the distance 2^first, and for each of the next powers of two."""
    polynomial, found = 0b10, []
    for scale in range(first + count):
        if scale >= first:
            found.append(_exponents(polynomial))
        polynomial = _squared(polynomial)
    return found
