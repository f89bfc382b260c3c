"""GEMM and GEMV against NumPy in double precision."""

import itertools

import numpy as np
import pytest
from blas import DATA_TYPES, DTYPES, OPERATIONS, Matrices, Vector, handle_of, random, scalar

ALPHA, BETA = 0.75 - 0.5j, -1.5 + 0.25j
# As (m, n, k): smaller than any tile, across several, and one whose k is split.
SHAPES = [(1, 1, 1), (5, 3, 7), (131, 150, 137), (9, 4, 2100)]


def operands(cuda, dtype, out, transposes, m, n, k, batches=(), gap=3):
    a, b, c = (
        random(dtype, *batches, m, k),
        random(dtype, *batches, k, n),
        random(out, *batches, m, n),
    )
    on_device = [
        Matrices(cuda, OPERATIONS[letter](values), type, gap, shift=gap % 2)
        for letter, values, type in zip(
            transposes + "N", (a, b, c), (dtype, dtype, out), strict=True
        )
    ]
    return [f"CUBLAS_OP_{each}" for each in transposes] + [m, n, k], a @ b, c, *on_device


def check_gemm(cuda, letter, transposes, shape, gap=3):
    dtype = DTYPES[letter]
    head, product, old, a, b, c = operands(cuda, dtype, dtype, transposes, *shape, gap=gap)
    alpha, beta = scalar(dtype, ALPHA), scalar(dtype, BETA)
    gemm = cuda.cublasHgemm if letter == "H" else getattr(cuda, f"cublas{letter}gemm_v2")
    with handle_of(cuda) as handle:
        gemm(handle, *head, alpha, *a.plain, *b.plain, beta, *c.plain)
    c.check(alpha * product + beta * old, (letter, transposes, shape))


def check_gemv(cuda, letter, trans, m, n, incx, incy, gap=3):
    dtype = DTYPES[letter]
    a, x, y = random(dtype, m, n), random(dtype, n), random(dtype, m)
    matrix = Matrices(cuda, OPERATIONS[trans](a), dtype, gap)
    source, result = Vector(cuda, x, dtype, incx), Vector(cuda, y, dtype, incy)
    alpha, beta = scalar(dtype, ALPHA), scalar(dtype, BETA)
    with handle_of(cuda) as handle:
        head = handle, f"CUBLAS_OP_{trans}", *((m, n) if trans == "N" else (n, m))
        gemv = getattr(cuda, f"cublas{letter}gemv_v2")
        gemv(*head, alpha, *matrix.plain, *source.plain, beta, *result.plain)
    result.check(alpha * (a @ x) + beta * y, (letter, trans, m, n, incx, incy))


@pytest.mark.parametrize("letter", "SDCZ")
def test_gemm_and_gemv(cuda, letter):
    for first, second, shape in itertools.product(
        "NTC", "NTC", SHAPES[: 4 if letter == "S" else 3]
    ):
        check_gemm(cuda, letter, first + second, shape)
    for trans, steps in itertools.product("NTC", [(1, 1), (-2, 3), (3, -1)]):
        check_gemv(cuda, letter, trans, 141, 37, *steps)


@pytest.mark.parametrize(
    ("dtype", "out", "compute", "scale"),
    [
        ("f2", "f2", "16F", "f2"),
        ("bf16", "f4", "32F", "f4"),
        ("i1", "i4", "32I", "i4"),
    ],
)
def test_mixed_batches_with_scalars_on_the_device(cuda, dtype, out, compute, scale):
    alpha, beta = (cuda.array(scalar(scale, each)) for each in (2, -1))
    head, product, old, a, b, c = operands(cuda, dtype, out, "TN", 40, 24, 72, (3,), gap=8)
    tail = 3, f"CUBLAS_COMPUTE_{compute}", "CUBLAS_GEMM_DEFAULT"

    def strided(each):
        return each.array, DATA_TYPES[each.dtype], each.pitch, each.stride

    def table(each):
        return each.table()[0], DATA_TYPES[each.dtype], each.pitch

    with handle_of(cuda, "DEVICE") as handle:
        for function, form in (
            (cuda.cublasGemmStridedBatchedEx, strided),
            (cuda.cublasGemmBatchedEx_64, table),
        ):
            function(handle, *head, alpha, *form(a), *form(b), beta, *form(c), *tail)
            c.check(2 * product - old, form.__name__)
            old = c.get()


@pytest.mark.parametrize("settings", [{}, {"COCL_MEMORY": "heap"}], ids=["default", "heap"])
def test_what_a_zero_factor_multiplies_is_not_read(cuda, settings):
    head, product, _, a, b, _ = operands(cuda, "f4", "f4", "NT", 7, 5, 3, (2,))
    c = Matrices(cuda, product * np.nan, "f4")
    zero, two = np.float32(0), np.float32(2)
    with handle_of(cuda) as handle:
        cuda.cublasSgemmBatched(handle, *head, two, *a.table(), *b.table(), zero, *c.table(), 2)
        c.check(2 * product)
        cuda.cublasSgemmBatched(handle, *head, zero, None, 7, None, 5, two, *c.table(), 2)
        c.check(4 * product)
        cuda.cublasSgemmBatched(handle, *head[:4], 0, two, None, 7, None, 5, two, *c.table(), 2)
        c.check(8 * product)


def test_bad_arguments_change_nothing(cuda):
    head, _, old, a, b, c = operands(cuda, "f4", "f4", "NN", 7, 5, 3)
    one, real = np.float32(1), "CUDA_R_32F"
    with handle_of(cuda) as handle:
        good = [handle, *head, one, a.array, real, a.pitch, b.array, real, b.pitch]
        good += [one, c.array, real, c.pitch, "CUBLAS_COMPUTE_32F", 0]
        for status, changes in {
            "NOT_INITIALIZED": {0: None},
            "INVALID_VALUE": {1: 77, 3: -1, 5: -1, 6: None, 7: None, 9: 6, 12: 2, 16: 6, 17: 99},
            "NOT_SUPPORTED": {8: "CUDA_R_16F", 15: "CUDA_R_4I", 17: "CUBLAS_COMPUTE_64F"},
        }.items():
            for index, value in changes.items():
                arguments = [*good[:index], value, *good[index + 1 :]]
                assert cuda.status("cublasGemmEx", *arguments) == f"CUBLAS_STATUS_{status}", index
    c.check(old)


def test_the_kernels_for_gpus(simulator):
    check_gemm(simulator, "S", "NT", (37, 35, 19))
    check_gemm(simulator, "S", "NN", (36, 8, 36), gap=0)
    check_gemm(simulator, "Z", "CN", (5, 3, 11))
    check_gemm(simulator, "H", "TT", (8, 16, 24), gap=0)
    check_gemv(simulator, "S", "N", 36, 300, 1, 1, gap=0)
    check_gemv(simulator, "S", "T", 9, 4900, 1, -1, gap=0)
    check_gemv(simulator, "C", "C", 9, 21, -2, 1)


def test_a_graph_repeats_a_product_with_the_scalars_that_it_captured(cuda):
    head, product, old, a, b, c = operands(cuda, "f4", "f4", "NN", *SHAPES[-1])
    stream, graph, factor = cuda.create("cudaStreamCreate"), np.zeros(1, "u8"), np.ones(1, "f4")
    with handle_of(cuda) as handle:
        cuda.cublasSetStream_v2(handle, stream)
        cuda.cudaStreamBeginCapture(stream, "cudaStreamCaptureModeGlobal")
        cuda.cublasSgemm_v2(handle, *head, factor, *a.plain, *b.plain, factor, *c.plain)
        cuda.cudaStreamEndCapture(stream, graph)
    c.check(old)
    factor[0], executable = 5, cuda.create("cudaGraphInstantiate", int(graph[0]), 0)
    for _ in range(2):
        cuda.cudaGraphLaunch(executable, stream)
    c.check(old + 2 * product)
