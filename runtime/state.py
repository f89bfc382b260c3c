"""The runtime of this process: its devices, and the objects that the program has handles to."""

import threading
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from cocl.runtime import discovery, log, managed_variables
from cocl.runtime.abi import CONSTANTS
from cocl.runtime.backend import Backend
from cocl.runtime.capabilities import Capabilities
from cocl.runtime.device import Device, SymbolFinder
from cocl.runtime.errors import CudaError, PlatformError, Status, require
from cocl.runtime.events import Event
from cocl.runtime.handles import new_handle
from cocl.runtime.launch_queue import Identity
from cocl.runtime.memory import Allocation
from cocl.runtime.opencl import cl
from cocl.runtime.properties import attributes
from cocl.runtime.streams import Stream

_LEGACY_HANDLES = (0, CONSTANTS["cudaStreamLegacy"])
_PER_THREAD_HANDLE = CONSTANTS["cudaStreamPerThread"]

_Object = TypeVar("_Object", Stream, Event)


class _ThreadState(threading.local):
    ordinal = 0


class Runtime:
    def __init__(self) -> None:
        self.find_symbol: SymbolFinder = lambda address: None
        self.thread = _ThreadState()
        self.device_flags: dict[int, int] = {}
        self.is_exiting = False
        self.spent_thread = 0  # a thread on which the driver no longer works
        self.visible: list[Capabilities] = []
        self._backends: dict[int, Backend] = {}
        self._devices: dict[int, Device] = {}
        self._lost: set[int] = set()  # the ordinals of devices that a reset could not bring back
        self._objects: dict[int, Stream | Event] = {}
        self._lock = threading.RLock()

    def visible_devices(self) -> list[Capabilities]:
        """The devices that have an ordinal."""
        with self._lock:
            if not self.visible:
                log.configure()
                self.visible = discovery.visible_devices()
            return self.visible

    def check_ordinal(self, ordinal: int) -> None:
        count = len(self.visible_devices())
        require(0 <= ordinal < count, f"there is no device {ordinal}", Status.INVALID_DEVICE)

    def backend(self, ordinal: int) -> Backend:
        with self._lock:
            if ordinal not in self._backends:
                self.check_ordinal(ordinal)
                require(not self.is_exiting, "no device can start during exit", Status.UNLOADING)
                backend = self._backends[ordinal] = Backend(self.visible[ordinal])
                log.logger.info("using %s, %s memory", backend.capabilities, backend.memory_mode)
            return self._backends[ordinal]

    def device(self, ordinal: int) -> Device:
        with self._lock:
            if ordinal not in self._devices:
                require(not self.is_exiting, "no device can start during exit", Status.UNLOADING)
                if ordinal in self._lost:
                    reason = f"after its failure, device {ordinal} works only in a new process"
                    raise PlatformError(Status.DEVICES_UNAVAILABLE, reason)
                backend = self.backend(ordinal)
                identity = Identity(ordinal, len(self.visible), attributes(backend))
                device = Device(backend, self.find_symbol, identity)
                if len(self.visible) > 1:
                    device.memory.reach_peer = self._reach_peer
                device.preload()
                self._devices[ordinal] = device
            return self._devices[ordinal]

    def current(self) -> Device:
        """The calling thread's device, if it is fit for work."""
        ordinal = self.thread.ordinal
        device = self._devices.get(ordinal) or self.device(ordinal)
        if device.scheduler.fault:
            device.scheduler.check()
        return device

    def started_device(self) -> Device | None:
        """The calling thread's device, if that is in use."""
        return self._devices.get(self.thread.ordinal)

    def started_devices(self) -> list[Device]:
        return list(self._devices.values())

    def ordinal(self, stream: Stream) -> int:
        """The ordinal of a stream's device."""
        devices = list(self._devices.items())
        return next(ordinal for ordinal, each in devices if each.scheduler is stream.scheduler)

    def owner(self, address: int) -> tuple[int, Allocation | None]:
        """The allocation at an address and its device's ordinal, or else the current device's."""
        current = self.thread.ordinal
        if found := self.current().memory.find(address):
            return current, found
        for ordinal, device in list(self._devices.items()):
            if ordinal != current and (found := device.memory.find(address)):
                return ordinal, found
        return current, None

    def _reach_peer(self, address: int) -> Allocation | None:
        ordinal, found = self.owner(address)
        if found is None or found.region is None:
            return found
        device = self.device(ordinal)
        if not device.memory.is_host_memory:
            reason = f"{address:#x} is on device {ordinal}: select it, or use cudaMemcpyPeer"
            raise PlatformError(Status.NOT_SUPPORTED, reason)
        device.scheduler.legacy.synchronize()
        return replace(found, region=None)

    def reset(self) -> None:
        with self._lock:
            self.check_ordinal(self.thread.ordinal)
            self.device_flags.pop(self.thread.ordinal, None)
            if device := self._devices.pop(self.thread.ordinal, None):
                self._objects = {
                    handle: each
                    for handle, each in self._objects.items()
                    if each.scheduler is not device.scheduler
                }
                device.close()
                if device.scheduler.fault and device.backend.is_lost():
                    self._lost.add(self.thread.ordinal)

    def add(self, item: Stream | Event) -> int:
        handle = new_handle()
        self._objects[handle] = item
        return handle

    def get(self, kind: type[_Object], handle: int) -> _Object:
        item = self._objects.get(handle)
        if not isinstance(item, kind):
            raise CudaError(Status.INVALID_HANDLE, f"{handle:#x} is no {kind.__name__.lower()}")
        item.scheduler.check()
        return item

    def remove(self, kind: type[_Object], handle: int) -> _Object:
        with self._lock:
            item = self.get(kind, handle)
            del self._objects[handle]
            return item

    def stream(self, handle: int) -> Stream:
        if handle in _LEGACY_HANDLES:
            return self.current().scheduler.legacy
        if handle == _PER_THREAD_HANDLE:
            return self.current().thread_stream()
        return self.get(Stream, handle)

    def unload(self, module: int) -> None:
        if not self.is_exiting:
            for device in list(self._devices.values()):
                device.unload(module)
            managed_variables.forget(module, (each.scheduler for each in self.started_devices()))

    def begin_exit(self, seconds: float) -> bool:
        """Leave the drivers nothing to do on their own threads, now and after later calls."""
        self.is_exiting = True
        for device in list(self._devices.values()):
            device.backend.is_closing = device.scheduler.is_synchronous = True
            with suppress(CudaError, cl.Error):
                if not device.scheduler.drain(seconds):
                    log.warn_once("exiting while a kernel is still running")
                    return False
        return True


runtime = Runtime()
