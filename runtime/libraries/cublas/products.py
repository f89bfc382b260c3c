"""GEMM and GEMV in all their forms."""

import functools

from cocl.runtime.abi import CONSTANTS, ENUMS
from cocl.runtime.errors import CudaError, Status, require
from cocl.runtime.libraries.cublas.arguments import (
    Operation,
    check_pointers,
    check_sizes,
    matrix,
    routine,
    vector,
)
from cocl.runtime.libraries.cublas.handles import Handle, plain_math_mode
from cocl.runtime.libraries.gemm.product import Product
from cocl.runtime.libraries.numbers import Scalar, Type

# For each compute type, the types of A and B, and of C, that it takes.
_COMBINATIONS = {
    Type.HALF: {(Type.HALF, Type.HALF)},
    Type.INT32: {(Type.INT8, Type.INT32)},
    Type.FLOAT: {
        *((each, each) for each in (Type.HALF, Type.BFLOAT, Type.FLOAT, Type.COMPLEX)),
        *((each, Type.FLOAT) for each in (Type.HALF, Type.BFLOAT, Type.INT8)),
    },
    Type.DOUBLE: {(Type.DOUBLE, Type.DOUBLE), (Type.DOUBLE_COMPLEX, Type.DOUBLE_COMPLEX)},
}
_PRECISIONS = {"16F": Type.HALF, "32I": Type.INT32, "32F": Type.FLOAT, "64F": Type.DOUBLE}
_COMPUTE_TYPES = {
    **{CONSTANTS[name]: _PRECISIONS[name.split("_")[2]] for name in ENUMS["cublasComputeType_t"]},
    **{CONSTANTS[each]: each.real for each in Type if each.real in _COMBINATIONS},
}
_FAST_TYPES = {CONSTANTS[name] for name in ENUMS["cublasComputeType_t"] if "FAST" in name}


def scale_type(compute: int, a: Type, b: Type, c: Type) -> Type:
    """The type of alpha and beta. `compute` is a cublasComputeType_t, or a cudaDataType."""
    require(compute in _COMPUTE_TYPES, "unknown compute type")
    precision = _COMPUTE_TYPES[compute]
    if a is not b or (a, c) not in _COMBINATIONS[precision]:
        raise CudaError(Status.NOT_SUPPORTED, f"{a}, {b} and {c} do not go with {precision}")
    return precision if c.real is c else c


def allows_tf32(compute: int) -> bool:
    return compute in _FAST_TYPES


def check_operands(product: Product, alpha: Scalar) -> None:
    """Only what is read or written has to exist."""
    if not (product.a.address and product.b.address and product.d.address):
        factors = [product.a, product.b] if product.k and not alpha.is_zero else []
        check_pointers(product.d, *factors)


def _run(handle: Handle, product: Product, alpha: int, beta: int) -> None:
    if not product.is_empty:
        first, second = handle.scalar(product.scale, alpha), handle.scalar(product.scale, beta)
        check_operands(product, first)
        if launch := product.run(handle.stream, first, second):
            handle.offer(launch, product.scale, alpha, beta)


# A program makes the same calls over and over, and checking one takes longer than launching it.
_remembered = functools.lru_cache(maxsize=4096)

_Operand = tuple[Type, int, int, int | None]  # with its address, its step, and a batch's stride


@_remembered
def _gemm(
    transa: Operation, transb: Operation, m: int, n: int, k: int,
    a: _Operand, b: _Operand, c: _Operand, batches: int, compute: int, math_mode: int,
) -> Product:  # fmt: skip
    check_sizes(m, n, k, batches)
    left, right = matrix(*a[:3], m, k, transa, a[3]), matrix(*b[:3], k, n, transb, b[3])
    result = matrix(*c[:3], m, n, stride=c[3])
    scale = scale_type(compute, left.type, right.type, result.type)
    is_fast = allows_tf32(compute) or (
        plain_math_mode(math_mode) == CONSTANTS["CUBLAS_TF32_TENSOR_OP_MATH"]
        and compute != CONSTANTS["CUBLAS_COMPUTE_32F_PEDANTIC"]
    )
    return Product(m, n, k, batches, left, right, result, result, scale, allows_tf32=is_fast)


@routine("{T}gemm")
@routine("{T}gemm3m")
def gemm(
    type: Type, handle: Handle, transa: Operation, transb: Operation, m: int, n: int, k: int,
    alpha: int, a: int, lda: int, b: int, ldb: int, beta: int, c: int, ldc: int,
) -> None:  # fmt: skip
    operands = a, lda, 0, b, ldb, 0, beta, c, ldc, 0
    strided_gemm(type, handle, transa, transb, m, n, k, alpha, *operands, 1)


@routine("{T}gemmBatched")
def batched_gemm(
    type: Type, handle: Handle, transa: Operation, transb: Operation, m: int, n: int, k: int,
    alpha: int, a: int, lda: int, b: int, ldb: int, beta: int, c: int, ldc: int, batches: int,
) -> None:  # fmt: skip
    operands = a, type, lda, b, type, ldb, beta, c, type, ldc, batches
    batched_mixed_gemm(handle, transa, transb, m, n, k, alpha, *operands, CONSTANTS[type], 0)


@routine("{T}gemmStridedBatched")
def strided_gemm(
    type: Type, handle: Handle, transa: Operation, transb: Operation, m: int, n: int, k: int,
    alpha: int, a: int, lda: int, stride_a: int, b: int, ldb: int, stride_b: int,
    beta: int, c: int, ldc: int, stride_c: int, batches: int,
) -> None:  # fmt: skip
    operands = (type, a, lda, stride_a), (type, b, ldb, stride_b), (type, c, ldc, stride_c)
    product = _gemm(transa, transb, m, n, k, *operands, batches, CONSTANTS[type], handle.math_mode)
    _run(handle, product, alpha, beta)


@routine("GemmEx")
def mixed_gemm(
    handle: Handle, transa: Operation, transb: Operation, m: int, n: int, k: int, alpha: int,
    a: int, a_type: Type, lda: int, b: int, b_type: Type, ldb: int,
    beta: int, c: int, c_type: Type, ldc: int, compute: int, algo: int,
) -> None:  # fmt: skip
    operands = a, a_type, lda, 0, b, b_type, ldb, 0, beta, c, c_type, ldc, 0
    strided_mixed_gemm(handle, transa, transb, m, n, k, alpha, *operands, 1, compute, algo)


@routine("GemmBatchedEx")
def batched_mixed_gemm(
    handle: Handle, transa: Operation, transb: Operation, m: int, n: int, k: int, alpha: int,
    a: int, a_type: Type, lda: int, b: int, b_type: Type, ldb: int,
    beta: int, c: int, c_type: Type, ldc: int, batches: int, compute: int, algo: int,
) -> None:  # fmt: skip
    operands = (a_type, a, lda, None), (b_type, b, ldb, None), (c_type, c, ldc, None)
    product = _gemm(transa, transb, m, n, k, *operands, batches, compute, handle.math_mode)
    _run(handle, product, alpha, beta)


@routine("GemmStridedBatchedEx")
def strided_mixed_gemm(
    handle: Handle, transa: Operation, transb: Operation, m: int, n: int, k: int, alpha: int,
    a: int, a_type: Type, lda: int, stride_a: int, b: int, b_type: Type, ldb: int, stride_b: int,
    beta: int, c: int, c_type: Type, ldc: int, stride_c: int, batches: int, compute: int, algo: int,
) -> None:  # fmt: skip
    operands = (a_type, a, lda, stride_a), (b_type, b, ldb, stride_b), (c_type, c, ldc, stride_c)
    product = _gemm(transa, transb, m, n, k, *operands, batches, compute, handle.math_mode)
    _run(handle, product, alpha, beta)


@routine("{T}gemmEx")
def narrow_gemm(
    type: Type, handle: Handle, transa: Operation, transb: Operation, m: int, n: int, k: int,
    alpha: int, a: int, a_type: Type, lda: int, b: int, b_type: Type, ldb: int,
    beta: int, c: int, c_type: Type, ldc: int,
) -> None:  # fmt: skip
    require(c_type.wide is type, f"C cannot be {c_type}", Status.NOT_SUPPORTED)
    operands = a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc
    mixed_gemm(handle, transa, transb, m, n, k, alpha, *operands, CONSTANTS[type], 0)


@_remembered
def _gemv(
    trans: Operation, m: int, n: int, a: _Operand, x: _Operand, y: _Operand, batches: int
) -> Product:
    """Unlike GEMM, it does not even scale the result if the sums are empty."""
    check_sizes(m, n, batches)
    rows, columns = (m, n) if trans is Operation.NONE else (n, m)
    left = matrix(*a[:3], rows, columns, trans, a[3])
    right, result = vector(*x[:3], columns, x[3]), vector(*y[:3], rows, y[3])
    return Product(rows, min(columns, 1), columns, batches, left, right, result, result)


@routine("{T}gemv")
def gemv(
    type: Type, handle: Handle, trans: Operation, m: int, n: int, alpha: int,
    a: int, lda: int, x: int, incx: int, beta: int, y: int, incy: int,
) -> None:  # fmt: skip
    operands = (type, a, lda, 0), (type, x, incx, 0), (type, y, incy, 0)
    _run(handle, _gemv(trans, m, n, *operands, 1), alpha, beta)


@routine("{T}gemvBatched")
def batched_gemv(
    type: Type, handle: Handle, trans: Operation, m: int, n: int, alpha: int,
    a: int, lda: int, x: int, incx: int, beta: int, y: int, incy: int, batches: int,
) -> None:  # fmt: skip
    operands = (type, a, lda, None), (type, x, incx, None), (type, y, incy, None)
    _run(handle, _gemv(trans, m, n, *operands, batches), alpha, beta)


@routine("{T}gemvStridedBatched")
def strided_gemv(
    type: Type, handle: Handle, trans: Operation, m: int, n: int, alpha: int,
    a: int, lda: int, stride_a: int, x: int, incx: int, stride_x: int,
    beta: int, y: int, incy: int, stride_y: int, batches: int,
) -> None:  # fmt: skip
    operands = (type, a, lda, stride_a), (type, x, incx, stride_x), (type, y, incy, stride_y)
    _run(handle, _gemv(trans, m, n, *operands, batches), alpha, beta)
