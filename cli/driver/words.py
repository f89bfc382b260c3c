"""Splits the text of options into words and lists. Nothing in it is expanded."""

import re

from cocl.transpiler.errors import CompileError

_PART = re.compile(r"""([^ \t\r\n'"\\]+)|\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*+)\"""", re.DOTALL)
_WORD = re.compile(rf"((?:{_PART.pattern})+)|[^ \t\r\n]", re.DOTALL)


def split(text: str) -> list[str]:
    """The words of `text`, with a shell's quotes. `shlex` takes minutes over a long word."""
    words = []
    for word in _WORD.finditer(text):
        if word[1] is None:
            rest = text[word.start() :].strip()[:80]
            raise CompileError(f"a quote or an escape in the options is left open: {rest}")
        words.append(_PART.sub(_unquoted, word[1]))
    return words


def _unquoted(part: re.Match[str]) -> str:
    return part[1] or part[2] or part[3] or re.sub(r'\\(["\\])', r"\1", part[4] or "")


def items(value: str) -> list[str]:
    """The items of a list. A comma is part of one if it is escaped or within double quotes."""
    found = re.findall(r'(?:\\.|"[^"]*"|[^,])++', value)
    return [item.replace("\\,", ",") for item in found]
