"""Time CLBlast's SGEMM as blas.cu times its first, on the device that COCL_DEVICE names."""

import ctypes
import json
import sys

import numpy

from cocl.runtime import discovery
from cocl.runtime.opencl import cl

COLUMN_MAJOR, NO_TRANSPOSE = 102, 111


def main(n: int, warm_up: int, samples: int, calls: int) -> None:
    device = discovery.visible_devices()[0].device
    context = cl.Context([device])
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    a, b, c = numpy.random.default_rng(0).uniform(-1, 1, (3, n, n)).astype(numpy.float32)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=each) for each in (a, b, c)]

    word, real = ctypes.c_size_t, ctypes.c_float
    left, right, result = (map(word, (each.int_ptr, 0, n)) for each in buffers)
    arguments = (COLUMN_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, *map(word, (n, n, n)), real(1), *left)
    arguments += (*right, real(0), *result, ctypes.byref(word(queue.int_ptr)), None)
    sgemm = ctypes.CDLL("libclblast.so.1").CLBlastSgemm

    def run(count: int) -> cl.Event:
        if any(sgemm(*arguments) for _ in range(count)):
            sys.exit("error: CLBlastSgemm failed")
        return cl.enqueue_marker(queue)

    ends = [run(count) for count in [warm_up] + [calls] * samples]
    cl.enqueue_copy(queue, c, buffers[2])
    if not numpy.allclose(c[-8:], b[-8:].astype(float) @ a, atol=1e-2):
        sys.exit("error: CLBlast's product is wrong")
    times = numpy.diff([each.profile.end for each in ends]) / calls / 1e6
    timing = {"median": numpy.median(times), "fastest": times.min(), "slowest": times.max()}
    print(json.dumps({"label": f"sgemm NN {n}", "device": device.name, **timing}))


if __name__ == "__main__":
    main(*((256, 1, 3, 1) if "--small" in sys.argv else (4096, 20, 21, 4)))
