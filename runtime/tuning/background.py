"""Builds programs into the cache, in a process of its own.

A thread would not do: NVIDIA's compiler reseeds `rand` for the whole process. The builder is no
child of the program, which may wait for all of those, and it ends when it has nothing to do.
"""

import fcntl
import json
import os
import select
import socket
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import DEVNULL
from typing import Any

from cocl.runtime import discovery, process, settings
from cocl.runtime.backend import Backend
from cocl.runtime.capabilities import MIB, Capabilities
from cocl.runtime.errors import CudaError
from cocl.runtime.regions import Source

_CONTEXT_SIZE = 1024 * MIB  # at most
_IDLE_SECONDS = 1
_PATIENCE_SECONDS = 120
_START = f"""
import os
if os.fork() == 0:
    from {__name__} import serve
    serve()
"""


class Orders:
    """The program's end of it."""

    def __init__(self, backend: Backend, memory: Source) -> None:
        self._backend, self._memory = backend, memory
        self._channel: socket.socket | None = None
        self._deadlines: dict[tuple[str, tuple[str, ...]], float] = {}

    def is_ready(self, name: str, source: str, options: tuple[str, ...]) -> bool:
        """Whether the program is built. If not it is ordered, and OSError says that failed."""
        if self._backend.builder.has(source, options):
            return True
        if deadline := self._deadlines.get((source, options)):
            if time.monotonic() > deadline:
                raise TimeoutError("the build in the background has not ended")
            return False
        if self._send([_identity(self._backend.capabilities), name, source, options]):
            self._deadlines[source, options] = time.monotonic() + _PATIENCE_SECONDS
        return False

    def _check_room(self) -> None:
        if self._memory.capacity - self._memory.used < _CONTEXT_SIZE:
            raise OSError("the device has no memory to spare for a builder")
        cache, key = self._backend.cache, ("probe",)
        before = cache.get(key)
        cache.put(key, os.urandom(8))
        if cache.get(key) in (None, before):
            raise OSError("a builder could not write to the cache")

    def _send(self, order: list[Any]) -> bool:
        """False if too many orders are waiting."""
        self._check_room()
        message = zlib.compress(json.dumps(order).encode())
        flags = socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL
        try:
            try:
                self._channel = self._channel or _start_builder()
                self._channel.send(message, flags)
            except ConnectionError:  # that builder has ended
                self._channel = _start_builder()
                self._channel.send(message, flags)
        except BlockingIOError:
            return False
        return True


def _identity(device: Capabilities) -> str:
    return f"{device} at {device.pci}"


def _start_builder() -> socket.socket:
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, MIB)
    with theirs:
        process.run_python(
            _START, stdin=theirs.fileno(), stdout=DEVNULL, stderr=DEVNULL, start_new_session=True
        )
    return ours


@contextmanager
def turn() -> Iterator[None]:
    """Waits for the user's other builders, since each takes a context on the device."""
    folder = os.open(settings.cache_dir() or "", os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


def serve() -> None:
    """The builder's end of it."""
    backend = None
    with turn():
        for device, name, source, options in _orders(socket.socket(fileno=0)):
            candidates = (each for each in discovery.visible_devices() if _identity(each) == device)
            backend = backend or Backend(next(candidates))
            with suppress(CudaError):
                backend.builder.build(name, source, tuple(options))
        os._exit(0)  # so that the context goes with the turn


def _orders(channel: socket.socket) -> Iterator[Any]:
    while True:
        if not select.select([channel], [], [], _IDLE_SECONDS)[0]:
            channel.shutdown(socket.SHUT_RD)  # what was sent meanwhile still arrives
        if not (message := channel.recv(2 * MIB)):
            return
        yield json.loads(zlib.decompress(message))
