"""Numbers that stand for objects in the C interface. None is reused, so a stale one is caught."""

import itertools
from typing import Generic, TypeVar

from cocl.runtime.errors import CudaError, Status

_Object = TypeVar("_Object")

# None is an address that a program can have, so one can stand in for a kernel's host stub.
new_handle = itertools.count(1 << 58, 16).__next__


class Handles(Generic[_Object]):
    """The objects of one kind that the program has handles to."""

    def __init__(self, kind: str, status: Status = Status.INVALID_VALUE) -> None:
        self._kind = kind
        self._status = status  # for a handle that is null, stale or of another kind
        self._objects: dict[int, _Object] = {}

    def __getitem__(self, handle: int) -> _Object:
        try:
            return self._objects[handle]
        except KeyError:
            raise CudaError(self._status, f"{handle:#x} is no {self._kind}") from None

    def add(self, item: _Object, handle: int = 0) -> int:
        handle = handle or new_handle()
        self._objects[handle] = item
        return handle

    def discard(self, handle: int) -> None:
        self._objects.pop(handle, None)

    def remove(self, handle: int) -> _Object:
        item = self[handle]
        self.discard(handle)
        return item
