"""Spells a declaration of `__managed__` variables in terms that clang knows.

Each variable becomes a `__device__` variable under a prefixed name, which tells the runtime to put
it where the host can reach it. The program's name becomes a reference to that place.
"""

import re
from collections.abc import Iterator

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


def edits(text: str, offset: int, error: str) -> list[tuple[int, int, str]]:
    """The replacements that mend clang's `error` at `offset`, if it is about such a variable."""
    if error.startswith(_KEYWORD) and text.startswith(_KEYWORD, offset):
        return _declaration(text, offset)
    if error.startswith("redefinition of"):  # a definition follows an extern declaration
        references = _REFERENCE.finditer(text)
        return [(*each.span(), "") for each in references if each.start(1) == offset]
    return []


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
