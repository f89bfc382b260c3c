"""Follows each access into the printed text, for the source map."""

import re

from cocl.runtime.module_format import Role
from cocl.runtime.source_map import DYNAMIC_SHARED, Site
from cocl.transpiler.errors import Location
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.instructions import Instruction
from cocl.transpiler.ir.types import Pointer
from cocl.transpiler.ir.values import Allocation, Hidden, Scratch, Value

_MARK = re.compile(r"\0(\d+)\0")


class Marks:
    """Stand in expressions until the lines are laid out."""

    def __init__(self) -> None:
        self._marked: list[tuple[Instruction, Value]] = []
        self._bases: dict[Value, Value] = {}

    def of(self, instruction: Instruction) -> str:
        """The text to put where clang locates the instruction; none if it reaches no memory."""
        pointers = (each for each in instruction.operands if isinstance(each.type, Pointer))
        pointer = next((each for each in pointers if not isinstance(each, Scratch)), None)
        if pointer is None:
            return ""
        self._marked.append((instruction, pointer))
        return f"\0{len(self._marked) - 1}\0"

    def sites(self, text: str) -> list[Site]:
        sites = []
        for row, line in enumerate(text.split("\n"), start=1):
            parts, column = _MARK.split(line), 1
            for before, number in zip(parts[::2], parts[1::2], strict=False):
                column += len(before)
                instruction, pointer = self._marked[int(number)]
                sites.append(_site(row, column, instruction, pointer, self._base(pointer)))
        return sites

    def _base(self, pointer: Value) -> Value:
        """What it is offset from. An unrolled loop makes a long chain, which is walked once."""
        base = pointer
        while isinstance(base, ins.Offset):
            base = self._bases.get(base, base.operands[0])
        self._bases[pointer] = base
        return base


def unmarked(text: str) -> str:
    return _MARK.sub("", text)


def _site(row: int, column: int, instruction: Instruction, pointer: Value, base: Value) -> Site:
    place = _location(instruction, pointer) or Location("", 0)
    callee = instruction.callee if isinstance(instruction, ins.Call) else ""
    return Site(row, column, place.file, place.line, callee, *_variable(base))


def _location(instruction: Instruction, pointer: Value) -> Location | None:
    """An access that LLVM has moved out of a loop knows only its function. Its pointer may know."""
    own = instruction.locate()
    if (own and own.column) or not isinstance(pointer, Instruction):
        return own
    return pointer.locate() or own


def _variable(pointer: Value) -> tuple[str, int]:
    match pointer:
        case Hidden(role=Role.SHARED):
            return DYNAMIC_SHARED, 0
        case Allocation(extension=""):
            return pointer.name.partition(".")[0], pointer.size
        case ins.Call(callee="cocl_pointer", operands=[ins.Binary(operands=[Hidden(), _])]):
            return pointer.name, 0
    return "", 0
