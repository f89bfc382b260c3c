"""Scenarios like those of client.py, in which memory, the driver or the runtime fails."""

import ctypes
import json
import sys
import threading
from ctypes import byref, c_int, c_size_t, c_void_p
from dataclasses import replace

import pyopencl.invoker  # before the runtime, as in a program that uses pyopencl itself
from client import COPY_DEFAULT, answer, call, create, status

from cocl.runtime import discovery, failures
from cocl.runtime.api import allocation
from cocl.runtime.backend import Backend
from cocl.runtime.opencl import cl
from cocl.runtime.state import runtime

OK = "cudaSuccess"


def exhaustion():
    """The statuses with which ever smaller allocations end, and what still works afterwards."""
    kept, value, free, blocks, seen = create("cudaMalloc", c_size_t(4)), c_int(), c_size_t(), [], []
    call("cudaMemset", kept, 7, c_size_t(4))
    call("cudaMemGetInfo", byref(free), None)
    before = free.value
    for size in (before // 9, before // 200, 1 << 19):
        while (result := status("cudaMalloc", byref(block := c_void_p(1)), c_size_t(size))) == OK:
            blocks.append(block)
        seen.append([result, block.value])
    seen.append([status("cudaMallocAsync", byref(block), c_size_t(1 << 22), None), block.value])
    for block in blocks:
        call("cudaFree", block)
    call("cudaMemcpy", byref(value), kept, c_size_t(4), COPY_DEFAULT)
    call("cudaMemGetInfo", byref(free), None)
    return seen, hex(value.value), free.value > 0.9 * before, answer()


def stray_pointers():
    """Each is given as either end of a copy, and then the neighbours are read."""
    first, freed, last = (create("cudaMalloc", c_size_t(200)).value for _ in range(3))
    large, data = create("cudaMalloc", c_size_t(64 << 20)).value, (ctypes.c_char * 400)()
    for each in (first, last):
        call("cudaMemset", c_void_p(each), 7, c_size_t(200))
    for each in (freed, large):
        call("cudaFree", c_void_p(each))
    seen = set()
    for address in (freed, large + (32 << 20), first + 200, first, 4096, 1 << 63):
        for ends in ((c_void_p(address), data), (data, c_void_p(address))):
            seen.add(status("cudaMemcpy", *ends, c_size_t(400), COPY_DEFAULT))
    for each in (first, last):
        call("cudaMemcpy", data, c_void_p(each), c_size_t(200), COPY_DEFAULT)
        seen.add(data[:200] == b"\7" * 200)
    return sorted(map(str, seen))


def failed_command():
    """A command gets a negative status, and the program first waits for another stream."""
    failing, other = (create("cudaStreamCreateWithFlags", 1) for _ in range(2))
    stream = runtime.stream(failing.value)
    cause = cl.UserEvent(stream.queue.context)
    with stream.scheduler.lock:
        stream.submit(cause)
    cause.set_status(cl.status_code.OUT_OF_RESOURCES)
    seen = [status("cudaStreamSynchronize", each) for each in (other, failing)]
    return [*seen, status("cudaDeviceReset"), answer()]


def lost_context():
    """The driver refuses every marker, as a GPU's refuses all commands after a bad access."""
    event = create("cudaEventCreate")
    cl.enqueue_marker = lambda queue, **_: cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 0)
    seen = [status("cudaEventRecord", event, None), status("cudaFree", None)]
    return [*seen, status("cudaDeviceReset"), status("cudaFree", None)]


def internal_error():
    def cudaMalloc(pointer: int, size: int):
        return {}[size]

    allocation.cudaMalloc = cudaMalloc
    failures.report_strays()
    thread = threading.Thread(target=cudaMalloc, args=(0, 5))
    thread.start()
    thread.join()
    return status("cudaMalloc", None, c_size_t(4))


def without_pickles():
    pyopencl.invoker.invoker_cache = None
    return answer()


def changed_driver():
    """Which of these find the build of the first in the cache."""
    source, device = "kernel void empty(void) {}", discovery.visible_devices()[0]
    Backend(device).builder.build("empty", source)
    drivers = device, replace(device, versions="another"), replace(device, name="another")
    return [Backend(each).builder.has(source, ()) for each in drivers]


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]]()))
