"""Types, with the sizes and alignments of CUDA's data layout."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property


class Space(Enum):
    """Where a pointer leads. The values are LLVM's numbers for NVPTX."""

    GENERIC = 0
    GLOBAL = 1
    SHARED = 3
    CONSTANT = 4
    PRIVATE = 5


def align_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


class Type:
    """The base of all types. `size` includes tail padding, like C's `sizeof`."""

    @property
    def size(self) -> int:
        raise NotImplementedError

    @property
    def alignment(self) -> int:
        return max(self.size, 1)


@dataclass(frozen=True)
class Void(Type):
    @property
    def size(self) -> int:
        return 0


@dataclass(frozen=True)
class Int(Type):
    """An integer of any width. It has no sign: operations do."""

    bits: int

    @cached_property
    def size(self) -> int:
        return 1 << ((self.bits - 1) // 8).bit_length()

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1

    def __str__(self) -> str:
        return f"i{self.bits}"


@dataclass(frozen=True)
class Float(Type):
    bits: int

    @property
    def size(self) -> int:
        return self.bits // 8

    def __str__(self) -> str:
        return f"f{self.bits}"


@dataclass(frozen=True)
class Pointer(Type):
    """A pointer. Memory is untyped: `element` only chooses how accesses are printed."""

    space: Space = Space.GENERIC
    element: Type = Int(8)

    @property
    def size(self) -> int:
        return 8


class Compound(Type):
    """An array or a struct."""

    def __len__(self) -> int:
        raise NotImplementedError

    def member(self, index: int) -> tuple[Type, int]:
        """The type and byte offset of one member."""
        raise NotImplementedError


@dataclass(frozen=True)
class Array(Compound):
    element: Type
    count: int

    @property
    def size(self) -> int:
        return self.element.size * self.count

    @property
    def alignment(self) -> int:
        return self.element.alignment

    def __len__(self) -> int:
        return self.count

    def member(self, index: int) -> tuple[Type, int]:
        return self.element, index * self.element.size


@dataclass(frozen=True)
class Struct(Compound):
    fields: tuple[Type, ...]
    packed: bool = False

    @cached_property
    def _offsets(self) -> list[int]:
        """Where each field starts, and then where the struct ends."""
        offsets, end = [], 0
        for field in self.fields:
            offsets.append(end if self.packed else align_up(end, field.alignment))
            end = offsets[-1] + field.size
        return [*offsets, align_up(end, self.alignment)]

    @property
    def size(self) -> int:
        return self._offsets[-1]

    @cached_property
    def alignment(self) -> int:
        return 1 if self.packed else max((field.alignment for field in self.fields), default=1)

    def __len__(self) -> int:
        return len(self.fields)

    def member(self, index: int) -> tuple[Type, int]:
        return self.fields[index], self._offsets[index]


VOID = Void()
BOOL, I8, I16, I32, I64, I128 = (Int(bits) for bits in (1, 8, 16, 32, 64, 128))
F32, F64 = Float(32), Float(64)
POINTER = Pointer()


def width(type: Type) -> int:
    """The number of bits in a scalar."""
    return type.bits if isinstance(type, Int) else 8 * type.size


def generic(type: Type) -> Type:
    """`type`, without the space if it is a pointer."""
    return POINTER if isinstance(type, Pointer) else type


def space_of(type: Type) -> Space:
    """The space of a type that must be a pointer."""
    assert isinstance(type, Pointer), type
    return type.space
