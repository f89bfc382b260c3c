"""C++ that nvcc or g++ lets pass, and clang does not."""

import re
from collections.abc import Iterator

from cocl.transpiler.frontend.repairs.edits import Edit, Place, Repair

_LAUNCH = re.compile(r"<<(\s*)<([^;]*?)>>(\s*)>(?=\s*\()")


def _split_launch(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`kernel << <grid, block >> > ()`, as some editors format it."""
    for launch in _LAUNCH.finditer(error.text):
        if (launch[1] or launch[3]) and launch.start() <= error.offset <= launch.end():
            yield Edit(error.file, *launch.span(), f"{launch[1]}<<<{launch[2]}{launch[3]}>>>")


_UNROLL = re.compile(r"(#[ \t]*pragma[ \t]+unroll\b[^\r\n/]*)(?:\s|//.*|/\*(?s:.*?)\*/)*")
_AFTER_UNROLL = re.compile(r"loop to follow '#pragma|^expected statement|^expected unqualified-id")


def _stray_unroll(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`#pragma unroll` with no loop next, or with a count that nvcc merely ignores."""
    for pragma in _UNROLL.finditer(error.text):
        within = pragma.start() <= error.offset < pragma.end(1)
        if within or (pragma.end() == error.offset and _AFTER_UNROLL.search(error.message)):
            yield Edit(error.file, *pragma.span(1), "")


_COMPARISON_WITH_ZERO = re.compile(r"[<>]=?\s*(0|NULL)\b")


def _pointer_and_zero(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`pointer > 0`, which C++14 outlawed."""
    if error.message.startswith("ordered comparison between pointer and zero") and (
        comparison := _COMPARISON_WITH_ZERO.match(error.text, error.offset)
    ):
        yield Edit(error.file, *comparison.span(1), "(void *)0")


_ONE_INITIALIZER = re.compile(r"(\w+)\s*=([^,;(){}]|\(([^;()]|\([^;()]*\))*\))*;")


def _initializer_in_case(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`case 0: int x = f(); ... case 1:` jumps past an initialiser, which becomes an assignment."""
    if error.message.startswith("cannot jump from switch statement"):
        for note in notes:
            if declarator := _ONE_INITIALIZER.match(note.text, note.offset):
                yield Edit(note.file, *declarator.span(1), f"{declarator[1]}; {declarator[1]}")


_CAST = re.compile(r"\([\w\s:]+\)|reinterpret_cast\s*<([^<>]+)>|([\w:]+)(?=\s*\()")


def _narrowed_pointer(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`(unsigned)pointer & 15`, as device code tests alignment."""
    if error.message.startswith("cast from pointer to smaller type"):
        place = _spelling(error, notes)
        if cast := _CAST.match(place.text, place.offset):
            if type := cast[1] or cast[2]:  # the operand is in brackets
                yield Edit(place.file, *cast.span(), f"({type})(size_t)")
            else:
                yield Edit(place.file, cast.end(), cast.end(), "(size_t)")


def _spelling(error: Place, notes: list[Place]) -> Place:
    """Where the offending text is written, which may be in a macro."""
    return [error, *(note for note in notes if note.message.startswith("expanded from"))][-1]


_ZEROED_ARRAY = re.compile(
    r"(\w+)(?:\s*\[[^]]*\])+(\s*=?\s*\{[\s{]*(?:0|0?\.0?f?|false|NULL|nullptr)?[\s}]*\}\s*;)"
)
_CLEAR = (
    '; static_assert(__is_trivial(__typeof__({name}[0])), "needs a constant size");'
    " __builtin_memset({name}, 0, sizeof {name});"
)


def _zeroed_variable_array(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`int counts[n] = {0};`, where `n` is no constant."""
    if error.message.startswith("variable-sized object may not be initialized"):
        for array in _ZEROED_ARRAY.finditer(error.text):
            if array.start() <= error.offset < array.end():
                clear = _CLEAR.format(name=array[1])
                yield Edit(error.file, *array.span(2), clear + "\n" * array[2].count("\n"))


_QUALIFICATION = re.compile(r"\w+\s*(<[^<>]*>\s*)?::\s*$")


def _extra_qualification(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`struct S { int S::f(); };`"""
    if error.message.startswith("extra qualification on member") and (
        scope := _QUALIFICATION.search(error.head)
    ):
        yield Edit(error.file, error.offset - len(scope[0]), error.offset, "")


REPAIRS: list[Repair] = [
    _split_launch,
    _stray_unroll,
    _pointer_and_zero,
    _initializer_in_case,
    _narrowed_pointer,
    _zeroed_variable_array,
    _extra_qualification,
]
