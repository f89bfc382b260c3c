"""Transforms of powers of two on a GPU, by kernels of cocl's own.

Their speed comes from making few passes over memory, with long lines in local memory. OpenCL tells
VkFFT of only 48 KiB of that on NVIDIA, where there is several times as much.
"""

import math
from typing import NamedTuple

from cocl.runtime.capabilities import KIB, Capabilities
from cocl.runtime.libraries.cufft.problems import Problem
from cocl.runtime.libraries.kernels import Kernel, Source
from cocl.runtime.libraries.numbers import Type
from cocl.runtime.libraries.scratch import Block, keep
from cocl.runtime.streams import Stream

_SOURCE = Source(__file__, "stockham.cl")


def suits(problem: Problem) -> bool:
    has_pairs = not problem.is_real or problem.lengths[-1] > 2
    return has_pairs and all(each.bit_count() == 1 for each in problem.lengths)


class _Tile(NamedTuple):
    """What a work-group transforms."""

    points: int  # in a line
    lines: int
    radix: int  # the points that a thread holds

    @property
    def first_radix(self) -> int:
        """What is left for the first stage, if all the others take `radix`."""
        left = self.points
        while left > self.radix:
            left //= self.radix
        return left


def _capacity(capabilities: Capabilities) -> int:
    """The most bytes in a tile. Local memory also holds its gaps, and a thread 256 bytes."""
    room = min(capabilities.local_memory * 3 // 4, 128 * KIB, 256 * capabilities.max_threads)
    return 1 << room.bit_length() - 1


def _tile(capacity: int, size: int, points: int, width: int) -> _Tile:
    """As measured on Hopper. `width` is the bytes to read side by side, if lines are strided."""
    radix = min(256 // size if points > (256 if width else 4096) else 16, points)
    while not width and radix > 2 and radix**2 > points:  # so that threads read side by side
        radix //= 2
    if points * width >= capacity:  # two narrower tiles keep a compute unit busier
        width //= 2
    lines = max(width // size, 128 * radix // points, 1)
    return _Tile(points, min(lines, capacity // size // points), radix)


def _tiles(capacity: int, size: int, length: int, inner: int) -> list[_Tile]:
    """One for each pass over an axis whose points have `size` bytes."""
    if inner == 1 and length * size <= capacity:
        return [_tile(capacity, size, length, 0)]
    bits = length.bit_length() - 1
    # Tiles are at least 64 bytes wide, or 32 if then one pass will do.
    count = 1 if length * 32 <= capacity else math.ceil(bits / math.log2(capacity / 64))
    return [_tile(capacity, size, 1 << (bits + i) // count, 128) for i in range(count)]


class _Axis:
    """The passes over an axis of `arrays` arrays, each of `length` by `inner` complex numbers."""

    def __init__(
        self, stream: Stream, problem: Problem, is_inverse: bool,
        arrays: int, length: int, inner: int, is_real: bool,
    ) -> None:  # fmt: skip
        type = Type.DOUBLE_COMPLEX if problem.is_double else Type.COMPLEX
        pitches = [length * inner + (is_real and problem.is_in_place), length * inner + is_real]
        source_pitch, target_pitch = reversed(pitches) if is_inverse else pitches
        self._size = arrays * target_pitch * type.size
        self._spare: Block | None = None
        self._passes: list[tuple[Kernel, int, int]] = []  # with the numbers of groups and lines
        capacity, done = _capacity(stream.scheduler.backend.capabilities), 1
        for tile in _tiles(capacity, type.size, length, inner):
            kernel = _SOURCE.kernel(
                stream, "pass", tile.lines * tile.points // tile.radix, MAX_REGISTERS=128,
                SUM=type.cl, IS_INVERSE=is_inverse, LENGTH=length, INNER=inner, DONE=done,
                POINTS=tile.points, RADIX=tile.radix, FIRST_RADIX=tile.first_radix,
                SOURCE_PITCH=source_pitch, TARGET_PITCH=target_pitch,
                JOINS=is_real and is_inverse and done == 1,
                SPLITS=is_real and not is_inverse and done * tile.points == length,
            )  # fmt: skip
            lines = arrays * inner * length // tile.points
            self._passes.append((kernel, math.ceil(lines / tile.lines), lines))
            done, source_pitch = done * tile.points, target_pitch

    def run(self, stream: Stream, source: int, target: int) -> None:
        """Only the last pass can work in place. The others go to and fro."""
        count, places = len(self._passes), [target, target]
        if count > 2 or (count == 2 and source == target):
            self._spare = self._spare or Block(stream, self._size)
            places[1] = self._spare.address
        targets = [places[left % 2] for left in reversed(range(count))]
        if count % 2:
            targets = [*targets[1:], target]
        for (kernel, groups, lines), place in zip(self._passes, targets, strict=True):
            kernel.launch(stream, groups, source, place, lines)
            source = place
        if self._spare:
            keep(stream, self._spare)


class Application:
    """The kernels for a problem, and any memory that they need."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._axes: dict[bool, list[_Axis]] = {}

    def _plan(self, stream: Stream, is_inverse: bool) -> list[_Axis]:
        """From the last axis to the first."""
        problem, (shape, _) = self._problem, self._problem.spectrum
        axes: list[_Axis] = []
        for index in range(len(shape) - 1, 0, -1):
            is_real = problem.is_real and not axes
            sizes = math.prod(shape[:index]), shape[index] - is_real, math.prod(shape[index + 1 :])
            axes.append(_Axis(stream, problem, is_inverse, *sizes, is_real))
        return axes

    def run(self, stream: Stream, source: int, target: int, is_inverse: bool) -> None:
        """A real problem's inverse may overwrite its source."""
        if is_inverse not in self._axes:
            self._axes[is_inverse] = self._plan(stream, is_inverse)
        last, *others = self._axes[is_inverse]
        before, after = (others, []) if is_inverse and self._problem.is_real else ([], others)
        for each in before:
            each.run(stream, source, source)
        last.run(stream, source, target)
        for each in after:
            each.run(stream, target, target)
