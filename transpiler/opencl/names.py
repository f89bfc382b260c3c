"""Turns source names into identifiers that OpenCL C accepts, keeping them where it can."""

import re
from collections import Counter
from collections.abc import Iterable

_KEYWORDS = """
    asm auto bool break case complex const constant continue default do else enum extern false for
    generic global goto if imaginary inline kernel kernel_exec linux local pipe private quad
    read_only read_write register restrict return signed sizeof static struct switch true typedef
    typeof typeof_unqual uniform union unix unsigned vec_step void volatile while write_only
    alignas alignof constexpr nullptr static_assert thread_local
    isordered isunordered islessgreater
"""
_RESERVED = re.compile(
    r"""
      (u?(char|short|int|long)|half|float|double|bool|quad|ulonglong)(\d+(x\d+)?)?  # types
    | [iuf]\d+(_align\d+)?                                                          # our typedefs
    | \w+_t | (as|cl|cles|cocl|atomic|memory_order|memory_scope|get)_\w+
    | [A-Z][A-Z0-9_]+                                                               # macros
    """,
    re.VERBOSE,
)


class Namespace:
    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {*_KEYWORDS.split(), *taken}
        self._uses: Counter[str] = Counter()

    def claim(self, hint: str) -> str:
        """A new identifier that resembles `hint`."""
        stem = re.sub(r"[^A-Za-z0-9_]+", "_", hint).strip("_")[:48].lstrip("0123456789_") or "t"
        stem = stem.removeprefix("cocl_") or "t"
        name = f"{stem}_" if _RESERVED.fullmatch(stem) else stem
        while name in self._taken:
            self._uses[stem] += 1
            name = f"{stem}_{self._uses[stem]}"
        self._taken.add(name)
        return name
