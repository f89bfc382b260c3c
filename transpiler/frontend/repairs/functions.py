"""nvcc's looser rules for the `__host__` and `__device__` of a function."""

import re
from collections.abc import Iterator
from pathlib import Path

from cocl.runtime.installation import include_dir
from cocl.transpiler.frontend.repairs.edits import HOST_CALL, Edit, Place, Repair

_BOTH = "__host__ __device__"
_SIDES = f"({_BOTH}|__host__|__device__)"
_CLASH = re.compile(f"{_SIDES} function '(.+)' cannot overload {_SIDES} function '.+'")
_UNMATCHED = re.compile(r"out-of-line definition of '(~?\w+).*' does not match any declaration")
_SCOPE = re.compile(r"(\w+\s*(<([^<>]|<[^<>]*>)*>\s*)?::\s*)*$")


def _unequal_qualifiers(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """nvcc gives a function the qualifiers of all its declarations; clang sees overloads."""
    if (clash := _CLASH.fullmatch(error.message)) and notes:
        for place, present in ((error, clash[1]), (notes[0], clash[3])):
            if present != _BOTH:
                yield from _qualify(place, clash[2], _BOTH)
    elif unmatched := _UNMATCHED.match(error.message):
        declared = rf"__device__[^;{{}}]*{unmatched[1]}\b[^;{{}}]*\("
        if any(re.search(declared, note.text) for note in notes):
            yield from _qualify(error, unmatched[1], "__device__")


_PROTOTYPE = re.compile(r"[^;{]*;")


def _unqualified_definition(warning: Place, notes: list[Place]) -> Iterator[Edit]:
    """`__device__ int f(int);` and then `int f(int x) {...}`, outside any class."""
    if "is __host__ function, old declaration is __device__" in warning.message and notes:
        first = notes[0]
        is_ours = Path(first.file).is_relative_to(include_dir())
        if _PROTOTYPE.match(first.text, first.offset) and not is_ours:
            yield from _qualify(warning, _name_at(warning), "__device__")


def _qualify(place: Place, function: str, qualifiers: str) -> Iterator[Edit]:
    name = re.match(r"~?\w*", function)
    scope = _SCOPE.search(place.head)
    written_out = name and place.text.startswith(name[0], place.offset)  # not by a macro
    if written_out and scope and qualifiers not in place.head:
        start = place.offset - len(scope[0])
        yield Edit(place.file, start, start, f"{qualifiers} ")


def _host_callee(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """A `__host__ __device__` function calls a host function. nvcc warns, and drops the call.

    We compile the callee for the device too. If it has no body, a kernel that reaches it fails.
    """
    if call := HOST_CALL.fullmatch(error.message):
        for note in notes:
            if note.message.endswith("declared here"):
                yield from _qualify(note, call[1], _BOTH)


def _unequal_specialization(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """A specialisation or an instantiation omits qualifiers of its template."""
    for note in notes:
        if note.message.endswith("target attributes do not match"):
            written = " ".join(re.findall(r"\b__(?:host|device|global)__\b", note.head))
            yield from _qualify(error, _name_at(note), written or _BOTH)  # if a macro hides them


_DEFAULTED = re.compile(r"[^;{}]*=\s*default\s*;")
_WRONG_SIDE = re.compile(r"(reference|call) to __(host|device)__ function")


def _defaulted_member(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`__device__ S() = default;`, whose qualifier nvcc ignores."""
    for note in notes:
        if _WRONG_SIDE.search(error.message + note.message) and _DEFAULTED.match(
            note.text, note.offset
        ):
            yield from _qualify(note, _name_at(note), _BOTH)


def _name_at(place: Place) -> str:
    return re.split(r"[^~\w]", place.text[place.offset :], maxsplit=1)[0]


REPAIRS: list[Repair] = [
    _unequal_qualifiers,
    _unqualified_definition,
    _host_callee,
    _unequal_specialization,
    _defaulted_member,
]
