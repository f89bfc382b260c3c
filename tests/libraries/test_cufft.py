"""cuFFT against NumPy in float64. CPUs run NumPy themselves; the simulator runs what GPUs do."""

import sys
from importlib.util import find_spec
from shutil import which
from unittest import mock

import numpy as np
import pytest

DTYPES = {"R": "f4", "C": "c8", "D": "f8", "Z": "c16"}
FORWARD, INVERSE = -1, 1


def noise(shape, dtype):
    real, imaginary = np.random.default_rng(5).normal(size=(2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def assert_close(actual, expected):
    tolerance = 30 * np.finfo(actual.dtype).eps * np.abs(expected).max()
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


def plan(cuda, type, batch, lengths, source=(None, 1, 0), target=(None, 1, 0)):
    lengths = np.array(lengths, "i4")
    sides = [np.array(x, "i4") if isinstance(x, tuple) else x for x in (*source, *target)]
    return cuda.create("cufftPlanMany", lengths.size, lengths, *sides, f"CUFFT_{type}", batch)


def aligned(cuda, array):
    """Where VkFFT can use it as it is, although inside an allocation."""
    return cuda.array(array, shift=(1024 - 64) // array.itemsize)


@pytest.mark.parametrize(
    ("type", "shape"),
    [
        ("C2C", (3, 17 * 19)),
        ("Z2Z", (2, 3, 1, 10)),
        ("C2C", (4, 1)),
    ],
)
def test_complex_transform_out_of_place_and_back_in_place(cuda, type, shape):
    data, axes = noise(shape, DTYPES[type[0]]), range(1, len(shape))
    handle, execute = plan(cuda, type, shape[0], shape[1:]), getattr(cuda, f"cufftExec{type}")
    source, target = aligned(cuda, data), aligned(cuda, data * 0)
    execute(handle, source, target, FORWARD)
    assert_close(target.get(), np.fft.fftn(data.astype("c16"), axes=axes))
    np.testing.assert_array_equal(source.get(), data)
    execute(handle, source, source, INVERSE)
    assert_close(source.get(), np.fft.ifftn(data.astype("c16"), axes=axes, norm="forward"))


@pytest.mark.parametrize(
    ("letters", "shape", "in_place"),
    [("RC", (3, 4, 9), True), ("DZ", (3, 12), False), ("RC", (2, 8, 1), True)],
)
def test_real_transform_and_its_inverse(cuda, letters, shape, in_place):
    data, last = noise(shape, DTYPES[letters[0]]), shape[-1]
    spectrum = np.fft.rfftn(data.astype("f8"), axes=range(1, len(shape)))
    room = np.zeros(spectrum.shape, DTYPES[letters[1]])
    if in_place:
        room.view(data.dtype)[..., :last] = data
        room.view(data.dtype)[..., last:] = np.nan
    complexes = aligned(cuda, room)
    reals = complexes if in_place else aligned(cuda, data)
    there, back = "2".join(letters), "2".join(letters[::-1])
    getattr(cuda, f"cufftExec{there}")(plan(cuda, there, shape[0], shape[1:]), reals, complexes)
    assert_close(complexes.get(), spectrum)
    getattr(cuda, f"cufftExec{back}")(plan(cuda, back, shape[0], shape[1:]), complexes, reals)
    assert_close(reals.get().view(data.dtype)[..., :last], data * data[0].size)


@pytest.mark.parametrize("shape", [(2, 3, 4, 6)])
def test_only_the_hermitian_part_of_a_spectrum_counts(cuda, shape):
    spectrum = noise((*shape[:-1], shape[-1] // 2 + 1), "c8")
    signal, axes = aligned(cuda, np.zeros(shape, "f4")), range(1, len(shape))
    cuda.cufftExecC2R(plan(cuda, "C2R", shape[0], shape[1:]), aligned(cuda, spectrum), signal)
    assert_close(signal.get(), np.fft.irfftn(spectrum.astype("c16"), axes=axes, norm="forward"))


@pytest.mark.parametrize("allocator", ["cudaMalloc", "cudaMallocManaged"])
def test_advanced_layout_in_a_graph_leaves_the_gaps_alone(cuda, allocator):
    interleaved, spaced = noise((5, 11, 3), "f4"), np.full((3, 6, 7, 2), 9, "c8")
    source, target = (cuda.array(each, 2, allocator) for each in (interleaved, spaced))
    handle = plan(cuda, "R2C", 3, (4, 9), ((5, 11), 3, 1), ((6, 7), 2, 84))
    stream, graph = cuda.create("cudaStreamCreate"), np.zeros(1, "u8")
    cuda.cufftSetStream(handle, stream)
    cuda.cudaStreamBeginCapture(stream, "cudaStreamCaptureModeGlobal")
    cuda.cufftExecR2C(handle, source, target)
    cuda.cudaStreamEndCapture(stream, graph)
    np.testing.assert_array_equal(target.get(), spaced)
    cuda.cudaGraphLaunch(cuda.create("cudaGraphInstantiate", int(graph[0]), 0), stream)
    spaced[:, :4, :5, 0] = np.fft.rfft2(interleaved[:4, :9].transpose(2, 0, 1).astype("f8"))
    assert_close(target.get(), spaced)


# Without the race check, which VkFFT fails in place, as its barriers fence only local memory.
@pytest.mark.skipif(
    not (find_spec("pyvkfft") and which("oclgrind")), reason="pyvkfft or Oclgrind is missing"
)
@pytest.mark.parametrize("settings", [{"COCL_DEVICE": "oclgrind"}], ids=["simulated"])
def test_vkfft(cuda, settings):
    test_complex_transform_out_of_place_and_back_in_place(cuda, "C2C", (3, 34))
    test_complex_transform_out_of_place_and_back_in_place(cuda, "Z2Z", (2, 3, 1, 10))
    test_real_transform_and_its_inverse(cuda, "RC", (3, 4, 9), True)
    test_real_transform_and_its_inverse(cuda, "DZ", (3, 12), False)
    test_only_the_hermitian_part_of_a_spectrum_counts(cuda, (2, 3, 4, 6))
    test_advanced_layout_in_a_graph_leaves_the_gaps_alone(cuda, "cudaMalloc")


def test_powers_of_two_on_gpus_need_no_package(simulator):
    from cocl.runtime.libraries.cufft import stockham

    complex_transforms = test_complex_transform_out_of_place_and_back_in_place
    with mock.patch.dict(sys.modules, {"pyvkfft.opencl": None}):
        complex_transforms(simulator, "C2C", (1, 2048))
        complex_transforms(simulator, "Z2Z", (3, 8, 2))
        test_real_transform_and_its_inverse(simulator, "RC", (3, 2, 64), True)
        test_only_the_hermitian_part_of_a_spectrum_counts(simulator, (2, 4, 8))
        with mock.patch.object(stockham, "_capacity", return_value=512):  # three passes, and two
            complex_transforms(simulator, "C2C", (1, 128))
            test_real_transform_and_its_inverse(simulator, "DZ", (2, 128), False)


def test_a_destroyed_plan_gives_back_its_memory(simulator):
    from cocl.runtime.state import runtime

    data, handle = simulator.array(noise((4096,), "c8")), plan(simulator, "C2C", 1, [4096])
    simulator.cufftExecC2C(handle, data, data, FORWARD)
    simulator.cudaDeviceSynchronize()
    memory = runtime.current().memory
    with mock.patch.object(memory, "free", wraps=memory.free) as free:
        simulator.cufftDestroy(handle)
    assert 4096 * 8 in [each.args[0].size for each in free.call_args_list]


def test_a_side_without_an_embedding_is_packed(cuda):
    columns, rows = noise((6, 5), "c8"), cuda.array(np.zeros((5, 6), "c8"))
    cuda.cufftExecC2C(plan(cuda, "C2C", 5, [6], ((6,), 5, 1)), cuda.array(columns), rows, FORWARD)
    assert_close(rows.get(), np.fft.fft(columns.T.astype("c16")))


def test_half_precision(cuda):
    pairs, handle = noise((2, 8, 2), "f2"), cuda.create("cufftCreate")
    data, side = cuda.array(pairs), (None, 1, 0, "CUDA_C_16F")
    size = np.zeros(1, "u8")
    cuda.cufftXtMakePlanMany(handle, 1, np.int64(8), *side, *side, 2, size, "CUDA_C_16F")
    cuda.cufftXtExec(handle, data, data, FORWARD)
    expected = np.fft.fft(pairs.astype("f8").view("c16"), axis=1).view("f8")
    np.testing.assert_allclose(data.get(), expected, rtol=2e-3, atol=4e-3)


def test_a_bad_call_changes_nothing(cuda):
    good, unmade = plan(cuda, "C2C", 1, [8]), cuda.create("cufftCreate")
    data, handle = cuda.array(np.ones(8, "c8")), np.zeros(1, "i4")
    lengths, small = np.array([4, 4], "i4"), np.array([4, 3], "i4")
    for status, *call in [
        ("INVALID_SIZE", "cufftPlan1d", handle, 0, "CUFFT_C2C", 1),
        ("INVALID_TYPE", "cufftPlan2d", handle, 4, 4, 77),
        ("INVALID_SIZE", "cufftPlanMany", handle, 2, lengths, *[small, 1, 16] * 2, "CUFFT_C2C", 1),
        ("NOT_SUPPORTED", "cufftPlan3d", handle, 2048, 1024, 1024, "CUFFT_C2C"),
        ("INVALID_PLAN", "cufftExecC2C", unmade, data, data, FORWARD),
        ("INVALID_PLAN", "cufftDestroy", 0),
        ("INVALID_VALUE", "cufftExecC2C", good, data, None, FORWARD),
        ("INVALID_VALUE", "cufftExecC2C", good, data, data, 0),
        ("INVALID_VALUE", "cufftExecC2C", good, data, data.address + 128, FORWARD),
        ("INVALID_VALUE", "cufftExecC2C", good, np.ones(8, "c8"), data, FORWARD),
        ("INVALID_VALUE", "cufftExecR2C", good, data, data),
    ]:
        assert cuda.status(*call) == f"CUFFT_{status}", call
    assert handle == 0 and (data.get() == 1).all()


def test_a_missing_package_is_named(simulator):
    from cocl.runtime import log

    with (
        mock.patch.dict(sys.modules, {"pyvkfft.opencl": None}),
        mock.patch.object(log, "warn_once") as warn,
    ):
        status = simulator.status("cufftPlan1d", np.zeros(1, "i4"), 6, "CUFFT_C2C", 1)
    assert status == "CUFFT_MISSING_DEPENDENCY"
    assert "pip install pyvkfft" in warn.call_args.args[0]
