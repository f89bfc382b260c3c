"""Expands memcpy, memmove and memset, which OpenCL C lacks, into loads and stores."""

from collections.abc import Callable
from math import gcd

from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import REMOVED, Builder, rewrite
from cocl.transpiler.ir.instructions import Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I64, Int
from cocl.transpiler.ir.values import Constant, Value, integer

_WORD = 4  # with its alignment kept, a run of words becomes one vector access where that pays
_STRAIGHT_WORDS = 64  # longer copies are loops


def expand_block_copies(kernel: Kernel) -> None:
    rewrite(kernel, _expand)


def _expand(builder: Builder, call: Instruction) -> Value | None:
    if not isinstance(call, ins.Call):
        return None
    match call.callee.split(".")[:2], call.operands:
        case ["llvm", "memcpy" | "memmove" as op], [target, source, size, Constant() as volatile]:
            mover = Copy(builder, target, source, call.alignments[:2], bool(volatile.bits))
            mover.run(size, may_overlap=op == "memmove")
        case ["llvm", "memset"], [target, byte, size, Constant() as volatile]:
            _Fill(builder, target, byte, call.alignments[:1] * 2, bool(volatile.bits)).run(size)
        case _:
            return None
    return REMOVED


class Copy:
    def __init__(
        self,
        builder: Builder,
        target: Value,
        source: Value,
        alignments: tuple[int, ...],
        volatile: bool = False,
    ) -> None:
        self.builder = builder
        self.target, self.source = target, source
        self.target_alignment, self.source_alignment = alignments
        self.volatile = volatile

    def run(self, size: Value, may_overlap: bool = False) -> None:
        word = gcd(self.target_alignment, self.source_alignment, _WORD)
        if isinstance(size, Constant) and size.bits <= word * _STRAIGHT_WORDS:
            self.straight(size.bits)
            return
        word = gcd(word, _known_factor(size))
        builder = self.builder
        count = builder.binary("udiv", builder.resize(size, I64), word)
        with builder.when(builder.compare("ne", count, 0)):
            self._loop(count, word, self._direction(count) if may_overlap else lambda step: step)

    def straight(self, size: int) -> None:
        """All loads come before all stores, so the two ranges may overlap."""
        pieces, offset = [], 0
        while offset < size:
            piece = gcd(self.target_alignment, self.source_alignment, _WORD, offset)
            while piece > size - offset:
                piece //= 2
            pieces.append((offset, self._read(piece, offset, 1, offset)))
            offset += piece
        for offset, value in pieces:
            self._write(value, offset, 1, offset)

    def _loop(self, count: Value, word: int, place: Callable[[Value], Value]) -> None:
        def step(done: Value) -> tuple[Value, Value]:
            index = place(done)
            self._write(self._read(word, index, word, word), index, word, word)
            following = self.builder.binary("add", done, 1, "nsw")
            return following, self.builder.compare("ult", following, count)

        self.builder.repeat(integer(I64, 0), step)

    def _direction(self, count: Value) -> Callable[[Value], Value]:
        """Copy backward if the target lies above the source."""
        builder = self.builder
        backward = builder.compare("ugt", self.target, self.source)
        last = builder.binary("sub", count, 1)
        return lambda step: builder.select(backward, builder.binary("sub", last, step), step)

    def _read(self, size: int, index: Value | int, stride: int, multiple: int) -> Value:
        pointer = self.builder.offset(self.source, index, stride)
        alignment = gcd(self.source_alignment, multiple)
        return self.builder.load(Int(8 * size), pointer, alignment, self.volatile)

    def _write(self, value: Value, index: Value | int, stride: int, multiple: int) -> None:
        pointer = self.builder.offset(self.target, index, stride)
        self.builder.store(pointer, value, gcd(self.target_alignment, multiple), self.volatile)


class _Fill(Copy):
    """A copy whose source is one byte, repeated."""

    def _read(self, size: int, index: Value | int, stride: int, multiple: int) -> Value:
        type = Int(8 * size)
        ones = type.mask // 0xFF
        if isinstance(self.source, Constant):
            return integer(type, self.source.bits * ones)
        return self.builder.binary("mul", self.builder.resize(self.source, type), ones)


def _known_factor(size: Value) -> int:
    match size:
        case Constant(bits=factor) | ins.Binary(op="mul", operands=[_, Constant(bits=factor)]):
            return factor
        case ins.Binary(op="shl", operands=[_, Constant(bits=shift)]):
            return 1 << shift
    return 1
