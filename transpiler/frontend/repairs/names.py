"""Names that a program expects to be declared, or to be free."""

import re
from collections.abc import Iterator

from cocl.runtime.installation import include_dir
from cocl.transpiler.frontend.repairs.edits import Edit, Place, Repair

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


_UNKNOWN = re.compile(r"(?:use of undeclared identifier|unknown type name) '(\w+)'")
_HEADERS = {
    "assert.h": re.compile(r"assert"),
    "cuda.h": re.compile(
        r"CU[a-z]\w+|CU_\w+|CUDA_SUCCESS|cu(Init|(Ctx|Device|Mem|Module|Stream)\w+)"
    ),
}


def _missing_header(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """Programs for older compilers use `assert` and the driver API without their headers."""
    if unknown := _UNKNOWN.match(error.message):
        prefix = include_dir() / "cocl" / "prefix.h"
        for header, names in _HEADERS.items():
            if names.fullmatch(unknown[1]):
                end = prefix.stat().st_size
                yield Edit(str(prefix), end, end, f"#include <{header}>\n")


REPAIRS: list[Repair] = [_own_texture, _missing_header]
