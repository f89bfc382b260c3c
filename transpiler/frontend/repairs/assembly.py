"""`asm` statements as only nvcc reads them."""

import re
from collections.abc import Iterator

from cocl.transpiler.frontend.repairs.edits import Edit, Place, Repair

_STRING = r'"(?:\\.|[^"\\])*"'
_KEYWORD = r"\b(?:asm|__asm|__asm__)\b[\w\s]*\("
_TEMPLATE = re.compile(rf'{_KEYWORD}((?:{_STRING}|\([^()"]*\)|[^"():])*)', re.DOTALL)
_PERCENT = re.compile(r'%%|(%)(?=[A-Za-z_](?!\d)|")')


def _single_percent(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`asm("mov.u32 %0, %laneid;" : ...)`, where clang wants `%%laneid`."""
    if error.message.startswith("invalid % escape"):
        for place in (error, *notes):
            for template in _TEMPLATE.finditer(place.text):
                if template.start() <= place.offset <= template.end():
                    percents = _PERCENT.finditer(place.text, *template.span(1))
                    yield from (
                        Edit(place.file, *each.span(), "%%") for each in percents if each[1]
                    )


_OPERAND = re.compile(r'"[=+&]*[a-z]"\s*\(')


def _missing_comma(error: Place, notes: list[Place]) -> Iterator[Edit]:
    """`"r"(a) "r"(b)`, between two operands."""
    if error.message == "expected ')'" and _OPERAND.match(error.text, error.offset):
        yield Edit(error.file, error.offset, error.offset, ", ")


REPAIRS: list[Repair] = [_single_percent, _missing_comma]
