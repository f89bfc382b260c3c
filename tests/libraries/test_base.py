"""What the libraries share: their kernels, scratch memory, and the way to other OpenCL code."""

import struct
import time

import numpy as np
import pytest
from harness import to_bf16


def parts():
    """Imported in the device's process alone."""
    from cocl.runtime.libraries import foreign, kernels, scratch
    from cocl.runtime.state import runtime

    return kernels.Source(__file__, "probe.cl"), scratch.scratch, foreign, runtime


@pytest.mark.parametrize("settings", [{}, {"COCL_MEMORY": "heap"}], ids=["default", "heap"])
def test_a_graph_repeats_kernels_and_foreign_work_on_scratch_memory(cuda, settings):
    from cocl.runtime.libraries import host
    from cocl.runtime.opencl import cl

    source, scratch, foreign, runtime = parts()
    result = cuda.array(np.zeros(16, "f4"), shift=1)
    handle = cuda.create("cudaStreamCreate")
    stream, graph = runtime.stream(handle), np.zeros(1, "u8")
    cuda.cudaStreamBeginCapture(handle, "cudaStreamCaptureModeGlobal")
    with scratch(stream, 64) as address:
        kernel = source.kernel(stream, "count", 8, T="float")
        kernel.launch(stream, 2, address, struct.pack("2i", 3, 1), 0.5)
        host.copy(stream, result.address, address, 64)
    with foreign.buffer_at(stream, result.address, 16, is_written=True, alignment=16) as place:
        seven = np.float32(7)
        foreign.run(
            stream,
            lambda queue: cl.enqueue_fill_buffer(queue, place[0], seven, place[1], 8),
            may_build=False,
        )
    cuda.cudaStreamEndCapture(handle, graph)
    assert not result.get().any()
    cuda.cudaGraphLaunch(cuda.create("cudaGraphInstantiate", int(graph[0]), 0), handle)
    assert list(result.get()) == [7, 7, *(0.5 + 1.5 * np.arange(2, 16))]


def test_16_bit_floats_convert_as_in_numpy(cuda):
    source, _, _, runtime = parts()
    bits = np.arange(1 << 16).astype("u2")
    exact = bits.view("f2").astype("f4")
    with np.errstate(all="ignore"):
        nudges = np.random.default_rng(1).choice([0, 0xFFF, 0x1000, 0x1001, 0x8000], bits.size)
        floats = (exact.view("u4") + nudges.astype("u4")).view("f4")
        floats[::2] *= np.float32(0.75)
        expected = floats.astype("f2")
    arrays = [cuda.array(each) for each in (floats, expected * 0, bits * 0, bits, exact * 0)]
    stream = runtime.stream(0)
    source.kernel(stream, "convert", 64).launch(stream, 1024, *(each.address for each in arrays))
    _, halves, brains, _, widened = (each.get() for each in arrays)
    np.testing.assert_array_equal(halves, expected)
    np.testing.assert_array_equal(widened, exact)
    np.testing.assert_array_equal(brains[~np.isnan(floats)], to_bf16(floats)[~np.isnan(floats)])


@pytest.mark.parametrize("settings", [{"COCL_MEMORY": "heap"}], ids=["heap"])
def test_scratch_memory_waits_for_what_queued_work_still_holds(cuda, settings):
    _, scratch, _, runtime = parts()
    stream, free = runtime.stream(0), np.zeros(1, "u8")
    cuda.cudaMemGetInfo(free, None)
    stream.call(lambda _: time.sleep(0.3))
    addresses = set()
    for _ in range(3):
        with scratch(stream, int(free[0] * 0.6)) as address:
            addresses.add(address)
    assert len(addresses) == 1
