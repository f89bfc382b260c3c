"""Records what a program does, for `cocl profile`.

Each record is a line of JSON, appended at once to the file that all the program's processes share.
So a crash loses nothing, and nothing piles up in memory. `shim/profiling.c` writes records too, and
`cocl.cli.profile.timeline` reads them. Times are in nanoseconds, and the host's are monotonic.
"""

import itertools
import json
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cached_property
from typing import NamedTuple

from cocl.runtime import discovery, settings
from cocl.runtime.abi import CONSTANTS
from cocl.runtime.capabilities import Capabilities
from cocl.runtime.log import warn_once
from cocl.runtime.opencl import cl, is_complete

UNRECORDED: AbstractContextManager[None] = nullcontext()
now = time.monotonic_ns
_new_number = itertools.count(1).__next__


class _Thread(threading.local):
    call = ""  # the entry point that it is in
    commands: list[cl.Event] | None = None  # of the work that it is queueing


_thread = _Thread()


def _open() -> int | None:
    with suppress(OSError):  # the shim has said why
        if path := settings.profile_records():
            return os.open(path, os.O_WRONLY | os.O_APPEND)
    return None


_file = _open()
IS_ON = _file is not None


def record(kind: str, **fields: object) -> None:
    if _file is not None:
        source = {"time": now(), "kind": kind, "pid": os.getpid(), "tid": threading.get_native_id()}
        try:
            os.write(_file, f"{json.dumps(source | fields)}\n".encode())
        except OSError as error:
            warn_once(f"the profile is incomplete: {error.strerror}")


@contextmanager
def preparation(name: str) -> Iterator[None]:
    """Surrounds work that a program does once, such as a build."""
    start = now()
    try:
        yield
    finally:
        record("preparation", name=name, start=start)


def recorded(
    name: str, call: Callable[..., int], spell: Callable[[int], str]
) -> Callable[..., int]:
    """An entry point that records its calls. `spell` puts a result into words."""

    def recorded_call(*values: int) -> int:
        _thread.call, start = name, now()
        result = call(*values)
        record("call", name=name, start=start, result=spell(result))
        return result

    return recorded_call


def gather(command: cl.Event) -> None:
    """Count a command as part of the thread's `Track.work`, if it is inside one."""
    if _thread.commands is not None:
        _thread.commands.append(command)


def in_call(name: str) -> str:
    """A name for a library's kernel, which says little without the function that launches it."""
    return f"{name} in {_thread.call}"


class _Queued(NamedTuple):
    number: int
    moment: int  # just after its commands were queued
    first: cl.Event
    last: cl.Event


class Track:
    """The work of one stream. Each piece is recorded when it is queued, and when it has ended."""

    def __init__(self, device: Capabilities) -> None:
        self.handle = CONSTANTS["cudaStreamPerThread"]  # by which the program knows the stream
        self._device = device
        self._unfinished: deque[_Queued] = deque()
        self._lock = threading.Lock()

    @cached_property
    def _number(self) -> int:
        """A stream is introduced with its first work."""
        number, device = _new_number(), self._device
        visible = [each.device for each in discovery.visible_devices()]
        ordinal = [*visible, device.device].index(device.device)  # Python code may use any other
        record("stream", stream=number, handle=self.handle, device=ordinal, name=device.name)
        return number

    def add_kernel(self, command: cl.Event, name: str, **details: object) -> None:
        """Takes a launch that has just been queued."""
        self._follow(self._announce("kernel", name, details), command, command)

    @contextmanager
    def work(self, category: str, name: str, **details: object) -> Iterator[None]:
        """Surrounds work that is the commands queued inside, or if none is, is done on the spot."""
        number = self._announce(category, name, details)
        commands: list[cl.Event] = []
        outer, _thread.commands, start = _thread.commands, commands, now()
        try:
            yield
        finally:
            _thread.commands = outer
        if commands:
            self._follow(number, commands[0], commands[-1])
        else:
            record("done", work=number, start=start)

    def collect(self) -> None:
        """Record the device's times of the work that has ended."""
        with self._lock:
            while self._unfinished and is_complete(self._unfinished[0].last):
                number, moment, first, last = self._unfinished.popleft()
                with suppress(cl.Error):  # a command that failed has no times
                    times = first.profile.queued, first.profile.start, last.profile.end
                    record("timed", work=number, queued=moment, times=times)

    def _announce(self, category: str, name: str, details: dict[str, object]) -> int:
        number = _new_number()
        label = {"category": category, "name": name, "details": details}
        record("work", work=number, stream=self._number, **label)
        return number

    def _follow(self, number: int, first: cl.Event, last: cl.Event) -> None:
        self._unfinished.append(_Queued(number, now(), first, last))
        self.collect()
