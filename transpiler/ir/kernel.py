"""Kernels, device functions and modules. By the time of the passes, a kernel is one function."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import attrgetter
from typing import Self, TypeVar

from cocl.runtime.module_format import Role
from cocl.transpiler.ir.graph import Dominators, reverse_postorder
from cocl.transpiler.ir.instructions import Block, Instruction, Leave, Phi, Prototype, Terminator
from cocl.transpiler.ir.types import I64, Pointer, Space
from cocl.transpiler.ir.values import (
    Aggregate,
    Allocation,
    Function,
    Global,
    Hidden,
    Parameter,
    StructParameter,
    Value,
    Variable,
)

V = TypeVar("V", bound=Value)

_HIDDEN_POINTERS = {
    Role.HEAP: Pointer(Space.GLOBAL),
    Role.CONSTANTS: Pointer(Space.CONSTANT),
    Role.SHARED: Pointer(Space.SHARED),
}


@dataclass
class Layout:
    """Where a module's variables lie in its data segment."""

    offsets: dict[Global, int] = field(default_factory=dict)
    constant_size: int = 0


@dataclass(eq=False)
class Routine:
    """A kernel or a device function."""

    name: str
    display_name: str
    parameters: list[Parameter | StructParameter]
    entry: Block

    def blocks(self) -> list[Block]:
        """The reachable blocks, each after those that dominate it."""
        return reverse_postorder(self.entry, attrgetter("successors"))

    def dominators(self) -> Dominators[Block]:
        return Dominators(self.entry, attrgetter("successors"))

    def instructions(self) -> Iterator[Instruction]:
        return chain.from_iterable(map(attrgetter("instructions"), self.blocks()))

    def find(self, kind: type[V]) -> list[V]:
        """The instructions of one class."""
        return [each for each in self.instructions() if isinstance(each, kind)]

    def exits(self) -> list[Block]:
        """The blocks that go back to the caller."""
        return [block for block in self.blocks() if isinstance(block.terminator, Leave)]

    def operands(self, kind: type[V]) -> list[V]:
        """The values of one class that are used, in order of first use."""
        used = [value for each in self.instructions() for value in each.operands]
        return list(dict.fromkeys([value for value in used if isinstance(value, kind)]))

    def users(self) -> Mapping[Value, list[Instruction]]:
        """Who uses each value, once for each use."""
        users: dict[Value, list[Instruction]] = defaultdict(list)
        for instruction in self.instructions():
            for operand in instruction.operands:
                users[operand].append(instruction)
        return users

    def substitute(self, replacements: Mapping[Value, Value]) -> None:
        for instruction in self.instructions():
            instruction.operands = _replaced(instruction.operands, replacements)

    def clone(self) -> Self:
        """A copy with blocks and instructions of its own."""
        blocks = {block: Block(block.name, list(map(copy, block))) for block in self.blocks()}
        copies: dict[Value, Value] = {}
        for old, new in blocks.items():
            copies.update(zip(old, new, strict=True))
            for instruction in new:
                if isinstance(instruction, Phi):
                    instruction.sources = [blocks[each] for each in instruction.sources]
                elif isinstance(instruction, Terminator):
                    instruction.targets = [blocks[each] for each in instruction.targets]
        clone = replace(self, entry=blocks[self.entry])
        clone.substitute(copies)
        return clone


def _replaced(values: list[Value], replacements: Mapping[Value, Value]) -> list[Value]:
    return [
        Aggregate(each.type, _replaced(each.members, replacements))
        if type(each) is Aggregate
        else replacements.get(each, each)
        for each in values
    ]


@dataclass(eq=False)
class Kernel(Routine):
    address: int = 0  # what a pointer to it holds in device code
    max_threads: int | None = None
    min_blocks: int | None = None
    fast_math: bool = False
    communicates: bool = False  # threads may read what others of the same launch wrote
    is_closed: bool = False  # parameters in different allocations never reach the same memory
    # In some forms a work-item carries several threads, and this numbers the current one. Each
    # has its own instance of every `Variable` but the counters, and of private memory.
    slot: Variable | None = None
    counters: frozenset[Variable] = frozenset()  # the slot, and the others that the threads share
    layout: Layout = field(default_factory=Layout)
    hidden: dict[Role, Hidden] = field(default_factory=dict)
    # Holds the private memory whose addresses are kept as integers.
    arena: Allocation = field(
        default_factory=lambda: Allocation(Pointer(Space.PRIVATE), 0, 1, name="cocl_arena")
    )

    def argument(self, role: Role) -> Hidden:
        """The hidden argument for `role`. Asking for it adds it to the kernel's signature."""
        if role not in self.hidden:
            type = _HIDDEN_POINTERS.get(role, I64)
            self.hidden[role] = Hidden(type, role, name=f"cocl_{role}")
        return self.hidden[role]


class FinishedKernel(Kernel):
    """One that no longer changes, so each walk over it is made once."""

    def __init__(self, kernel: Kernel) -> None:
        super().__init__(**vars(kernel))
        self._blocks = kernel.blocks()
        self._instructions = [each for block in self._blocks for each in block.instructions]
        self._users = super().users()

    def blocks(self) -> list[Block]:
        return self._blocks

    def instructions(self) -> Iterator[Instruction]:
        return iter(self._instructions)

    def operands(self, kind: type[V]) -> list[V]:
        return [value for value, users in self._users.items() if isinstance(value, kind) and users]

    def users(self) -> Mapping[Value, list[Instruction]]:
        return self._users


@dataclass
class Definition:
    """A device function. It is read on demand: what no kernel reaches need not be supported."""

    prototype: Prototype
    read: Callable[[], Routine]


@dataclass
class Module:
    kernels: list[Kernel]
    variables: list[Global]
    functions: dict[Function, Definition]  # those that LLVM has left
