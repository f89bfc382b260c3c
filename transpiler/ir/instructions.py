"""Instructions and the blocks that hold them. Each docstring gives the operands in order."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum
from typing import Self

from cocl.transpiler.errors import CompileError, Location
from cocl.transpiler.ir.types import Type
from cocl.transpiler.ir.values import Function, Value, Variable

Locator = Callable[[], Location | None]  # only errors need a location, so it is found on demand
Prototype = tuple[Type, ...]  # of a function: the types of its result and of its parameters


def nowhere() -> None:
    """The locator of code that has no source."""


@dataclass(eq=False, repr=False)
class Instruction(Value):
    operands: list[Value]
    _: KW_ONLY
    locate: Locator = nowhere
    declared: bool = False  # the source keeps this value in a variable called `name`

    def __copy__(self) -> Self:
        """As `copy` would do unaided, in a third of the time."""
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__.copy()
        return twin

    @property
    def has_effect(self) -> bool:
        """Whether it must run, and in order, even if its result is unused."""
        return False

    def error(self, message: str) -> CompileError:
        return CompileError(message, self.locate())

    def unsupported(self, construct: str) -> CompileError:
        return self.error(f"{construct} is not supported in device code")


class Effect(Instruction):
    @property
    def has_effect(self) -> bool:
        return True


@dataclass(eq=False, repr=False)
class Binary(Instruction):
    """left, right. `op` and `flags` are LLVM's."""

    op: str
    flags: frozenset[str] = frozenset()


class Negate(Instruction):
    """a floating-point number"""


@dataclass(eq=False, repr=False)
class Compare(Instruction):
    """left, right. The predicate is that of `icmp` or `fcmp`, by the operands' type."""

    predicate: str


@dataclass(eq=False, repr=False)
class Cast(Instruction):
    """value. A `bitcast` to the same type is a copy."""

    op: str
    flags: frozenset[str] = frozenset()


class Select(Instruction):
    """condition, value if true, value if false"""


@dataclass(eq=False, repr=False)
class Phi(Instruction):
    """one value for each of `sources`"""

    sources: list["Block"]

    def value_from(self, source: "Block") -> Value:
        return self.operands[self.sources.index(source)]


@dataclass(eq=False, repr=False)
class Extract(Instruction):
    """compound"""

    path: tuple[int, ...]


@dataclass(eq=False, repr=False)
class Insert(Instruction):
    """compound, new member"""

    path: tuple[int, ...]


@dataclass(eq=False, repr=False)
class Offset(Instruction):
    """pointer, signed index: the pointer moved by index * stride bytes."""

    stride: int
    unsigned: bool = False  # the index is an extended `uint`, and leads to an element of an array


@dataclass(eq=False, repr=False)
class Recover(Instruction):
    """address: the pointer from which some run of the cast `origin` took that address."""

    origin: Value


@dataclass(eq=False, repr=False)
class Access(Instruction):
    """An instruction that reads or writes the memory at its first operand."""

    alignment: int
    volatile: bool = False

    @property
    def pointer(self) -> Value:
        return self.operands[0]

    @property
    def has_effect(self) -> bool:
        return True


@dataclass(eq=False, repr=False)
class Load(Access):
    """pointer"""

    stable: bool = False  # threads of a block that read one address here get one value

    @property
    def has_effect(self) -> bool:
        return self.volatile


class Store(Access):
    """pointer, value"""


@dataclass(eq=False, repr=False)
class Atomic(Access):
    """pointer, value; for "cas": pointer, expected, new. Gives the old value, in relaxed order."""

    op: str = field(kw_only=True)


@dataclass(eq=False, repr=False)
class Call(Instruction):
    """the arguments. After lowering, the callee is an OpenCL built-in or is in the prelude."""

    callee: str
    pure: bool = False  # the result depends on nothing but the arguments and the launch
    signed: bool | None = None  # which overload of a built-in takes the integer arguments
    alignments: tuple[int, ...] = ()  # of each argument, where LLVM states them

    @property
    def has_effect(self) -> bool:
        return not self.pure


@dataclass(eq=False, repr=False)
class Assembly(Call):
    """the inputs of inline PTX. `constraints` has those of the outputs first."""

    text: str = field(kw_only=True)
    constraints: tuple[str, ...] = field(kw_only=True)


@dataclass(eq=False, repr=False)
class Invoke(Effect):
    """callee, the arguments: a call of the program's own code that LLVM has not inlined."""

    prototype: Prototype
    candidates: tuple[Function, ...] = ()  # all that the callee may be


@dataclass(eq=False, repr=False)
class Index(Instruction):
    """No operands: one dimension of threadIdx, blockIdx, blockDim or gridDim."""

    variable: str
    dimension: int


class Wait(Enum):
    """What a `Sync` waits for, and what it gives."""

    BARRIER = "barrier"  # all live threads of the block
    COUNT = "count"  # predicate: a barrier that counts the threads where it is not zero
    WARP = "warp"  # mask: the live lanes in the mask, as do those that follow
    SHUFFLE = "shuffle"  # mask, value, lane or distance, clamp and segment mask
    BALLOT = "ballot"  # mask, predicate
    MATCH = "match"  # mask, 64-bit value
    REDUCE = "reduce"  # mask, value
    ACTIVE = "active"  # lanes of the warp that lag behind; gives the mask of those that came here
    CONVERGE = "converge"  # the same, with no result
    YIELD = "yield"  # nothing, but lets the block's other threads run

    @property
    def spans_block(self) -> bool:
        return self in (Wait.BARRIER, Wait.COUNT)

    @property
    def has_mask(self) -> bool:
        return self in (Wait.WARP, Wait.SHUFFLE, Wait.BALLOT, Wait.MATCH, Wait.REDUCE)


@dataclass(eq=False, repr=False)
class Sync(Effect):
    """A point where threads of one block meet. `Wait` lists the operands."""

    wait: Wait
    mode: str = ""  # PTX's name for the kind of shuffle or reduction
    aligned: bool = False  # the program promises that a warp's lanes come here together


@dataclass(eq=False, repr=False)
class Assign(Effect):
    """value"""

    variable: Variable


@dataclass(eq=False, repr=False)
class Terminator(Effect):
    targets: list["Block"]
    unroll: bool = field(default=True, kw_only=True)  # whether a loop closed here may be unrolled


class Jump(Terminator):
    """no operands"""


class Branch(Terminator):
    """condition. The first target is taken if it holds."""


@dataclass(eq=False, repr=False)
class Switch(Terminator):
    """selector. The last target is the default, and the others go with `cases`."""

    cases: list[int]


class Return(Terminator):
    """no operands. The thread ends."""


class Leave(Terminator):
    """the result, if there is one. A device function goes back to its caller."""


@dataclass(eq=False, repr=False)
class Block:
    name: str
    instructions: list[Instruction] = field(default_factory=list)

    def __iter__(self) -> Iterator[Instruction]:
        return iter(self.instructions)

    def __repr__(self) -> str:
        return f"<Block {self.name}>"

    @property
    def phis(self) -> list[Phi]:
        phis = []
        for each in self.instructions:
            if not isinstance(each, Phi):
                break
            phis.append(each)
        return phis

    @property
    def terminator(self) -> Terminator:
        return self.instructions[-1]  # type: ignore[return-value]

    @property
    def successors(self) -> list["Block"]:
        targets = self.terminator.targets
        return targets[:] if len(targets) < 2 else list(dict.fromkeys(targets))

    def retarget(self, old: "Block", new: "Block") -> None:
        """Go to `new` wherever this block went to `old`."""
        targets = self.terminator.targets
        targets[:] = [new if target is old else target for target in targets]

    def rename_source(self, old: "Block", new: "Block") -> None:
        """Tell the phis that what came from `old` now comes from `new`."""
        for phi in self.phis:
            phi.sources = [new if source is old else source for source in phi.sources]
