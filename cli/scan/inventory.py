"""What cocl has. A name is declared only if it works, so the headers are the whole list."""

import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from cocl.runtime.installation import include_dir
from cocl.transpiler.frontend import Flags, TranslationUnit
from cocl.transpiler.ptx.lowering import INSTRUCTION_NAMES

_PRIVATE_FOLDERS = ("cccl", "cocl", "wrappers")
_LINE_MARKER = re.compile(r'^# \d+ "(.*)".*\n', re.MULTILINE)
_REFUSED_MACRO = re.compile(r"^#define (\w+).*\bunavailable\(", re.MULTILINE)
# These let a portable program compile, and are refused at run time.
_REFUSED_HANDLE_TYPE = re.compile(r"\bcudaExternal\w+HandleType(?!OpaqueFd)\w+")
# A macro's body holds pieces of names, and a label in quotes is no name at all.
_NOT_DECLARATIONS = re.compile(r'^(#define \w+).*|^#undef.*|"(?:\\.|[^"\\\n])*"', re.MULTILINE)


@dataclass(frozen=True)
class Inventory:
    headers: frozenset[str]
    names: frozenset[str]

    def has(self, name: str) -> bool:
        """Whether a name is declared. It may be qualified by its namespace."""
        return self.names.issuperset(name.split("::"))


def take() -> Inventory:
    """Read the headers after clang's preprocessor, as macros make many of the names."""
    root = include_dir()
    files = (each.relative_to(root) for each in root.rglob("*") if each.is_file())
    headers = sorted(str(each) for each in files if each.parts[0] not in _PRIVATE_FOLDERS)
    with tempfile.TemporaryDirectory(prefix="cocl-") as scratch:
        source = Path(scratch, "all.cu")
        source.write_text("".join(f"#include <{header}>\n" for header in headers))
        unit = TranslationUnit(
            source, Flags(preprocessor=("-dD",), relocatable=True), Path(scratch)
        )
        _, *parts = _LINE_MARKER.split(os.fsdecode(unit.preprocess(device=True)))
    pieces = zip(map(_unescape, parts[::2]), parts[1::2], strict=True)
    text = "".join(piece for file, piece in pieces if file.is_relative_to(root))
    names = set(re.findall(r"\b[A-Za-z_]\w*", _NOT_DECLARATIONS.sub(r"\1", text)))
    names |= {f"asm {name}" for name in INSTRUCTION_NAMES}
    refused = {*_REFUSED_MACRO.findall(text), *_REFUSED_HANDLE_TYPE.findall(text)}
    return Inventory(frozenset(headers), frozenset(names - refused))


def _unescape(file: str) -> Path:
    """clang writes the bytes of an accent in octal."""
    return Path(os.fsdecode(os.fsencode(file).decode("unicode_escape").encode("latin-1")))
