"""The output of --emit-opencl builds on its own, and its kernels run as the module format says."""

import sys

from sources import bitcode

from cocl.transpiler.pipeline import opencl_listing

SOURCE = """
__global__ void saxpy(float factor, const float *x, float *y) {
    y[threadIdx.x] += factor * x[threadIdx.x];
}
template <class T> __global__ void reverse(T *values, int count) {
    __shared__ T tile[64];
    if (threadIdx.x >= count) return;
    tile[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = tile[count - 1 - threadIdx.x];
    if (!count) printf("empty\\n");
}
template __global__ void reverse(int *, int);
template __global__ void reverse(double *, int);
"""

CLIENT = """
import os, sys
import numpy as np
from cocl.runtime import discovery
from cocl.runtime.opencl import cl

context = cl.Context([discovery.choose(discovery.list_devices(), os.environ["COCL_DEVICE"]).device])
queue = cl.CommandQueue(context)
program = cl.Program(context, open(sys.argv[1]).read()).build()
values = np.arange(8, dtype="f4")
buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
zero = np.uint64(0)
arguments = np.float32(2), buffer, zero, buffer, np.uint64(16), None, zero
program.saxpy_kernel(queue, (4,), (4,), *arguments)
cl.enqueue_copy(queue, values, buffer)
print(*sorted(program.kernel_names.split(";")), *values[4:].astype(int))
"""


def test_listing_builds_and_runs(tmp_path, run_program, device):
    (tmp_path / "listing.cl").write_text(opencl_listing(bitcode(tmp_path, SOURCE)))
    done = run_program(sys.executable, "-c", CLIENT, tmp_path / "listing.cl", device=device)
    assert done.stdout == "reverse_kernel reverse_kernel_1 saxpy_kernel 4 7 10 13\n"
