"""What a launch shows that the compiler could not know.

A kernel that is built with some facts is right for every launch of which they all hold.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from cocl.runtime.abi import HOST
from cocl.runtime.c_values import read_pointers
from cocl.runtime.memory import Allocation, Memory, Use
from cocl.runtime.module_format import Kernel, Role


class Fact(NamedTuple):
    """A line of OpenCL C. All but DISTINCT hold if `parameter & mask == bits`."""

    text: str
    parameter: int = 0
    mask: int = 0
    bits: int = 0


Facts = frozenset[Fact]

DISTINCT = Fact("#define COCL_DISTINCT")
_ALIGNED = "#define COCL_ALIGNED(base, at) __builtin_assume((ulong)base % 16 == 0), at &= -16"
_INTEGERS = ("i8", "i16", "i32", "i64")
_OWN_MEMORY = (Use.DEVICE, Use.ORDERED, Use.PINNED, Use.MANAGED)


def observe(kernel: Kernel, memory: Memory, arguments: int) -> Facts:
    """The facts of a launch outside heap mode. `arguments` is CUDA's array of addresses."""
    values = _values(kernel, arguments)
    facts = frozenset(_parameter_facts(kernel, values))
    pointers = [values[each] for each in pointer_parameters(kernel)]
    return facts | {DISTINCT} if _are_distinct(memory, pointers) else facts


def pointer_parameters(kernel: Kernel) -> list[int]:
    """Those that DISTINCT speaks of."""
    bases = (each.parameter for each in kernel.arguments if each.role is Role.BASE)
    return [each for each in bases if each is not None]


def preamble(facts: Facts) -> str:
    """The text to put before a kernel's source."""
    statements = " ".join(sorted(each.text for each in facts - {DISTINCT}))
    macros = [DISTINCT.text] if DISTINCT in facts else []
    return "\n".join([*macros, _ALIGNED, f"#define COCL_PROLOGUE {statements}", ""])


def _values(kernel: Kernel, arguments: int) -> list[int]:
    addresses = read_pointers(arguments, len(kernel.parameters))
    return [
        int.from_bytes(HOST[address : address + min(each.size, 8)], "little") if address else 0
        for address, each in zip(addresses, kernel.parameters, strict=True)
    ]


def _parameter_facts(kernel: Kernel, values: list[int]) -> Iterator[Fact]:
    for argument, following in pairwise(kernel.arguments):
        if (index := argument.parameter) is None:
            continue
        if kernel.parameters[index].type in _INTEGERS:
            yield Fact(f"{argument.name} = {values[index]}ul;", index, 2**64 - 1, values[index])
        elif argument.role is Role.BASE and values[index] % 16 == 0:
            yield Fact(f"COCL_ALIGNED({argument.name}, {following.name});", index, 15)


def _is_own_memory(allocation: Allocation) -> bool:
    """Whether no other address leads to it. One without a pool may be mapped twice."""
    return allocation.use in _OWN_MEMORY and allocation.pool is not None


def _are_distinct(memory: Memory, pointers: list[int]) -> bool:
    """Whether no two lead into one allocation. A pointer may also be the end of the one before."""
    seen: set[object] = set()
    for pointer in filter(None, pointers):
        owners = set(filter(None, (memory.find(pointer), memory.find(pointer - 1))))
        if not owners or owners & seen or not all(map(_is_own_memory, owners)):
            return False
        seen |= owners
    return True
