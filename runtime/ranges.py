"""Bookkeeping for ranges of addresses."""

import ctypes
import mmap
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator
from typing import Generic, Protocol, TypeVar


def round_up(value: int, step: int) -> int:
    return -(-value // step) * step


def address_of(pages: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(pages))


class Range(Protocol):
    @property
    def address(self) -> int: ...

    @property
    def size(self) -> int: ...


_Range = TypeVar("_Range", bound=Range)


class RangeMap(Generic[_Range]):
    """Disjoint ranges, searched by bisection."""

    def __init__(self) -> None:
        self._starts: list[int] = []
        self._ranges: dict[int, _Range] = {}

    def __iter__(self) -> Iterator[_Range]:
        return iter(list(self._ranges.values()))

    def add(self, item: _Range) -> None:
        self._ranges[item.address] = item
        insort(self._starts, item.address)

    def remove(self, item: _Range) -> None:
        del self._starts[bisect_left(self._starts, item.address)]
        del self._ranges[item.address]

    def find(self, address: int, size: int = 1) -> _Range | None:
        """The last range that overlaps these bytes."""
        if index := bisect_right(self._starts, address + size - 1):
            item = self._ranges[self._starts[index - 1]]
            if address < item.address + item.size:
                return item
        return None


class FreeList:
    """Free ranges. Neighbours merge, and a request takes the smallest range that fits."""

    def __init__(self) -> None:
        self._by_size: list[tuple[int, int]] = []
        self._end_of: dict[int, int] = {}
        self._start_of: dict[int, int] = {}

    def take(self, size: int) -> int | None:
        index = bisect_left(self._by_size, (size, 0))
        if index == len(self._by_size):
            return None
        found, start = self._by_size[index]
        self.remove(start)
        if found > size:
            self._insert(start + size, start + found)
        return start

    def give(self, start: int, size: int) -> int:
        """Add a range, and return the size of the free range that it is now part of."""
        end = start + size
        if end in self._end_of:
            end = self.remove(end)
        if start in self._start_of:
            start = self._start_of[start]
            self.remove(start)
        self._insert(start, end)
        return end - start

    def remove(self, start: int) -> int:
        """Drop the free range that begins at `start`, and return its end."""
        end = self._end_of.pop(start)
        del self._start_of[end]
        del self._by_size[bisect_left(self._by_size, (end - start, start))]
        return end

    def _insert(self, start: int, end: int) -> None:
        self._end_of[start] = end
        self._start_of[end] = start
        insort(self._by_size, (end - start, start))
