"""pyopencl, loaded as the runtime needs it. Other modules import `cl` from here."""

import ctypes
from collections.abc import Callable
from typing import Any

from cocl.runtime.process import environment, libc

# pyopencl's caches unpickle what they find on disk, and numpy's BLAS would start idle threads.
with environment(PYOPENCL_NO_CACHE="1", OPENBLAS_NUM_THREADS="1"):
    import pyopencl as cl

    # The public Program adds options and warnings of its own.
    from pyopencl._cl import _Program as Program

# The program's own Python may have imported it earlier, and making a kernel consults a cache.
vars(cl)["_PYOPENCL_NO_CACHE"] = True

__all__ = [
    "Program",
    "c_function",
    "cl",
    "enqueue_kernel",
    "has_succeeded",
    "is_complete",
    "is_exhaustion",
    "map_bytes",
    "set_argument_bytes",
]

# Kernel.set_arg finds the kind of a value by trial, which takes 20 to 30 times as long.
set_argument_bytes: Callable[[cl.Kernel, int, Any], None] = vars(cl.Kernel)["_set_arg_buf"]

# Its type stub leaves out `g_times_l`, which counts the global size in work-groups.
enqueue_kernel: Callable[..., cl.Event] = cl.enqueue_nd_range_kernel


def c_function(name: str) -> int | None:
    """The address of the OpenCL function that pyopencl calls: the process's, or else its own."""
    library = libc if hasattr(libc, name) else ctypes.CDLL(cl._cl.__file__)
    return ctypes.cast(getattr(library, name), ctypes.c_void_p).value


def map_bytes(queue: cl.CommandQueue, buffer: cl.Buffer) -> Any:
    """A numpy array over the whole buffer, mapped until its `base` is released."""
    enqueue_map: Callable[..., Any] = cl.enqueue_map_buffer
    access = cl.map_flags.READ | cl.map_flags.WRITE
    return enqueue_map(queue, buffer, access, 0, (buffer.size,), "u1")[0]


def is_complete(event: cl.Event) -> bool:
    """Whether the command has ended, well or badly."""
    return event.command_execution_status <= cl.command_execution_status.COMPLETE


def has_succeeded(event: cl.Event) -> bool:
    """Whether the command has ended. If it ended badly, this raises as a wait would."""
    status = event.command_execution_status
    if status < 0:
        event.wait()
    return status <= cl.command_execution_status.COMPLETE


def is_exhaustion(error: cl.Error) -> bool:
    """Whether the driver ran out of something, or was asked for too much of it."""
    return error.code in (
        cl.status_code.INVALID_BUFFER_SIZE,
        cl.status_code.INVALID_WORK_GROUP_SIZE,
        cl.status_code.MEM_OBJECT_ALLOCATION_FAILURE,
        cl.status_code.OUT_OF_HOST_MEMORY,
        cl.status_code.OUT_OF_RESOURCES,
    )
