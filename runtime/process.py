"""Keeps the host process the program's own while drivers and libraries set themselves up."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

libc = ctypes.CDLL(None)

# Room for a struct sigaction, which starts with the handler, or for a pthread_attr_t.
_Opaque = ctypes.c_uint64 * 32

_guarding = threading.RLock()
_spare_state = _Opaque()  # for `rand`


def _actions() -> dict[int, ctypes.Array[ctypes.c_uint64]]:
    actions = {number: _Opaque() for number in range(1, signal.SIGRTMIN)}
    for number, action in actions.items():
        libc.sigaction(number, None, action)
    return actions


@contextmanager
def _spare_random_numbers() -> Iterator[None]:
    libc.initstate.restype = ctypes.c_void_p
    seed = ctypes.c_uint(int.from_bytes(os.urandom(4)))  # LLVM names temporary files by it
    before = ctypes.c_void_p(libc.initstate(seed, _spare_state, ctypes.sizeof(_Opaque)))
    try:
        yield
    finally:
        libc.setstate(before)


@contextmanager
def state_kept() -> Iterator[None]:
    """Undo the signal handlers that a driver's LLVM installs, and keep it from `rand`'s sequence.

    One thread enters at a time, or it could take a driver's handler for the program's.
    """
    with _guarding, _spare_random_numbers():
        before = _actions()
        try:
            yield
        finally:
            for number, action in _actions().items():
                if action[0] != before[number][0]:
                    libc.sigaction(number, before[number], None)


@contextmanager
def environment(**variables: str) -> Iterator[None]:
    """Set variables for a library that reads them as it loads, but not for child processes."""
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


@contextmanager
def c_locale() -> Iterator[None]:
    """Have this thread write numbers with a point, whatever locale the program has chosen."""
    libc.newlocale.restype = libc.uselocale.restype = ctypes.c_void_p
    plain = ctypes.c_void_p(libc.newlocale(0, b"C", None))
    before = ctypes.c_void_p(libc.uselocale(plain))
    try:
        yield
    finally:
        libc.uselocale(before)
        libc.freelocale(plain)


@contextmanager
def thread_stacks(size: int) -> Iterator[None]:
    """Give the threads that start meanwhile a stack of `size` bytes, unless they ask for one."""
    before, larger = _Opaque(), _Opaque()
    libc.pthread_getattr_default_np(before)
    libc.pthread_getattr_default_np(larger)
    libc.pthread_attr_setstacksize(larger, ctypes.c_size_t(size))
    libc.pthread_setattr_default_np(larger)
    try:
        yield
    finally:
        libc.pthread_setattr_default_np(before)
        libc.pthread_attr_destroy(before)
        libc.pthread_attr_destroy(larger)


def run_python(code: str, **options: Any) -> "subprocess.CompletedProcess[str]":
    """Run code in a new process that has this one's modules, and is no part of a profile."""
    command = [sys.executable, "-I", "-c", f"import sys; sys.path[:] = sys.argv[1:]\n{code}"]
    variables = {**os.environ, "COCL_PROFILE_RECORDS": ""}
    return subprocess.run([*command, *sys.path], env=variables, text=True, **options)
