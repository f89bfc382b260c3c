"""The tokenizer for LLVM's textual IR."""

import re
from collections.abc import Callable, Container
from typing import TypeVar

from cocl.transpiler.errors import CompileError

T = TypeVar("T")

_TOKEN = re.compile(
    r"""
      [%@!$c]?"[^"]*"          # a string, or a quoted name
    | [%@!$\#]?[-+\w.$]+       # a name, keyword or number
    | ;.*                      # a comment
    | \S
    """,
    re.VERBOSE,
)
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|\\)")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
END = ""


class Unsupported(Exception):
    """Valid IR that the typed IR cannot express. The message names the construct."""


def unescape(token: str) -> bytes:
    """The bytes of a string token."""
    body = token[token.find('"') + 1 : -1].encode()
    return _ESCAPE.sub(lambda m: b"\\" if m[1] == b"\\" else bytes([int(m[1], 16)]), body)


def name_of(token: str) -> str:
    """A name or string token without its sigil and quotes."""
    if token.endswith('"'):
        return unescape(token).decode(errors="surrogateescape")
    return token.lstrip("%@")


def number(token: str) -> int:
    if not (token.isdecimal() and len(token) <= 20):
        raise unreadable(f"expected a number at '{token[:40]}'")
    return int(token)


def unreadable(reason: str) -> CompileError:
    return CompileError(f"cannot read LLVM IR: {reason}")


class Tokens:
    """A cursor over the tokens of one statement."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.items: list[str] = _TOKEN.findall(text)
        if self.items and self.items[-1][0] == ";":
            self.items.pop()
        self.position = 0

    def peek(self, ahead: int = 0) -> str:
        index = self.position + ahead
        return self.items[index] if index < len(self.items) else END

    def take(self) -> str:
        if (token := self.peek()) == END:
            raise self.error("more")
        self.position += 1
        return token

    def accept(self, token: str) -> bool:
        if found := self.peek() == token:
            self.position += 1
        return found

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if not self.accept(token):
                raise self.error(f"'{token}'")

    def integer(self) -> int:
        """A count or an index."""
        return number(self.take())

    def take_all(self, words: Container[str]) -> frozenset[str]:
        """Take tokens while they are among `words`."""
        start = self.position
        while self.peek() in words:
            self.position += 1
        return frozenset(self.items[start : self.position])

    def skip(self) -> None:
        """Pass one token, or a whole bracketed group."""
        open_groups = [_CLOSERS[token]] if (token := self.take()) in _CLOSERS else []
        while open_groups:
            if (token := self.take()) in _CLOSERS:
                open_groups.append(_CLOSERS[token])
            elif token == open_groups[-1]:
                open_groups.pop()

    def listed(self, item: Callable[[], T], closer: str) -> list[T]:
        """Comma-separated items, up to and including `closer`."""
        items: list[T] = []
        while not self.accept(closer):
            if items:
                self.expect(",")
            items.append(item())
        return items

    def after(self, key: str, ahead: int = 1) -> str | None:
        """The token that follows `key` in the rest of the statement, if `key` is there."""
        try:
            return str(self.items[self.items.index(key, self.position) + ahead])
        except (ValueError, IndexError):
            return None

    def error(self, expected: str) -> CompileError:
        return unreadable(f"expected {expected} at '{self.peek()}' in: {self.text.strip()[:200]}")
