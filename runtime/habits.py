"""The kernels that this program launched in earlier runs, which are loaded as its device starts.

Programs time their first launch as they do any other, and loading takes longer than most kernels.
"""

import json
import time
from collections.abc import Iterator
from pathlib import Path

from cocl.runtime.abi import Dim3
from cocl.runtime.backend import Backend

Habit = tuple[str, Dim3, int]  # a kernel's name, its block and its dynamic shared memory

_MOST = 64
_SECONDS = 0.2


class Habits:
    def __init__(self, backend: Backend) -> None:
        self._cache = backend.cache
        self._key = ("habits", str(backend.capabilities), backend.capabilities.versions, _program())
        self._known: list[Habit] = [
            (name, tuple(block), shared)
            for name, block, shared in json.loads(self._cache.get(self._key) or "[]")
        ]

    def while_time_lasts(self) -> Iterator[Habit]:
        deadline = time.monotonic() + _SECONDS
        return (each for each in list(self._known) if time.monotonic() < deadline)

    def note(self, habit: Habit) -> None:
        if habit not in self._known and len(self._known) < _MOST:
            self._known.append(habit)
            self._cache.put(self._key, json.dumps(self._known).encode())


def _program() -> str:
    """What tells this build of the program from others."""
    try:
        status = Path("/proc/self/exe").stat()
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"
