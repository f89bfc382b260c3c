"""The calls of libraries that libcocl repeats: those that come to a launch or two, and recur.

An entry point offers its work, and `keeper` then has the offer learnt.
"""

import ctypes
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cocl.runtime.abi import HOST
from cocl.runtime.shortcuts.table import REPEATS, Launch, Repeat, Route, Scalar, Step, table


class Work(NamedTuple):
    launches: Sequence[Launch]
    result: tuple[int, int, int] = (0, 0, 0)  # the target, source and size of a copy on the host


class Offer(NamedTuple):
    stream: int
    work: Callable[[], Work]
    scalars: Sequence[tuple[int, int]]  # the address and size of what the call read on the host


class Repeats(threading.local):
    offer: Offer | None = None

    def __init__(self) -> None:
        self._sightings: dict[int, tuple[object, int]] = {}  # each slot's last call, and how often

    @staticmethod
    def forget() -> None:
        """The same calls may mean something else from now on."""
        table.epoch += 1

    def learn(self, offer: Offer, name: str, values: Sequence[int]) -> None:
        """Only at the second sight, as learning takes as long as the call."""
        slot = 0
        for each in values:
            slot = slot * 31 + each
        slot = slot % 2**64 % REPEATS
        scalars = [(at, size, HOST[at : at + size].tobytes()) for at, size in offer.scalars]
        sighting = name, values, scalars, table.epoch
        earlier, count = self._sightings.get(slot, (None, 0))
        count = count + 1 if earlier == sighting else 1
        if count == 2:
            repeat = _repeat(offer.work(), name, values, scalars)
            repeat.stream, repeat.epoch = offer.stream, table.epoch
            table.repeats[slot] = ctypes.pointer(repeat)
        self._sightings[slot] = sighting, count


def _repeat(
    work: Work, name: str, values: Sequence[int], scalars: list[tuple[int, int, bytes]]
) -> Repeat:
    """ctypes keeps alive what the struct points to."""
    steps = (Step * len(work.launches))(*map(_step, work.launches))
    words = (ctypes.c_uint64 * len(values))(*values)
    read = (Scalar * len(scalars))(*(Scalar(*each) for each in scalars))
    return Repeat(name.encode(), words, read, len(read), steps, len(steps), work.result)


def _step(launch: Launch) -> Step:
    arguments = (ctypes.c_char_p * len(launch.arguments))(*launch.arguments)
    return Step(ctypes.pointer(Route(launch)), ctypes.cast(arguments, ctypes.c_void_p), launch.grid)


repeats = Repeats()
