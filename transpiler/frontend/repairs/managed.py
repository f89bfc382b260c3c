"""Spells a declaration of `__managed__` variables in terms that clang knows.

Each variable becomes a `__device__` variable under a prefixed name, which tells the runtime to put
it where the host can reach it. The program's name becomes a reference to that place.
"""

import re
from collections.abc import Iterator

from cocl.transpiler.frontend.repairs.edits import Edit, Place, Repair

_KEYWORD = "__managed__"
_PREFIX = "__cocl_managed_"  # known to cocl/managed.h and cocl.runtime.managed_variables

_TOKEN = re.compile(r"""//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\\n])*'|\w+|\S""")
_REFERENCE = re.compile(r"__COCL_MANAGED\((\w+)\);")
_CALL = re.compile(r"\s*\(")


def _outer_tokens(text: str, start: int) -> Iterator[re.Match[str]]:
    """The tokens that are outside brackets and initialisers."""
    depth, angles, in_initializer = 0, 0, False
    for token in _TOKEN.finditer(text, start):
        # Only in a type is `<` sure to be a bracket.
        if token[0] in "<>" and depth == 0 and not in_initializer:
            angles += 1 if token[0] == "<" else -1
        elif token[0] in "([{":
            depth += 1
        elif token[0] in ")]}":
            depth -= 1
        elif depth == angles == 0:
            in_initializer = token[0] == "=" or (in_initializer and token[0] not in ",;")
            if not in_initializer:
                yield token


def _managed_variable(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`__managed__`, which our headers define as an error."""
    if error.message.startswith(_KEYWORD) and error.text.startswith(_KEYWORD, error.offset):
        yield from (Edit(error.file, *each) for each in _declaration(error.text, error.offset))
    elif error.message.startswith("redefinition of"):  # a definition follows an extern declaration
        for reference in _REFERENCE.finditer(error.text):
            if reference.start(1) == error.offset:
                yield Edit(error.file, *reference.span(), "")


def _declaration(text: str, start: int) -> list[tuple[int, int, str]]:
    """Replacements for the declaration whose keyword is at `start`, or none if it is unclear."""
    names: list[re.Match[str]] = []
    name = None
    for token in _outer_tokens(text, start + len(_KEYWORD)):
        if token[0].isidentifier() and not _CALL.match(text, token.end()):
            name = token
        elif token[0] in ",;":
            if name is None:
                break
            names.append(name)
            name = None
            if token[0] == ";":
                references = "".join(f" __COCL_MANAGED({each[0]});" for each in names)
                return [
                    (start, start + len(_KEYWORD), "__device__"),
                    *((*each.span(), _PREFIX + each[0]) for each in names),
                    (*token.span(), f";{references}"),
                ]
    return []


_MANAGED_MACRO = re.compile(r"#[ \t]*define[ \t]+(\w+)[ \t]+([\w \t]*\b__managed__\b[\w \t]*)")


def _managed_macro(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """A macro for `__managed__` and other words is written out, for `_managed_variable`."""
    for note in notes:
        for macro in _MANAGED_MACRO.finditer(note.text):
            if macro.start() < note.offset < macro.end() and error.text.startswith(
                macro[1], error.offset
            ):
                yield Edit(error.file, error.offset, error.offset + len(macro[1]), macro[2])


REPAIRS: list[Repair] = [_managed_variable, _managed_macro]
