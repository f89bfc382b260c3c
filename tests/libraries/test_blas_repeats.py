"""The calls of cuBLAS that libcocl repeats without Python: that it does, and knows when not to."""

from unittest import mock

import numpy as np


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
