"""Declarations of `__shared__` variables, and copies of the built-in ones."""

import re
from collections.abc import Iterator

from cocl.transpiler.frontend.repairs.edits import Edit, Place, Repair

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


_NEEDLESS_WORDS = {
    # With a size, nvcc takes it for a definition, not for dynamic shared memory.
    "extern": re.compile(r"__shared__ variable '.*' cannot be 'extern'"),
    "__device__": re.compile(r".* are not allowed on non-static local variables"),
}


def _needless_word(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`extern __shared__ int a[4]`, and `__device__ __shared__ int a` within a function."""
    start, end = error.statement
    for word, complaint in _NEEDLESS_WORDS.items():
        if complaint.fullmatch(error.message) and "__shared__" in error.text[start:end]:
            for found in re.compile(rf"\b{word}\b").finditer(error.text, start, end):
                yield Edit(error.file, *found.span(), "")


_WHOLE_INDEX = r"\b(?:((?:thread|block)Idx)|(?:block|grid)Dim)\b(?!\s*\.)"
_INDEX_TYPE = re.compile(r"__cocl_((thread|block)Idx|(block|grid)Dim)")


def _whole_index(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`threadIdx` and its kin have types of our own, where `uint3` or `dim3` itself is needed."""
    if error.message.startswith("no setter defined for property"):  # of a copy
        uses = re.compile(rf"\bauto\s+\w+\s*[={{(]\s*{_WHOLE_INDEX}").finditer(error.text)
    elif _INDEX_TYPE.search(error.message):
        uses = re.compile(_WHOLE_INDEX).finditer(error.text, *error.statement)
    else:
        return
    for use in uses:
        yield Edit(error.file, use.end(), use.end(), f".operator {'uint3' if use[1] else 'dim3'}()")


REPAIRS: list[Repair] = [_shared_object, _needless_word, _whole_index]
