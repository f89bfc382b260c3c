"""What a repair of the source is given, and what it answers with."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

HOST_CALL = re.compile(r"reference to __host__ function '(.+)' in __host__ __device__ function")


@dataclass(frozen=True)
class Place:
    """What a diagnostic points at. One character of `text` is one byte of the file."""

    file: str
    text: str
    offset: int
    message: str

    @property
    def statement_start(self) -> int:
        return max(self.text.rfind(mark, 0, self.offset) for mark in ";{}") + 1

    @property
    def statement(self) -> tuple[int, int]:
        return self.statement_start, self.text.find(";", self.offset)

    @property
    def head(self) -> str:
        """The part of the statement that comes before this place."""
        return self.text[self.statement_start : self.offset]


@dataclass(frozen=True, order=True)
class Edit:
    """Replaces part of a file."""

    file: str
    start: int
    end: int
    replacement: str


Repair = Callable[[Place, list[Place]], Iterator[Edit]]  # takes an error and its notes
