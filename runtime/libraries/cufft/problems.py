"""A transform of packed arrays, which is all that the three methods need to do."""

from typing import NamedTuple


class Problem(NamedTuple):
    batch: int
    lengths: tuple[int, ...]  # each at least 2
    is_real: bool
    is_double: bool
    is_in_place: bool  # then real rows are padded to the size of the complex ones

    @property
    def signal(self) -> tuple[tuple[int, ...], str]:
        """The shape and NumPy's type of what the forward transform takes."""
        if not self.is_real:
            return self.spectrum
        *outer, last = self.lengths
        row = last // 2 * 2 + 2 if self.is_in_place else last
        return (self.batch, *outer, row), "f8" if self.is_double else "f4"

    @property
    def spectrum(self) -> tuple[tuple[int, ...], str]:
        *outer, last = self.lengths
        row = last // 2 + 1 if self.is_real else last
        return (self.batch, *outer, row), "c16" if self.is_double else "c8"
