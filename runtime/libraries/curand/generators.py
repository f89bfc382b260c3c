"""The generators. Each lays out its numbers in the order that cuRAND's has."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar

import numpy as np

from cocl.runtime.libraries.curand import Status, sobol
from cocl.runtime.libraries.host import upload
from cocl.runtime.libraries.kernels import Source
from cocl.runtime.libraries.objects import Context
from cocl.runtime.libraries.scratch import Block, keep
from cocl.runtime.streams import Scheduler, Stream

_SOURCE = Source(__file__, "generate.cl")
GROUP = 128
_STATE_BYTES = 48  # of the largest, Philox


class Ordering(StrEnum):
    BEST = "CURAND_ORDERING_PSEUDO_BEST"
    DEFAULT = "CURAND_ORDERING_PSEUDO_DEFAULT"
    DYNAMIC = "CURAND_ORDERING_PSEUDO_DYNAMIC"
    LEGACY = "CURAND_ORDERING_PSEUDO_LEGACY"
    QUASI = "CURAND_ORDERING_QUASI_DEFAULT"
    SEEDED = "CURAND_ORDERING_PSEUDO_SEEDED"


@dataclass(frozen=True)
class Distribution:
    """`name` and `type` are as in distributions.cl."""

    name: str
    type: str
    shape: tuple[float, float] = (0, 0)  # the mean and the deviation

    @property
    def item_size(self) -> int:
        return 8 if self.type in ("double", "ulong") else 4

    @property
    def width(self) -> int:
        """How many values an engine draws together."""
        return 2 if self.name.endswith("NORMAL") else 1

    @property
    def macros(self) -> dict[str, str | int]:
        is_double = self.type == "double" or self.name == "POISSON"
        real = "double" if is_double else "float"
        return {"DISTRIBUTION": self.name, "T": self.type, "REAL": real, "IS_DOUBLE": is_double}


WORDS = Distribution("BITS", "uint")


class Generator(Context, ABC):
    STALE = Status.NOT_INITIALIZED
    ORDERINGS: ClassVar[set[Ordering]]

    is_on_host = False
    word = "uint"
    position = 0  # of the next draw
    ordering = Ordering.DEFAULT
    _memory: tuple[Scheduler, Block] | None = None  # what `_set_up` made, and on which device

    def restart(self) -> None:
        """A setting has changed."""
        self._memory = None

    def seek(self, position: int) -> None:
        self.position = position
        self.restart()

    @contextmanager
    def prepared(self, stream: Stream) -> Iterator[int]:
        """The address of what the generator keeps on the device, for work on `stream`."""
        held = self._memory
        memory = held[1] if held and held[0] is stream.scheduler else self._set_up(stream)
        if not stream.capture:  # a graph might never run
            self._memory = stream.scheduler, memory
        yield memory.address
        keep(stream, memory)

    @abstractmethod
    def _set_up(self, stream: Stream) -> Block: ...

    @abstractmethod
    def multiple(self, distribution: Distribution) -> int:
        """What the number of values in a call must be a multiple of."""

    @abstractmethod
    def fill(self, stream: Stream, output: int, count: int, distribution: Distribution) -> None: ...

    def _advance(self, draws: int) -> None:
        self.position = (self.position + draws) % 2**64


class Pseudo(Generator):
    """Lanes take turns. Their states stay on the device, as skipping ahead is slow."""

    ORDERINGS: ClassVar = set(Ordering) - {Ordering.QUASI, Ordering.SEEDED}
    seed = 0

    @property
    @abstractmethod
    def lanes(self) -> int: ...

    def reseed(self, seed: int) -> None:
        """As in cuRAND, the position in the sequence stays."""
        self.seed = seed
        self.restart()


class Engine(Pseudo):
    """A generator of the device API, with a subsequence in each lane."""

    ENGINE: ClassVar[str]
    RUN = 1  # values in a turn, if it is not one draw

    def multiple(self, distribution: Distribution) -> int:
        return distribution.width

    def _set_up(self, stream: Stream) -> Block:
        states = Block(stream, self.lanes * _STATE_BYTES)
        kernel = _SOURCE.kernel(stream, "start_lanes", GROUP, ENGINE=self.ENGINE, **WORDS.macros)
        turn = self.position // self.RUN
        kernel.launch(stream, self.lanes // GROUP, states.address, self.seed, turn, self.RUN)
        return states

    def fill(self, stream: Stream, output: int, count: int, distribution: Distribution) -> None:
        by_runs = self.RUN > 1
        steps = count if by_runs else count // distribution.width
        busy_lanes = min(self.lanes, math.ceil((self.position % self.RUN + steps) / self.RUN))
        name = "fill_by_runs" if by_runs else "fill_by_draws"
        kernel = _SOURCE.kernel(stream, name, GROUP, ENGINE=self.ENGINE, **distribution.macros)
        with self.prepared(stream) as states:
            values = states, self.lanes, self.position, output, steps, *distribution.shape
            kernel.launch(stream, math.ceil(busy_lanes / GROUP), *values)
        self._advance(steps)


class Xorwow(Engine):
    ENGINE = "xorwow"
    ORDERINGS: ClassVar = set(Ordering) - {Ordering.QUASI}
    lanes = 4096


class Philox(Engine):
    ENGINE = "philox"
    RUN = 4
    lanes = 65536


class Mrg(Engine):
    ENGINE = "mrg"

    @property
    def lanes(self) -> int:
        return 4096 if self.ordering is Ordering.LEGACY else 81920


class Sobol(Generator):
    ORDERINGS: ClassVar = {Ordering.QUASI}
    dimensions = 1

    def __init__(self, bits: int, *, is_scrambled: bool) -> None:
        self.word = "uint" if bits == 32 else "ulong"
        self._directions = sobol.directions(bits, is_scrambled)
        self._shifts = sobol.shifts(bits) * is_scrambled

    def _set_up(self, stream: Stream) -> Block:
        rows = slice(self.dimensions)
        table = np.column_stack((self._directions[rows], self._shifts[rows]))
        return upload(stream, table.tobytes())

    def multiple(self, distribution: Distribution) -> int:
        return self.dimensions

    def fill(self, stream: Stream, output: int, count: int, distribution: Distribution) -> None:
        points = count // self.dimensions
        groups = math.ceil(points / GROUP), self.dimensions
        macros = distribution.macros | {"WORD": self.word}
        kernel = _SOURCE.kernel(stream, "fill_from_sobol", GROUP, **macros)
        with self.prepared(stream) as table:
            kernel.launch(stream, groups, table, self.position, output, points, *distribution.shape)
        self._advance(points)
