"""Mends, in a copy of the source, constructs that nvcc accepts and no option makes clang accept.

Only an error from clang sets a repair off, so a source that clang accepts is never touched. Repairs
keep every line in its place.
"""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cocl.transpiler.frontend import managed
from cocl.transpiler.frontend.tools import ToolError

_MAX_ROUNDS = 12  # clang stops at 20 errors, and one repair can uncover the next
_DIAGNOSTIC = re.compile(r"^(.+?):(\d+):(\d+): (error|note): (.*)", re.M)


@dataclass(frozen=True)
class Place:
    """What a diagnostic points at. One character of `text` is one byte of the file."""

    file: str
    text: str
    offset: int
    message: str

    @property
    def statement_start(self) -> int:
        return max(self.text.rfind(mark, 0, self.offset) for mark in ";{}") + 1


@dataclass(frozen=True, order=True)
class Edit:
    """Replaces part of a file."""

    file: str
    start: int
    end: int
    replacement: str


class Repairs:
    """The mended copies of a translation unit's files, kept in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._texts: dict[str, str] = {}

    def run(self, clang: Callable[[list[str]], str]) -> str:
        """Call `clang`, with further arguments, until it succeeds or nothing more can be mended."""
        host_calls: list[ToolError] = []
        for _ in range(_MAX_ROUNDS):
            try:
                return clang(list(self._arguments()))
            except ToolError as error:
                failure = error
            if _HOST_CALL.search(failure.message):
                host_calls.append(failure)
            if not self._mend(failure.message):
                break
        # What went wrong within a host function that we offered to the device is not the cause.
        raise host_calls[0] if host_calls else failure

    def _mend(self, diagnostics: str) -> bool:
        """Repair what clang's `diagnostics` complain of. Returns whether anything changed."""
        edits = {
            edit
            for error, notes in self._errors(diagnostics)
            for repair in _REPAIRS
            for edit in repair(error, notes)
        }
        applied: list[Edit] = []
        for edit in sorted(edits):
            if not applied or (applied[-1].file, applied[-1].end) <= (edit.file, edit.start):
                applied.append(edit)
        for edit in reversed(applied):
            text = self._text(edit.file)
            self._texts[edit.file] = text[: edit.start] + edit.replacement + text[edit.end :]
        return bool(applied)

    def _arguments(self) -> Iterator[str]:
        """What makes clang read the copies, under the names of the originals."""
        self._folder.mkdir(exist_ok=True)
        for index, (file, text) in enumerate(self._texts.items()):
            copy = self._folder / str(index)
            copy.write_bytes(text.encode("latin-1"))
            yield from ("-Xclang", "-remap-file", "-Xclang", f"{file};{copy}")

    def _text(self, file: str) -> str:
        return self._texts.get(file) or Path(file).read_bytes().decode("latin-1")

    def _errors(self, diagnostics: str) -> list[tuple[Place, list[Place]]]:
        errors: list[tuple[Place, list[Place]]] = []
        for file, line, column, kind, message in _DIAGNOSTIC.findall(diagnostics):
            if not os.access(file, os.R_OK):  # such as <command line>
                continue
            text = self._text(file)
            before = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)", text)[: int(line) - 1]
            place = Place(file, text, sum(map(len, before)) + int(column) - 1, message)
            if kind == "error":
                errors.append((place, []))
            elif errors:
                errors[-1][1].append(place)
        return errors


_LAUNCH = re.compile(r"<<(\s*)<([^;]*?)>>(\s*)>(?=\s*\()")


def _split_launch(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`kernel << <grid, block >> > ()`, as some editors format it."""
    for launch in _LAUNCH.finditer(error.text):
        if (launch[1] or launch[3]) and launch.start() <= error.offset <= launch.end():
            yield Edit(error.file, *launch.span(), f"{launch[1]}<<<{launch[2]}{launch[3]}>>>")


_UNROLL = re.compile(r"(#[ \t]*pragma[ \t]+unroll\b[^\r\n/]*)(?:\s|//.*|/\*(?s:.*?)\*/)*")
_AFTER_UNROLL = re.compile(r"loop to follow '#pragma|^expected statement|^expected unqualified-id")


def _stray_unroll(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`#pragma unroll` with no loop after it, or with a count that nvcc merely ignores."""
    for pragma in _UNROLL.finditer(error.text):
        within = pragma.start() <= error.offset < pragma.end(1)
        if within or (pragma.end() == error.offset and _AFTER_UNROLL.search(error.message)):
            yield Edit(error.file, *pragma.span(1), "")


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


def _qualify(place: Place, function: str, qualifiers: str) -> Iterator[Edit]:
    head = place.text[place.statement_start : place.offset]
    name = re.match(r"~?\w*", function)
    scope = _SCOPE.search(head)
    written_out = name and place.text.startswith(name[0], place.offset)  # not by a macro
    if written_out and scope and qualifiers not in head:
        start = place.offset - len(scope[0])
        yield Edit(place.file, start, start, f"{qualifiers} ")


_HOST_CALL = re.compile(r"reference to __host__ function '(.+)' in __host__ __device__ function")


def _host_callee(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """A `__host__ __device__` function calls a host function. nvcc warns, and drops the call.

    We compile the callee for the device too. If it has no body, a kernel that reaches it fails.
    """
    if call := _HOST_CALL.fullmatch(error.message):
        for note in notes:
            if note.message.endswith("declared here"):
                yield from _qualify(note, call[1], _BOTH)


_DECLARATOR = r"(\w+)((?:\s*\[[^]]*\])*)"
_DECLARATORS = re.compile(rf"{_DECLARATOR}(\s*,\s*{_DECLARATOR})*\s*;")
_CONSTRUCTOR_ERRORS = ("initialization is not supported for __shared__", "no matching constructor")
_SHARED = re.compile(r"(?:static\s+)?__shared__(?:\s+static\b)?")


def _shared_object(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """A `__shared__` variable whose type has a constructor, which nvcc does not run.

    The declaration becomes a typedef, and the name refers to uninitialised storage of that type.
    """
    if not error.message.startswith(_CONSTRUCTOR_ERRORS):
        return
    keywords = [*_SHARED.finditer(error.text, error.statement_start, error.offset)]
    declarators = _DECLARATORS.match(error.text, error.offset)
    if not keywords or not declarators:
        return
    kind = error.text[keywords[-1].end() : error.offset]
    if "," in re.sub(r"(?s)<.*>", "", kind):  # not the statement's first variable
        return
    variables = "".join(
        f" __shared__ __align__(__alignof__(__cocl_{name}_type))"
        f" __cocl_uninitialized<__cocl_{name}_type> __cocl_{name};"
        f" static constexpr auto &{name} = __cocl_{name}.value;"
        for name, _ in re.findall(_DECLARATOR, declarators[0])
    )
    types = re.sub(_DECLARATOR, r"__cocl_\1_type\2", declarators[0])
    yield Edit(
        error.file, keywords[-1].start(), declarators.end(), f"typedef{kind}{types}{variables}"
    )


def _managed_variable(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`__managed__`, which our headers define as an error."""
    for edit in managed.edits(error.text, error.offset, error.message):
        yield Edit(error.file, *edit)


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


_OWN_TEXTURE = re.compile(r"(redefinition of|ambiguous|conflicts with|cannot be referenced)")
_TEXTURE_TEMPLATE = "using texture ="


def _own_texture(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """The program declares the name `texture`, which is free since CUDA 12: our template yields."""
    if "texture'" in error.message and _OWN_TEXTURE.search(error.message):
        for note in notes:
            start = note.text.find(_TEXTURE_TEMPLATE)
            if note.file.endswith("cocl/texture_references.h") and start >= 0:
                yield Edit(
                    note.file, start, start + len(_TEXTURE_TEMPLATE), "using __cocl_yielded ="
                )


_REPAIRS = (
    _split_launch,
    _stray_unroll,
    _unequal_qualifiers,
    _host_callee,
    _managed_variable,
    _shared_object,
    _pointer_and_zero,
    _initializer_in_case,
    _own_texture,
)
