"""The calls of cuBLAS that libcocl repeats without Python: that it does, and knows when not to."""

from unittest import mock

import numpy as np
import pytest


def test_repeats_follow_the_scalars_and_the_handle(cuda):
    from cocl.runtime.libraries.kernels import Kernel

    handle, alpha, beta = cuda.create("cublasCreate_v2"), np.ones(1, "f4"), np.ones(1, "f4")
    a, x, y = (cuda.array(np.array(each, "f4")) for each in ([1, 0, 0, 1], [1, 2], [0, 0]))
    gemv = "cublasSgemv_v2", handle, "CUBLAS_OP_N", 2, 2, alpha, a, 2, x, 1, beta, y, 1
    axpy = "cublasSaxpy_v2", handle, 2, alpha, x, -1, y, 1

    def launches_by_python(times):
        with mock.patch.object(Kernel, "launch", autospec=True, side_effect=Kernel.launch) as spy:
            for call in [gemv, axpy] * times:
                assert cuda.status(*call) == "CUBLAS_STATUS_SUCCESS"
        return spy.call_count

    for _ in range(2):  # the second call is learnt
        cuda.status(*gemv)
    assert launches_by_python(1) == 1
    launches_by_python(9)
    assert list(y.get()) == [32, 34]
    alpha[0] = 2
    launches_by_python(5)
    assert list(y.get()) == [62, 64]
    beta[0] = 0
    launches_by_python(5)
    assert list(y.get()) == [6, 6]

    cuda.cublasSetStream_v2(handle, stream := cuda.create("cudaStreamCreate"))
    assert launches_by_python(1) == 2
    launches_by_python(3)
    graph, count = np.zeros(1, "u8"), np.zeros(1, "u8")
    cuda.cudaStreamBeginCapture(stream, "cudaStreamCaptureModeGlobal")
    launches_by_python(2)
    cuda.cudaStreamEndCapture(stream, graph)
    cuda.cudaGraphGetNodes(graph.item(), None, count)
    assert count == 4

    launches_by_python(3)
    cuda.cublasDestroy_v2(handle)
    cuda.cudaDeviceSynchronize()
    assert cuda.status(*axpy) == "CUBLAS_STATUS_NOT_INITIALIZED"


@pytest.mark.parametrize("n", [5, 20_000])
def test_a_repeated_reduction_gives_each_time_what_the_data_now_hold(cuda, n):
    from cocl.runtime.libraries.kernels import Kernel

    handle, result = cuda.create("cublasCreate_v2"), np.zeros(2, "f4")
    x, y, kept = cuda.array(np.ones(n, "f4")), cuda.array(np.zeros(n, "f4")), cuda.array(result)
    with mock.patch.object(Kernel, "launch", autospec=True, side_effect=Kernel.launch) as spy:
        for step in range(1, 9):
            spy.reset_mock()
            cuda.cudaMemcpy(y, np.full(n, step, "f4"), 4 * n, "cudaMemcpyDefault")
            cuda.cublasSdot_v2(handle, n, x, 1, y, 1, result)
            assert list(result) == [step * n, 0]
            assert spy.called == (step < 3)
        cuda.cublasSetPointerMode_v2(handle, "CUBLAS_POINTER_MODE_DEVICE")
        for _ in range(3):
            cuda.cudaMemset(kept, 0, 4)
            spy.reset_mock()
            cuda.cublasSasum_v2(handle, n, y, 1, kept)
        assert list(kept.get()) == [8 * n, 0]
        assert spy.call_count == 0
