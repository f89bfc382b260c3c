"""What nvcc lets pass in well-known libraries."""

import re
from collections.abc import Iterator
from pathlib import Path

from cocl.transpiler.frontend.repairs.edits import Edit, Place, Repair

_EIGEN_HALF = re.compile(r"(.*\bEigen/src/Core)/arch/\w+/Half\.h")


def _eigen(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """Under `__NVCC__`, Eigen counts on the device pass not to check host code."""
    if header := _EIGEN_HALF.fullmatch(error.file):
        macros = Path(header[1], "util", "Macros.h")
        for use in re.finditer(rb"\b__NVCC__\b", macros.read_bytes()):
            yield Edit(str(macros), *use.span(), "__NONE__")


def _thrust_optional(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """A template that Thrust never instantiates names a member that does not exist."""
    if error.message.startswith("no member named 'construct' in") and "/thrust/" in error.file:
        yield Edit(error.file, error.offset, error.offset + len("construct"), "operator=")


REPAIRS: list[Repair] = [_eigen, _thrust_optional]
