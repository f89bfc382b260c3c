"""What a process tells `cocl check`: a file of events, beside Oclgrind's log.

Each event is written at once, so that a crash loses none, and with the log's length by then.
"""

import json
import os
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from cocl.runtime import settings
from cocl.runtime.checking.callers import Call, current_call
from cocl.runtime.errors import Status
from cocl.runtime.source_map import Site


class Allocated(NamedTuple):
    address: int
    size: int
    use: str
    is_programs: bool  # or else the runtime keeps it for itself
    call: Call


class Freed(NamedTuple):
    address: int
    call: Call


class Failed(NamedTuple):
    status: str
    reason: str
    call: Call


class Built(NamedTuple):
    """One form of a kernel."""

    key: str  # the name of its file, in Oclgrind's log
    name: str
    sites: list[Site] | None
    orders_blocks: bool  # it may hand data from one block to another, by means of a fence
    orders_threads: bool  # and likewise within a block


Event = Allocated | Freed | Failed | Built
_KINDS = {each.__name__: each for each in (Allocated, Freed, Failed, Built)}

_folder = settings.check_folder()
is_on = _folder is not None


def log_path() -> Path:
    assert _folder is not None
    return _folder / f"{os.getpid()}.log"


def note(event: Event) -> None:
    log = log_path()
    try:
        position = log.stat().st_size if log.exists() else 0
        with log.with_suffix(".events").open("ab", buffering=0) as file:
            file.write(f"{json.dumps([position, type(event).__name__, *event])}\n".encode())
    except FileNotFoundError:  # this process has outlived the check
        pass


def note_allocation(address: int, size: int, use: str, is_programs: bool) -> None:
    if is_on:
        note(Allocated(address, size, use, is_programs, current_call()))


def note_free(address: int) -> None:
    if is_on:
        note(Freed(address, current_call()))


def note_failure(status: StrEnum, error: BaseException) -> None:
    if is_on and status not in (Status.NOT_READY, Status.UNLOADING):
        note(Failed(status, str(error), current_call()))


def read(path: Path) -> Iterator[tuple[int, Event]]:
    """The events in a file, each after its position in the log."""
    with path.open() as file:
        for line in file:
            if line.endswith("\n"):  # the process may have been killed
                position, kind, *fields = json.loads(line)
                yield position, _typed(_KINDS[kind](*fields))


def _typed(event: Any) -> Any:
    """Restore the tuples that JSON has made lists of."""
    if isinstance(event, Built):
        return event._replace(sites=event.sites and [Site(*each) for each in event.sites])
    function, stack = event.call
    return event._replace(call=Call(function, tuple(map(tuple, stack))))
