"""The matrix product of cuBLASLt."""

import functools
from typing import NamedTuple

from cocl.runtime import records
from cocl.runtime.abi import CONSTANTS, Out, member
from cocl.runtime.errors import Status, require
from cocl.runtime.libraries import host
from cocl.runtime.libraries.cublas.arguments import Operation, applied, check_pointers, check_sizes
from cocl.runtime.libraries.cublas.handles import Handle, PointerMode
from cocl.runtime.libraries.cublas.lt_descriptors import Layout, Matmul, Preference
from cocl.runtime.libraries.cublas.products import allows_tf32, check_operands, scale_type
from cocl.runtime.libraries.gemm.product import Epilogue, Product, Step, multiply
from cocl.runtime.libraries.matrices import Matrix
from cocl.runtime.libraries.numbers import Scalar, Type
from cocl.runtime.libraries.scratch import scratch
from cocl.runtime.streams import Stream

# By the words in an epilogue's name. The others ask for a bias gradient.
_STEPS = {
    "DEFAULT": Step.NONE,
    "BIAS": Step.ADD_BIAS,
    "AUX": Step.SAVE,
    "RELU": Step.RELU,
    "GELU": Step.GELU,
    "DRELU": Step.RELU_GRADIENT,
    "DGELU": Step.GELU_GRADIENT,
}
_USES_AUX = Step.SAVE | Step.RELU_GRADIENT | Step.GELU_GRADIENT
_BFLOAT_ONE = 0x3F80


class _Operand(NamedTuple):
    matrix: Matrix
    rows: int
    columns: int


def _operand(layout: Layout, address: int, trans: int = CONSTANTS[Operation.NONE]) -> _Operand:
    rows, columns, operation = layout["rows"], layout["columns"], member(Operation, trans)
    check_sizes(rows, columns, layout["batchCount"])
    is_row_major = records.enumerator("cublasLtOrder_t", layout["order"]) == "CUBLASLT_ORDER_ROW"
    require(
        layout["pitch"] >= (columns if is_row_major else rows), "a leading dimension is too small"
    )
    type = member(Type, layout["type"])
    stored = Matrix(type, address, layout["pitch"], layout["batchStride"], is_row_major)
    shape = (rows, columns) if operation is Operation.NONE else (columns, rows)
    return _Operand(applied(operation, stored), *shape)


def _epilogue(operation: Matmul, type: Type, rows: int) -> tuple[Epilogue, str]:
    """The epilogue for a D of this type, and the word in its name for a bias gradient, if any."""
    name = records.enumerator("cublasLtEpilogue_t", operation["epilogue"])
    words = name.removeprefix("CUBLASLT_EPILOGUE_").split("_")
    steps = Step(sum(_STEPS[word].value for word in words if word in _STEPS))
    bias_type, aux_type = (
        type if operation[field] == -1 else member(Type, operation[field])
        for field in ("biasType", "auxType")
    )
    bias = Matrix(bias_type, operation["bias"], 0, operation["biasStride"])
    aux = Matrix(aux_type, operation["aux"], operation["auxPitch"], operation["auxStride"])
    if words != ["DEFAULT"]:
        _support(type.wide in (Type.FLOAT, Type.DOUBLE), "only real floats can have an epilogue")
        _support(bias_type.wide is type.wide, f"the bias cannot be {bias_type}")
    if steps & _USES_AUX:
        _support(aux_type is type, "D and the auxiliary matrix differ in type")
        require(aux.pitch >= rows, "the leading dimension of the auxiliary matrix is too small")
        is_mask = steps & (Step.RELU | Step.RELU_GRADIENT)
        is_aligned = (aux.pitch | aux.batch_step) % 128 == 0
        require(is_aligned or not is_mask, "the steps of a mask are no multiples of 128 bits")
    return Epilogue(steps, bias, aux), next((word for word in words if word not in _STEPS), "")


def _support(condition: bool, reason: str) -> None:
    require(condition, reason, Status.NOT_SUPPORTED)


class _Job(NamedTuple):
    product: Product
    summed: _Operand | None  # the matrix whose rows add up to the bias gradient
    side_operands: list[Matrix]
    scalars_on_device: bool


@functools.lru_cache(maxsize=4096)
def _job(operation: Matmul, layouts: tuple[Layout, ...], addresses: tuple[int, ...]) -> _Job:
    """The descriptors of a product, checked against each other."""
    a, m, k = _operand(layouts[0], addresses[0], operation["transa"])
    b, depth, n = _operand(layouts[1], addresses[1], operation["transb"])
    c, *c_shape = _operand(layouts[2], addresses[2])
    d, *d_shape = _operand(layouts[3], addresses[3])
    require(depth == k and c_shape == d_shape == [m, n], "the shapes of the matrices disagree")
    batches, compute = layouts[3]["batchCount"], operation["computeType"]
    require(all(each["batchCount"] == batches for each in layouts), "the batch counts differ")
    scale = scale_type(compute, a.type, b.type, d.type)
    _support(operation["scaleType"] == CONSTANTS[scale], f"the scalars must be {scale}")
    _support(operation["transc"] == CONSTANTS[Operation.NONE], "C cannot be transposed")
    _support(c.type is d.type, "C and D differ in type")
    _support(c.is_row_major == d.is_row_major, "C and D differ in order")

    epilogue, gradient = _epilogue(operation, d.type, m)
    summed = {
        "BGRAD": _Operand(d, m, n),
        "BGRADA": _Operand(a, m, k),
        "BGRADB": _Operand(b.transposed(), n, k),
    }.get(gradient)
    side_operands = [epilogue.bias] if summed or epilogue.steps & Step.ADD_BIAS else []
    side_operands += [epilogue.aux] if epilogue.steps & _USES_AUX else []
    is_fast = allows_tf32(compute)
    product = Product(m, n, k, batches, a, b, c, d, scale, epilogue, allows_tf32=is_fast)
    mode = member(PointerMode, operation["pointerMode"])
    return _Job(product, summed, side_operands, mode is PointerMode.DEVICE)


def _add_up_rows(stream: Stream, operand: _Operand, batches: int, sums: Matrix) -> None:
    """As a product with a column whose elements are all the same one."""
    matrix, rows, columns = operand
    type, one = matrix.type, Scalar.of(sums.type, 1)
    with scratch(stream, type.size) as address:
        host.write(stream, address, type.to_bytes(_BFLOAT_ONE if type is Type.BFLOAT else 1))
        ones = Matrix(type, address, 0, is_row_major=True)
        multiply(stream, rows, 1, columns, batches, one, matrix, ones, Scalar(), sums, sums)


def cublasLtMatmulAlgoCheck(
    handle: Handle, operation: Matmul, a: Layout, b: Layout, c: Layout, d: Layout,
    algo: int, result: Out,
) -> None:  # fmt: skip
    _job(operation, (a, b, c, d), (0, 0, 0, 0))
    result.write(records.pack("cublasLtMatmulHeuristicResult_t", {"wavesCount": 1}))


def cublasLtMatmulAlgoGetHeuristic(
    handle: Handle, operation: Matmul, a: Layout, b: Layout, c: Layout, d: Layout,
    preference: Preference, wanted: int, results: Out, count: Out,
) -> None:  # fmt: skip
    require(wanted > 0, "no algorithm is asked for")
    count.set(0)
    cublasLtMatmulAlgoCheck(handle, operation, a, b, c, d, 0, results)
    count.set(1)


def cublasLtMatmul(
    handle: Handle, operation: Matmul, alpha: int, a: int, a_layout: Layout, b: int,
    b_layout: Layout, beta: int, c: int, c_layout: Layout, d: int, d_layout: Layout,
    algo: int, workspace: int, workspace_size: int, stream: Stream,
) -> None:  # fmt: skip
    job = _job(operation, (a_layout, b_layout, c_layout, d_layout), (a, b, c, d))
    product = job.product
    first, second = (
        Scalar.read(product.scale, each, on_device=job.scalars_on_device) for each in (alpha, beta)
    )
    if not product.is_empty:
        check_operands(product, first)
        check_pointers(*job.side_operands, *([] if second.is_zero else [product.c]))
        product.run(stream, first, second)
        if job.summed:
            _add_up_rows(stream, job.summed, product.batches, product.epilogue.bias)
