"""Reads and writes the rules with which compilers tell `make` what an object depends on."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from cocl.transpiler.errors import CompileError


def read(rule: Path) -> list[Path]:
    """The prerequisites in the file `rule`, whose target has no colon in its name."""
    text = os.fsdecode(rule.read_bytes()).replace("\\\n", " ").partition(":")[2]
    names = re.findall(r"(?:\\ |[^ \n])+", text)
    return [Path(re.sub(r"\\([ #])|\$(\$)", r"\1\2", name)) for name in names]


def escape(path: Path) -> str:
    """`path` as a word of a rule."""
    if "\n" in str(path):
        raise CompileError(f"a rule for make cannot name {str(path)!r}")
    return re.sub(r"([ #])", r"\\\1", str(path)).replace("$", "$$")


def rule(target: str, prerequisites: Sequence[Path], *, phony_headers: bool) -> str:
    """The rule for `target`. With `phony_headers`, deleting a header does not stop `make`."""
    names = [escape(path) for path in prerequisites]
    phony = [f"\n{name}:\n" for name in names[1:] if phony_headers]
    return "".join([f"{target} : ", " \\\n    ".join(names), "\n", *phony])
