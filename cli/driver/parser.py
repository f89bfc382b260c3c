"""Reads a command line by the table of options."""

import os
import re
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from cocl.cli.driver import words
from cocl.cli.driver.options import Options
from cocl.cli.driver.table import OPTIONS, OPTIONS_FILE, Option
from cocl.transpiler.errors import CompileError

_MOST_FILES, _MOST_BYTES = 1000, 2 << 20  # Linux passes no more than that to a tool
_BY_NAME = {name: option for option in OPTIONS for name in option.names.split()}
_ATTACHED = re.compile(r"(?s)(-[IDULl]|-isystem|-O(?=[\dsg]|fast)|-[tm](?=\d+$))(.+)")


def parse(arguments: Sequence[str]) -> Options:
    """What `arguments` ask for, with those that nvcc's two environment variables add."""
    before, after = (os.environ.get(f"NVCC_{end}_FLAGS", "") for end in ("PREPEND", "APPEND"))
    rest = deque([*words.split(before), *arguments, *words.split(after)])
    options = Options(host_compiler=os.environ.get("NVCC_CCBIN", ""))
    files, unknown = _OptionFiles(), []
    while rest:
        word = rest.popleft()
        option, value = _recognise(word, rest)
        if option is OPTIONS_FILE:
            rest.extendleft(reversed([w for name in words.items(value) for w in files.read(name)]))
        elif option:
            option.action(options, value)
        elif word.startswith("-"):
            unknown.append(word)
            (options.linker if word.startswith("-Wl,") else options.host).append(word)
        elif word:
            options.inputs.append(Path(word))
    if unknown and not options.forward_unknown:
        raise CompileError(f"unknown option '{unknown[0]}'; -Xcompiler passes one on to the host")
    return options


class _OptionFiles:
    def __init__(self) -> None:
        self._count = self._size = 0

    def read(self, name: str) -> list[str]:
        with Path(name).open("rb") as file:
            text = file.read(_MOST_BYTES + 1)
        self._count, self._size = self._count + 1, self._size + len(text)
        if self._count > _MOST_FILES or self._size > _MOST_BYTES:
            raise CompileError(
                f"the options file '{name}' includes itself, or is beyond the limits of "
                f"{_MOST_FILES} files and {_MOST_BYTES >> 20} MiB in all"
            )
        if b"\0" in text:
            raise CompileError(f"the options file '{name}' is not text")
        return words.split(os.fsdecode(text).removeprefix("\ufeff"))


def _recognise(word: str, rest: deque[str]) -> tuple[Option | None, str]:
    """The option that `word` starts, if any, and its value, which may be taken from `rest`."""
    if word.startswith("@"):
        return OPTIONS_FILE, word[1:]
    name, equals, value = word.partition("=")
    if name not in _BY_NAME and (attached := _ATTACHED.fullmatch(word)):
        name, equals, value = attached[1], "=", attached[2]
    option = _BY_NAME.get(name)
    if option is None or not option.value:
        return None if equals else option, ""
    if not equals and rest:
        value = rest[0]
    if not re.fullmatch(option.pattern, value, re.DOTALL):
        if name == "-Werror" or (name == "-std" and equals):
            return None, ""  # gcc's options of the same names
        raise CompileError(f"'{name}' takes {option.value}, not '{value}'")
    if not equals and rest:
        rest.popleft()
    return option, value
