"""Launches from Python, in a context that the test makes."""

import functools
import gc
import mmap
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
import pytest
from numpy.testing import assert_array_equal

from cocl.python import CudaError, Module
from cocl.runtime import discovery

SOURCE = Path(__file__).with_name("kernels.cu")
INSTANCES = ["state::weigh<unsigned, 1>", "(void (*)(float *))overloaded", "state::calls<unsigned>"]
PARTICLE = np.dtype([("id", "i2"), ("mass", "f8"), ("place", "f4", 2), ("tag", "S3")], align=True)
ONE = {"grid": 1, "block": 1}


@functools.cache
def load(device, mode):
    context = cl.Context([discovery.choose(discovery.list_devices(), device).device])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COCL_MEMORY", mode)
        return Module.from_file(SOURCE, instances=INSTANCES, queue=cl.CommandQueue(context))


@pytest.fixture(params=["", "buffers", "heap"], ids=lambda mode: mode or "best")
def module(request, device, first_device):
    """The heap takes builds of its own, and would show nothing more on a second device."""
    return load(first_device if request.param == "heap" else device, request.param)


@pytest.fixture
def any_module(first_device):
    return load(first_device, "")


def floats(count):
    return np.arange(count, dtype=np.float32)


def test_numpy_arrays_of_every_shape(module):
    saxpy = module.get_function("saxpy")
    x, y = floats(1000), np.ones((10, 100), np.float32)
    x.flags.writeable = False
    saxpy(2, x, y, np.int64(1000), grid=(16,), block=[64, 1, 1])
    assert_array_equal(y.ravel(), 2 * x + 1)

    table = floats(12).reshape(4, 3)
    saxpy(10, table[::-1, 0], table[:, 2], 4, grid=1, block=64)
    assert table.tolist() == [[0, 1, 92], [3, 4, 65], [6, 7, 38], [9, 10, 11]]

    scalar = np.array(5, np.float32)
    saxpy(np.array(0.5), np.broadcast_to(np.float32(4), 9), scalar, 1, grid=1, block=64)
    saxpy(1, floats(0), None, 0, grid=1, block=64)
    assert scalar == 7


@pytest.mark.parametrize("place", ["host", "device"])
def test_arrays_that_overlap_still_do(module, place):
    copy = module.get_function("running_copy")
    data = np.zeros(300, np.int32)
    data = data if place == "host" else cl_array.to_device(module.queue, data)
    copy(data[1:200], data[2:201], 199, **ONE)
    copy(data[250:], data[250:], 2, **ONE)
    expected = [0, *range(200), *[0] * 49, 1, 1, *[0] * 48]
    assert (data if place == "host" else data.get()).tolist() == expected


def test_a_strided_array_may_be_passed_twice_and_overlap_nothing_else(any_module):
    copy, data = any_module.get_function("running_copy"), np.zeros(6, np.int32)
    copy(data[::2], data[::2], 3, **ONE)
    assert data.tolist() == [1, 0, 1, 0, 1, 0]
    with pytest.raises(ValueError, match="'from' and 'to' overlap"):
        copy(data[:3], data[::2], 3, **ONE)


def test_an_unsigned_index_reaches_the_end_of_a_long_buffer(device):
    queue = load(device, "").queue
    source = "__global__ void mark(char *bytes, unsigned i) { bytes[i + threadIdx.x] = 1; }"
    mark = Module(source, queue=queue).get_function("mark")
    for size in (64, min(2**32, queue.device.max_mem_alloc_size)):
        pages = np.zeros(size, np.int8)
        buffer = cl.Buffer(queue.context, cl.mem_flags.USE_HOST_PTR, hostbuf=pages)
        mark(buffer, size - 64, grid=1, block=64)
        cl.enqueue_copy(queue, last := np.zeros(64, np.int8), buffer, src_offset=size - 64)
        assert last.all()


def test_buffers_and_their_parts(module):
    saxpy, queue = module.get_function("saxpy"), module.queue
    host = np.frombuffer(mmap.mmap(-1, 4 * 4096), np.float32)
    host[:] = expected = floats(4096)
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.USE_HOST_PTR
    whole = cl.Buffer(queue.context, flags, hostbuf=host)
    saxpy(1, whole, whole.get_sub_region(4096, 256), 64, grid=1, block=64)
    result = np.empty(4096, np.float32)
    cl.enqueue_copy(queue, result, whole)
    expected[1024:1088] += expected[:64]
    assert_array_equal(result, expected)


def test_a_launch_keeps_the_order_of_its_queue_and_events_and_does_not_wait(module):
    saxpy, context = module.get_function("saxpy"), module.queue.context
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    x, y = (cl_array.to_device(module.queue, floats(64)) for _ in range(2))
    saxpy(0, x, y, 64, grid=1, block=64).wait()
    gates = [cl.UserEvent(context) for _ in range(2)]
    try:
        twos = np.float32(2)
        x.add_event(cl.enqueue_fill_buffer(module.queue, x.data, twos, 0, 256, gates[:1]))
        event = saxpy(3, x, y, 64, grid=1, block=64, queue=queue, wait_for=gates[1:])
        del x
        gc.collect()
        gates.pop().set_status(cl.command_execution_status.COMPLETE)
        assert event.command_execution_status > cl.command_execution_status.RUNNING
    finally:
        for gate in gates:
            gate.set_status(cl.command_execution_status.COMPLETE)
    assert_array_equal(y.get(), floats(64) + 6)
    assert event.command_queue == queue and event.profile.end >= event.profile.start


def unpack_arguments(**changes):
    many = np.array([(1, 1, (1, 1), b""), (2, 4.5, (5.5, 0), b"")], PARTICLE)
    return {
        "out": np.zeros(13),
        "one": ((-7,), 1.5, (0, 2.5), [1, 2, 3]),
        "many": (many, 2),
        "bits": np.float32(6.5),
        "colour": 1,
        "flag": np.True_,
        "half": 0.25,
        "wide": -(2**40),
        "complex": 1 + 8j,
        "quads": floats(8),
    } | changes


def test_scalars_and_structs(any_module):
    unpack = any_module.get_function("unpack")
    expected = [-7, 1.5, 2.5, 3, 4.5, 5.5, 6.5, 1, 1, 0.25, -(2**40), 8]
    record = np.array((-7, 1.5, (0, 2.5), b"\1\2\3"), PARTICLE)[()]
    for changes, last in ({}, 7), ({"one": record, "quads": None}, -1):
        arguments = unpack_arguments(**changes)
        unpack(*arguments.values(), **ONE)
        assert arguments["out"].tolist() == [*expected, last]


PACKED = np.dtype([(name, PARTICLE[name]) for name in PARTICLE.names])
MISTAKES = [
    ({"out": floats(13)}, r"'out' \(double \*\) cannot point to float32: use float64"),
    ({"out": np.zeros(13, ">f8")}, "cannot point to >f8"),
    ({"out": np.zeros(13, object)}, "cannot point to object"),
    ({"out": [0.0] * 13}, "takes an array, a buffer or None, not list"),
    ({"out": 4096}, "not int"),
    ({"quads": floats(7)}, "cannot point to 28 bytes"),
    ({"quads": np.zeros(8, np.int32)}, r"\(const float4 \*\) cannot point to int32"),
    ({"many": (np.zeros(2, PACKED), 2)}, r"'many.items' \(const Particle \*\) cannot point"),
    ({"many": (None, 2.0)}, r"'many.count' \(int\) takes an integer, not float"),
    ({"many": (None, 2**31)}, "cannot hold 2147483648"),
    ({"many": (None,)}, "has 2 parts, not 1"),
    ({"one": np.zeros((), PACKED)}, "is 32 bytes"),
    ({"bits": (1,)}, "takes NumPy data, not tuple"),
    ({"colour": -1}, r"\(Colour\) cannot hold -1"),
    ({"flag": 2}, "cannot hold 2"),
    ({"half": 1e6}, "cannot hold 1000000"),
    ({"half": 1j}, "takes a number, not complex"),
    ({"wide": floats(2)}, "takes an integer, not an array of float32"),
    ({"more": 1}, r"unpack\(double \*out, Particle one, .*\) takes 10 arguments, not 11"),
]


@pytest.mark.parametrize(("changes", "message"), MISTAKES)
def test_an_argument_of_the_wrong_type(any_module, changes, message):
    with pytest.raises(TypeError, match=message):
        any_module.get_function("unpack")(*unpack_arguments(**changes).values(), **ONE)


def test_what_cannot_be_launched_is_refused_and_changes_nothing(any_module):
    saxpy, queue = any_module.get_function("saxpy"), any_module.queue
    x, y = floats(4), floats(4)
    elsewhere = cl.Context([queue.device])
    foreign = cl.CommandQueue(elsewhere)
    unordered = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    for error, message, target, keywords in [
        (ValueError, "'y' is read-only", np.broadcast_to(y, 4), {}),
        (ValueError, "read-only", cl.Buffer(queue.context, cl.mem_flags.READ_ONLY, 16), {}),
        (ValueError, "Fortran order", y.reshape(2, 2).T, {}),
        (ValueError, "not contiguous", cl_array.to_device(queue, floats(8))[::2], {}),
        (ValueError, "another context", cl_array.to_device(foreign, y), {}),
        (ValueError, "not of the module's context", y, {"queue": foreign}),
        (ValueError, "out of order", y, {"queue": cl.CommandQueue(queue.context, None, unordered)}),
        (TypeError, "one to three integers", y, {"grid": 4 / 2}),
        (ValueError, "below 1", y, {"block": (-1, -1)}),
        (CudaError, "the limit is 1024 threads", y, {"block": 2048}),
        (CudaError, "shared memory", y, {"shared": 1 << 30}),
    ]:
        with pytest.raises(error, match=message):
            saxpy(1, x, target, 4, **ONE | keywords)
    assert_array_equal(y, x)
    shifted = cl_array.to_device(queue, floats(9))[1:]
    with pytest.raises(ValueError, match="'quads' is not aligned to 16"):
        any_module.get_function("unpack")(*unpack_arguments(quads=shifted).values(), **ONE)


def test_names(any_module):
    assert "(unsigned int *out)" in repr(any_module.get_function("state::weigh<unsigned,1>"))
    assert "(unsigned int *out)" in repr(any_module.get_function("weigh<unsigned int, 1>"))
    assert "(float *" in repr(any_module.get_function(INSTANCES[1]))
    with pytest.raises(TypeError, match=r"\(Bits \*\) cannot point to float64"):
        any_module.get_function("_Z10overloadedPP4NodeP4Bits")(None, np.zeros(1), **ONE)
    with pytest.raises(LookupError, match=r"ambiguous.*4Bits for overloaded\(Node \*\*list"):
        any_module.get_function("overloaded")
    with pytest.raises(LookupError, match=r"in \['saxpy', .*`instances`"):
        any_module.get_function("weigh<int, 0>")
    with pytest.raises(LookupError, match=r"no variable 'hidden'.*static"):
        any_module.get_global("hidden")


def test_variables(module):
    module = Module.from_file(SOURCE, instances=INSTANCES, queue=module.queue)  # with fresh values
    weights, chosen, calls = map(module.get_global, ["state::weights", "chosen", INSTANCES[2]])
    assert_array_equal(weights.get(), floats(6).reshape(2, 3) + 1, strict=True)
    weights.set([[0, 0, 0], floats(3) + 7])
    chosen.set(((1,), 2.0, (3, 4), (5, 6, 7)))
    calls.set(10)
    out = cl_array.empty(module.queue, 3, np.uint32)
    module.get_function(INSTANCES[0])(out, grid=1, block=3)
    assert calls.get() == 13 and out.get().tolist() == [14, 16, 18]
    assert chosen.get()["place"]["y"] == 4
    with pytest.raises(TypeError, match="is 24 bytes of float32, not 48 bytes of float64"):
        weights.set(np.zeros((2, 3)))


def test_dynamic_shared_memory_and_a_barrier_of_the_grid(any_module):
    count = min(any_module.queue.device.local_mem_size - 2048, 64 << 10) // 4
    data = np.arange(count, dtype=np.int32)
    any_module.get_function("reverse")(data, count, grid=1, block=32, shared=data.nbytes)
    assert_array_equal(data, np.arange(count)[::-1])


def test_a_kernel_prints_and_fails_and_the_next_one_runs(any_module, capfd):
    report, out = any_module.get_function("report"), np.zeros(1, np.int32)
    for value, status in (13, "cudaErrorAssert"), (14, "cudaErrorLaunchFailure"):
        with pytest.raises(CudaError, match="report: ") as failure:
            report(out, value, **ONE)
        assert failure.value.status == status and out[0] == 0
    report(cl_array.to_device(any_module.queue, out), 15, **ONE)
    output, errors = capfd.readouterr()
    assert output == "got 13\ngot 14\ngot 15\n"
    assert "kernels.cu:" in errors and "Assertion `value != 13` failed" in errors


def test_nothing_piles_up(any_module):
    context, saxpy, counts = any_module._context, any_module.get_function("saxpy"), set()
    for _ in range(3):
        queue = cl.CommandQueue(any_module.queue.context)
        Module("__device__ int x;", queue=queue).get_global("x").get()
        saxpy(1, floats(9), floats(9), 9, grid=1, block=64, queue=queue)
        counts.add((len(list(context.device.memory._allocations)), len(context._streams)))
    assert len(counts) == 1
