"""Fit the polynomials of the special functions, and write the prelude's math_tables_*.cl.

Each polynomial interpolates its function at Chebyshev nodes, and has the fewest terms that keep
its error under a quarter of a unit in the last place. Run it with mpmath installed:

    python tools/fit_math_tables.py
"""

import itertools
import struct
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from mpmath import mp

PRELUDE = Path(__file__).parent.parent / "transpiler" / "opencl" / "prelude"

Real = Any  # mpmath has no type annotations
Function = Callable[[Real], Real]


@dataclass(frozen=True)
class Format:
    """A floating-point type of OpenCL C."""

    type: str
    suffix: str
    precision: int
    least_exponent: int

    def round(self, value: Real) -> float:
        code = self.type[0]
        return float(struct.unpack(code, struct.pack(code, float(value)))[0])

    def literals(self, values: list[Real], indent: str) -> str:
        pattern = "{:.8e}f" if self.type == "float" else "{:.16e}"
        text = ", ".join(pattern.format(self.round(value)) for value in values)
        return textwrap.fill(text, 98, initial_indent="    ", subsequent_indent=indent)


def fit(form: Format, function: Function, low: Real, high: Real, scale: Real = None) -> list[Real]:
    """Return coefficients, constant term first. The error is relative unless `scale` is given."""
    samples = [(t, function(t)) for t in mp.linspace(low + 1e-12, high - 1e-12, 100)]
    for terms in range(2, 40):
        nodes = [
            (low + high + (high - low) * mp.cospi(mp.mpf(2 * i + 1) / (2 * terms))) / 2
            for i in range(terms)
        ]
        powers = mp.matrix([[node**k for k in range(terms)] for node in nodes])
        coefficients = list(mp.lu_solve(powers, [function(node) for node in nodes]))
        error = max(
            abs((mp.fsum(c * t**k for k, c in enumerate(coefficients)) - y) / (scale or y))
            for t, y in samples
        )
        if error < mp.ldexp(1, -form.precision - 2):
            return coefficients
    raise ArithmeticError(f"no polynomial fits on [{low}, {high}]")


def erfcx_excess(t: Real) -> Real:
    x = 4 * (1 + t) / (1 - t)
    if x > 1e6:
        return (1 + 2 * x) / (x * mp.sqrt(mp.pi)) * (1 - 1 / (2 * x * x)) - 1
    return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x) - 1


@cache
def erfinv_ratio(w: Real) -> Real:
    """Return erfinv(x) / x, where w = -log(1 - x^2)."""
    x = mp.sqrt(-mp.expm1(-w))
    log_complement = -w - mp.log1p(x)
    return mp.findroot(lambda r: mp.log(mp.erfc(r)) - log_complement, mp.sqrt(w)) / x


@cache
def hankel(order: int, z: Real) -> tuple[Real, Real]:
    """Return P and x Q of Hankel's form of the Bessel functions, where z = (8 / x)^2."""
    x = 8 / mp.sqrt(z)
    phase = x - (2 * order + 1) * mp.pi / 4
    value = mp.hankel1(order, x) * mp.expj(-phase) * mp.sqrt(mp.pi * x / 2)
    return value.real, x * value.imag


def y_regular_part(order: int, z: Real) -> Real:
    """Return Y(x) / x^order without its pole and its logarithm, where z = x^2."""
    x = mp.sqrt(z)
    singular = 2 / mp.pi * (mp.log(x) * mp.besselj(order, x) - order / x)
    return (mp.bessely(order, x) - singular) / x**order


def constants(form: Format) -> Iterator[tuple[str, str, Real]]:
    root = mp.sqrt(0.5)
    yield "SQRT1_2_REST", "What rounding takes from sqrt(1 / 2)", root - form.round(root)
    largest_exponent = 3 - form.least_exponent - form.precision
    yield "LARGEST_LOG", "The last integer whose exp is finite", mp.floor(largest_exponent * mp.ln2)


def polynomials(form: Format) -> Iterator[tuple[str, str, list[Real]]]:
    """Yield the name, the meaning and the coefficients of each single polynomial."""
    yield "erfcx", "(1 + 2x) erfcx(x) - 1 in (x - 4) / (x + 4)", fit(form, erfcx_excess, -1, 1, 1)

    ratio = "erfinv(x) / x"
    last = mp.sqrt(-form.least_exponent * mp.ln2)
    yield "erfinv_near", f"{ratio} in w = -log(1 - x^2), up to 4", fit(form, erfinv_ratio, 0, 4)
    middle = fit(form, lambda t: erfinv_ratio((t + 3) ** 2) - (t + 3), -1, 1.25, 2)
    yield "erfinv_middle", f"{ratio} - s in s - 3, for s = sqrt(w) up to 4.25", middle
    far = fit(
        form,
        lambda t: erfinv_ratio((t + 0.125) ** -2) - 1 / (t + 0.125),
        1 / last - 0.125,
        1 / 4.25 - 0.125,
        4,
    )
    yield "erfinv_far", f"{ratio} - s in 1 / s - 1 / 8", far

    for order in (0, 1):
        yield from bessel_polynomials(form, order)


def bessel_polynomials(form: Format, n: int) -> Iterator[tuple[str, str, list[Real]]]:
    over_x = " / x" if n else ""
    yield f"hankel_p{n}", f"P{n}(x) in (8 / x)^2", fit(form, lambda z: hankel(n, z)[0], 0, 1)
    yield f"hankel_q{n}", f"x Q{n}(x) in (8 / x)^2", fit(form, lambda z: hankel(n, z)[1], 0, 1, 8)
    regular = fit(form, partial(y_regular_part, n), 0, Y_STARTS[n] ** 2, 0.25)
    yield f"y{n}_near", f"The regular part of Y{n}(x){over_x} in x^2", regular

    def series(z: Real) -> Real:
        return (mp.besseli(n, mp.sqrt(z)) / mp.sqrt(z) ** n - mp.mpf(0.5) ** n) / z

    def envelope(t: Real) -> Real:
        return mp.besseli(n, 8 / t) * mp.exp(-8 / t) * mp.sqrt(8 / t)

    leading = mp.mpf(0.5) ** n
    yield f"i{n}_near", f"I{n}(x){over_x} in x^2, up to x = 8", [leading, *fit(form, series, 0, 64)]
    far = fit(form, lambda t: envelope(t + 0.5), -0.5, 0.5)
    yield f"i{n}_far", f"I{n}(x) sqrt(x) / exp(x) in 8 / x - 1 / 2", far


# Below these, the singularity of Y0 and Y1 at 0 is taken out before fitting.
Y_STARTS = (0.625, 1.5)

# Each function with the ends of its pieces. A piece holds at most one zero.
PIECEWISE: dict[str, tuple[Function, list[float]]] = {
    "j0": (partial(mp.besselj, 0), [0, 1.5, 4, 6.75, 8]),
    "j1": (partial(mp.besselj, 1), [0, 2, 5.5, 8]),
    "y0": (partial(mp.bessely, 0), [Y_STARTS[0], 1.125, 1.875, 3, 5.25, 6.25, 8]),
    "y1": (partial(mp.bessely, 1), [Y_STARTS[1], 2.75, 4.25, 6.75, 8]),
}


def piece(form: Format, function: Function, low: float, high: float) -> list[Real]:
    """Return a row: the piece's end, its centre in two parts, and the coefficients.

    Expanding about the zero, where there is one, keeps the relative error small beside it.
    """
    if function(low) * function(high) <= 0:
        centre = mp.findroot(function, (low, high), solver="anderson") if low else 0
        slopes = fit(form, lambda d: function(centre + d) / d, low - centre, high - centre)
        coefficients = [0, *slopes]
    else:
        centre = (low + high) / 2 if low else 0
        coefficients = fit(form, lambda d: function(centre + d), low - centre, high - centre)
    return [high, form.round(centre), centre - form.round(centre), *coefficients]


def paragraphs(form: Format) -> Iterator[str]:
    yield "// Written by tools/fit_math_tables.py. Coefficients start with the constant term."
    declare = f"__constant {form.type} cocl_{{}}_{form.suffix}".format
    for name, meaning, value in constants(form):
        literal = form.literals([value], "").strip()
        yield f"// {meaning}.\n#define COCL_{name}_{form.suffix.upper()} ({literal})"
    for name, meaning, coefficients in polynomials(form):
        body = form.literals(coefficients, "    ")
        yield f"// {meaning}.\n{declare(name + '_fit')}[] = {{\n{body}}};"

    tables = {
        name: [piece(form, function, *ends) for ends in itertools.pairwise(bounds)]
        for name, (function, bounds) in PIECEWISE.items()
    }
    length = f"COCL_PIECE_LENGTH_{form.suffix.upper()}"
    yield (
        "// A piece holds its end, its centre as a sum of two numbers, and its coefficients.\n"
        f"#define {length} {max(len(row) for rows in tables.values() for row in rows)}"
    )
    for name, rows in tables.items():
        body = ",\n".join(f"    {{{form.literals(row, '     ').lstrip()}}}" for row in rows)
        yield f"{declare(name + '_pieces')}[][{length}] = {{\n{body}}};"


def main() -> None:
    mp.dps = 80
    for form in Format("float", "f32", 24, -149), Format("double", "f64", 53, -1074):
        text = "\n\n".join(paragraphs(form)) + "\n"
        (PRELUDE / f"math_tables_{form.suffix}.cl").write_text(text)


if __name__ == "__main__":
    main()
