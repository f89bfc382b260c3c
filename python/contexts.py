"""The runtime's device, set up in an OpenCL context that Python code may use too."""

import atexit
import ctypes
import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any

from cocl.runtime import images, log
from cocl.runtime.backend import Backend
from cocl.runtime.capabilities import Capabilities, examine, started_by_another
from cocl.runtime.device import Device
from cocl.runtime.errors import Status, require
from cocl.runtime.launch_queue import Identity
from cocl.runtime.opencl import cl, enqueue_kernel, is_complete
from cocl.runtime.process import libc
from cocl.runtime.properties import attributes
from cocl.runtime.selftests import AddressReader
from cocl.runtime.settings import Tuning
from cocl.runtime.state import runtime
from cocl.runtime.streams import Stream

_TOUCHED = 8  # buffers for each launch of this kernel
_TOUCH_SOURCE = (
    f"kernel void touch({', '.join(f'global char *_{n}' for n in range(_TOUCHED))}) {{}}"
)

_SPIN_SECONDS = 200e-6
_LONGEST_NAP = 0.005
_EXIT_SECONDS = 3

_contexts: dict[tuple[int, int], "Context"] = {}
_starting = threading.RLock()


class Context:
    def __init__(self, capabilities: Capabilities, context: cl.Context | None) -> None:
        backend = Backend(capabilities, context)
        if capabilities.profiles_queues:  # the tuner would take its times from the caller's queues
            backend.tuning = Tuning.OFF
        self.device = Device(backend, images.find_symbol, Identity(0, 1, attributes(backend)))
        self.unused: list[images.Image] = []  # the garbage collector adds them at any time
        self._streams: dict[int, Stream] = {}
        self._lock = threading.RLock()
        self._process = os.getpid()
        _contexts[backend.context.int_ptr, capabilities.device.int_ptr] = self
        atexit.register(self._finish)

    @contextmanager
    def working(self, queue: cl.CommandQueue) -> Iterator[Stream]:
        """Threads take turns, so that a kernel's fault is raised by its own launch, and once."""
        is_parent = self._process == os.getpid()
        require(is_parent, "OpenCL does not survive a fork", Status.INITIALIZATION)
        with self._lock:
            try:
                if self.unused:
                    self._unload_unused()
                yield self._stream(queue)
            finally:
                if self.device.scheduler.fault:
                    self.device.scheduler.fault = None
                    self._drop_streams(list(self._streams.values()))  # their messages hold it

    def wait(self, stream: Stream) -> None:
        """Wait for all that is in the queue. A wait in the driver would hold back Ctrl-C."""
        with stream.scheduler.lock:
            stream.tail()
            event = stream.mark()
        start = time.monotonic()
        while not is_complete(event):
            waited = time.monotonic() - start
            time.sleep(0 if waited < _SPIN_SECONDS else min(waited / 32, _LONGEST_NAP))
        stream.synchronize()

    def wait_for_all(self) -> None:
        for stream in list(self.device.scheduler.busy):
            self.wait(stream)

    def address_of(self, buffer: Any) -> int:
        """Asking takes a launch and a wait, so the buffer's Python object keeps the answer."""
        known = vars(buffer).setdefault("_cocl_addresses", {})
        if self not in known:
            known[self] = self._address_reader(buffer)
        return int(known[self])

    def touch(self, stream: Stream, buffers: Sequence[cl.Buffer]) -> None:
        """Tell the driver that buffers are in use, which it cannot see from their addresses.

        Before a launch this brings them to the device, and after one it keeps them alive.
        """
        for first in range(0, len(buffers), _TOUCHED):
            for index in range(_TOUCHED):
                self._toucher.set_arg(index, buffers[min(first + index, len(buffers) - 1)])
            with stream.scheduler.lock:
                stream.submit(enqueue_kernel(stream.queue, self._toucher, (1,), (1,)))

    @cached_property
    def _address_reader(self) -> AddressReader:
        return AddressReader(self.device.backend.queue, self.device.backend.builder)

    @cached_property
    def _toucher(self) -> cl.Kernel:
        build = self.device.backend.builder.build("the buffer marker", _TOUCH_SOURCE)
        return cl.Kernel(build.program, "touch")

    def _unload_unused(self) -> None:
        self.device.scheduler.retire()
        while self.unused and not self.device.scheduler.busy:
            self.unused.pop().unload(self.device.unload)

    def _stream(self, queue: cl.CommandQueue) -> Stream:
        if queue.int_ptr not in self._streams:
            scheduler = self.device.scheduler
            if _contexts.get(_key(queue)) is not self:
                raise ValueError("the queue is not of the module's context and device")
            if queue.properties & cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE:
                raise ValueError("the queue runs its commands out of order, which no stream does")
            scheduler.retire()
            self._drop_streams(
                [each for each in self._streams.values() if each not in scheduler.busy]
            )
            self._streams[queue.int_ptr] = Stream(scheduler, blocking=False, queue=queue)
        return self._streams[queue.int_ptr]

    def _drop_streams(self, streams: Sequence[Stream]) -> None:
        for stream in streams:
            del self._streams[stream.queue.int_ptr]
            stream.destroy()

    def _finish(self) -> None:
        """Python must not free what a kernel is using, nor a driver wait for it without end."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))
        is_idle = False
        try:
            is_idle = self._process == os.getpid() and self.device.scheduler.drain(_EXIT_SECONDS)
        finally:
            if not is_idle:
                libc.on_exit(libc._exit, None)  # it runs before the driver's handler


def _key(queue: cl.CommandQueue) -> tuple[int, int]:
    return queue.context.int_ptr, queue.device.int_ptr


def of(queue: cl.CommandQueue) -> Context:
    with _starting:
        if _key(queue) not in _contexts:
            log.configure()
            Context(started_by_another(examine(queue.device)), queue.context)
        return _contexts[_key(queue)]


@cache
def _default_queue() -> cl.CommandQueue:
    return Context(runtime.visible_devices()[0], None).device.scheduler.legacy.queue


def default_queue() -> cl.CommandQueue:
    """A queue on the device that a CUDA program would get."""
    with _starting:
        return _default_queue()
