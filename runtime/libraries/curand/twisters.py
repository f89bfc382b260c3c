"""The Mersenne twisters, whose lanes all make a round of words at a time."""

import math
from abc import abstractmethod
from pathlib import Path
from typing import ClassVar

import numpy as np

from cocl.runtime.errors import require
from cocl.runtime.libraries import host
from cocl.runtime.libraries.curand import Status
from cocl.runtime.libraries.curand.generators import GROUP, WORDS, Distribution, Ordering, Pseudo
from cocl.runtime.libraries.curand.twister_jumps import DEGREE, jumps
from cocl.runtime.libraries.kernels import Kernel, Source, cooperating
from cocl.runtime.libraries.scratch import Block, keep, scratch
from cocl.runtime.streams import Stream

_SOURCE = Source(__file__, "twisters.cl")
_LANE_GROUP = 208
_FURTHEST = 2**36  # an offset is reached by making all the words before it


class Twister(Pseudo):
    # In words, as twisters.cl explains.
    STATE: ClassVar[int]
    ROUND: ClassVar[int]
    TURN: ClassVar[int]

    _made = 0  # how many words the rounds so far have had

    @property
    def _pitch(self) -> int:
        return self.STATE + self.ROUND

    def reseed(self, seed: int) -> None:
        """As in cuRAND, another seed starts the sequence again."""
        if seed != self.seed:
            super().reseed(seed)
            self.position = 0

    def seek(self, position: int) -> None:
        require(position <= _FURTHEST, "a Mersenne twister cannot skip so far", Status.TYPE_ERROR)
        super().seek(position)

    def multiple(self, distribution: Distribution) -> int:
        return 1

    def fill(self, stream: Stream, output: int, count: int, distribution: Distribution) -> None:
        """The host counts the rounds, so it takes part in each launch of a graph."""
        kernel = self._kernel(stream, "hand_out", GROUP, distribution)
        host.now_or_replayed(
            stream, lambda on: self._hand_out(on, kernel, output, count, distribution)
        )

    def _hand_out(
        self, stream: Stream, kernel: Kernel, output: int, count: int, distribution: Distribution
    ) -> None:
        extend, size = self._lane_kernel(stream, "extend"), self.lanes * self.ROUND
        with self.prepared(stream) as rows:
            while count:
                while self._made <= self.position:
                    extend.launch(stream, self.lanes, rows, rows, self._pitch)
                    self._made += size
                part = min(count, self._made - self.position)
                values = rows, self.lanes, self.position % size, output, part, *distribution.shape
                kernel.launch(stream, math.ceil(part / GROUP), *values)
                output, count = output + part * distribution.item_size, count - part
                self._advance(part)

    def _set_up(self, stream: Stream) -> Block:
        self._made = 0
        return self._seeded_rows(stream)

    @abstractmethod
    def _seeded_rows(self, stream: Stream) -> Block: ...

    def _kernel(self, stream: Stream, name: str, group: int, distribution: Distribution) -> Kernel:
        sizes = {"STATE": self.STATE, "ROUND": self.ROUND, "TURN": self.TURN}
        return _SOURCE.kernel(stream, name, group, **sizes, **distribution.macros)

    def _lane_kernel(self, stream: Stream, name: str) -> Kernel:
        """A kernel with a group for each lane."""
        return self._kernel(stream, name, cooperating(stream, _LANE_GROUP), WORDS)


def _stirred(words: list[int]) -> list[int]:
    """The authors' way to spread a seed, which is the first word, over a state."""
    state = [words[0] % 2**32]
    for index, word in enumerate(words[1:], 1):
        state.append((word ^ 1812433253 * (state[-1] ^ state[-1] >> 30) + index) % 2**32)
    return state


class Mt19937(Twister):
    """The lanes are parts of one sequence."""

    STATE, ROUND, TURN = 624, 624, 8
    lanes = 8192
    _SPACING = 2048  # the binary logarithm of the distance between them
    _DOUBLINGS = 8  # from one lane to as many as jump together

    def _seeded_rows(self, stream: Stream) -> Block:
        row_size, length = 4 * self._pitch, DEGREE + self.STATE
        rows = Block(stream, self.lanes * row_size)
        first = np.array(_stirred([self.seed] + [0] * (self.STATE - 1)), "u4")
        host.write(stream, rows.address + 4 * self.ROUND, first.tobytes())
        extend, jump = (self._lane_kernel(stream, name) for name in ("extend", "jump"))
        exponents = [np.array(each, "i4") for each in jumps(self._SPACING, self._DOUBLINGS + 1)]
        tables = [(host.upload(stream, each.tobytes()), each.size) for each in exponents]
        with scratch(stream, 4 * length << self._DOUBLINGS) as long_rows:
            done = 1
            while done < self.lanes:
                scale = min(done.bit_length() - 1, self._DOUBLINGS)
                (table, size), count = tables[scale], 1 << scale
                target = rows.address + done * row_size
                extend.launch(stream, count, target - count * row_size, long_rows, length)
                jump.launch(stream, count, long_rows, length, table.address, size, target)
                done += count
        keep(stream, tables)
        return rows


class Mtgp32(Twister):
    """Each lane has a recurrence of its own."""

    STATE, ROUND, TURN = 351, 4096, 256

    @property
    def lanes(self) -> int:
        return 64 if self.ordering is Ordering.LEGACY else 192

    def _seeded_rows(self, stream: Stream) -> Block:
        file = Path(__file__).with_name("mtgp32.txt")
        constants = np.loadtxt(file, "u4", converters=lambda text: int(text, 16))[: self.lanes]
        rows = np.zeros((self.lanes, self._pitch), "u4")
        for lane, (third, fourth) in enumerate(constants[:, 5:7].tolist()):
            hidden = third ^ fourth << 16 & 0xFFFFFFFF
            folded = hidden + (hidden >> 16)
            filler = (folded + (folded >> 8) & 0xFF) * 0x01010101
            seed = (self.seed ^ self.seed >> 32) + lane + 1
            rows[lane, self.ROUND :] = _stirred([seed, hidden] + [filler] * (self.STATE - 2))
        return host.upload(stream, rows.tobytes() + constants.tobytes())
