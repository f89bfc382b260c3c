"""Triangular systems, and LU factors of batches of small matrices.

CLBlast has no batched, banded or packed solver, and the kernel for those serves the plain ones too.
"""

from typing import NamedTuple

from cocl.runtime.abi import Out
from cocl.runtime.errors import require
from cocl.runtime.libraries.cublas.arguments import (
    Diagonal,
    Fill,
    Operation,
    Side,
    applied,
    check_pointers,
    check_sizes,
    matrix,
    routine,
    vector,
)
from cocl.runtime.libraries.cublas.elements import assign
from cocl.runtime.libraries.cublas.handles import Handle
from cocl.runtime.libraries.gemm.product import multiply
from cocl.runtime.libraries.kernels import Source, check_reach, cooperating
from cocl.runtime.libraries.matrices import Matrix
from cocl.runtime.libraries.numbers import Scalar, Type
from cocl.runtime.libraries.scratch import scratch
from cocl.runtime.ranges import round_up
from cocl.runtime.streams import Stream

_SOURCE = Source(__file__, "solvers.cl")
_GROUP = 32
_BLOCK = 32  # larger triangles are split, which leaves most of the work to GEMM


class _Triangle(NamedTuple):
    matrix: Matrix
    is_lower: bool
    is_unit: bool

    @staticmethod
    def of(stored: Matrix, uplo: Fill, trans: Operation, diag: Diagonal) -> "_Triangle":
        is_lower = (uplo is Fill.LOWER) == (trans is Operation.NONE)
        return _Triangle(applied(trans, stored), is_lower, diag is Diagonal.UNIT)


def _by_columns(
    stream: Stream, name: str, n: int, columns: int, batches: int, *arguments: int | Matrix
) -> None:
    matrices = [each for each in arguments if isinstance(each, Matrix)]
    check_pointers(*matrices)
    check_reach(stream, *(each.address for each in matrices))
    values = (each.pack() if isinstance(each, Matrix) else int(each) for each in arguments)
    kernel = _SOURCE.kernel(stream, name, _GROUP, SUM=matrices[0].type.cl)
    kernel.launch(stream, -(-columns * batches // _GROUP), n, columns, columns * batches, *values)


def _solve(stream: Stream, n: int, columns: int, batches: int, a: _Triangle, b: Matrix) -> None:
    """Overwrite B with the X of A X = B."""
    if n <= _BLOCK:
        form = n, a.is_lower, a.is_unit, False
        _by_columns(stream, "substitute", n, columns, batches, *form, a.matrix, b)
        return
    half = round_up(n // 2, _BLOCK)
    parts = [(0, half), (half, n - half)]
    (first, known), (second, rest) = parts if a.is_lower else parts[::-1]
    solved, open = b.at(first, 0), b.at(second, 0)
    _solve(stream, known, columns, batches, a._replace(matrix=a.matrix.at(first, first)), solved)
    minus, plus, beside = Scalar.of(b.type, -1), Scalar.of(b.type, 1), a.matrix.at(second, first)
    multiply(stream, rest, columns, known, batches, minus, beside, solved, plus, open, open)
    _solve(stream, rest, columns, batches, a._replace(matrix=a.matrix.at(second, second)), open)


@routine("{T}trsv")
def trsv(
    type: Type, handle: Handle, uplo: Fill, trans: Operation, diag: Diagonal, n: int,
    a: int, lda: int, x: int, incx: int,
) -> None:  # fmt: skip
    check_sizes(n)
    triangle = _Triangle.of(matrix(type, a, lda, n, n), uplo, trans, diag)
    unknowns = vector(type, x, incx, n)
    if n:
        check_pointers(triangle.matrix, unknowns)
        _solve(handle.stream, n, 1, 1, triangle, unknowns)


@routine("{T}tbsv")
def tbsv(
    type: Type, handle: Handle, uplo: Fill, trans: Operation, diag: Diagonal, n: int, k: int,
    a: int, lda: int, x: int, incx: int,
) -> None:  # fmt: skip
    check_sizes(n, k)
    band, unknowns = matrix(type, a, lda, k + 1, n), vector(type, x, incx, n)
    if n:
        check_pointers(band)
        # Each column of a band starts one row lower than the one before.
        full = band.at(k if uplo is Fill.UPPER else 0, 0)._replace(pitch=lda - 1)
        stored, *form = _Triangle.of(full, uplo, trans, diag)
        _by_columns(handle.stream, "substitute", n, 1, 1, k, *form, False, stored, unknowns)


@routine("{T}tpsv")
def tpsv(
    type: Type, handle: Handle, uplo: Fill, trans: Operation, diag: Diagonal, n: int,
    a: int, x: int, incx: int,
) -> None:  # fmt: skip
    check_sizes(n)
    unknowns = vector(type, x, incx, n)
    if n:
        stored, *form = _Triangle.of(Matrix(type, a, 0), uplo, trans, diag)
        _by_columns(handle.stream, "substitute", n, 1, 1, n, *form, True, stored, unknowns)


def _trsm(
    type: Type, handle: Handle, side: Side, uplo: Fill, trans: Operation, diag: Diagonal,
    m: int, n: int, alpha: int, a: int, lda: int, b: int, ldb: int, batches: int,
    stride: int | None,
) -> None:  # fmt: skip
    check_sizes(m, n, batches)
    size = m if side is Side.LEFT else n
    triangle = _Triangle.of(matrix(type, a, lda, size, size, stride=stride), uplo, trans, diag)
    unknowns, factor = matrix(type, b, ldb, m, n, stride=stride), handle.scalar(type, alpha)
    if not (m and n and batches):
        return
    check_pointers(unknowns, *([] if factor.is_zero else [triangle.matrix]))
    assign(handle.stream, m, n, unknowns, unknowns, factor, batches)
    if side is Side.RIGHT:
        triangle = _Triangle(triangle.matrix.transposed(), not triangle.is_lower, triangle.is_unit)
        m, n, unknowns = n, m, unknowns.transposed()
    if not factor.is_zero:
        _solve(handle.stream, m, n, batches, triangle, unknowns)


@routine("{T}trsm")
def trsm(
    type: Type, handle: Handle, side: Side, uplo: Fill, trans: Operation, diag: Diagonal,
    m: int, n: int, alpha: int, a: int, lda: int, b: int, ldb: int,
) -> None:  # fmt: skip
    _trsm(type, handle, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, 1, 0)


@routine("{T}trsmBatched")
def batched_trsm(
    type: Type, handle: Handle, side: Side, uplo: Fill, trans: Operation, diag: Diagonal,
    m: int, n: int, alpha: int, a: int, lda: int, b: int, ldb: int, batches: int,
) -> None:  # fmt: skip
    _trsm(type, handle, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, batches, None)


def _factorise(stream: Stream, n: int, batches: int, a: Matrix, pivots: int, infos: int) -> None:
    check_reach(stream, a.address)
    kernel = _SOURCE.kernel(stream, "factorise", cooperating(stream, _GROUP), SUM=a.type.cl)
    kernel.launch(stream, batches, n, a.pack(), pivots, infos)


def _solve_factored(
    stream: Stream, trans: Operation, n: int, columns: int, batches: int,
    a: Matrix, pivots: int, b: Matrix, infos: int = 0,
) -> None:  # fmt: skip
    """With `infos`, B is taken to be the identity."""
    lower = _Triangle.of(a, Fill.LOWER, trans, Diagonal.UNIT)
    upper = _Triangle.of(a, Fill.UPPER, trans, Diagonal.STORED)
    if trans is Operation.NONE:
        _by_columns(stream, "permute", n, columns, batches, False, a, b, pivots, infos)
        _solve(stream, n, columns, batches, lower, b)
        _solve(stream, n, columns, batches, upper, b)
    else:
        _solve(stream, n, columns, batches, upper, b)
        _solve(stream, n, columns, batches, lower, b)
        _by_columns(stream, "permute", n, columns, batches, True, a, b, pivots, infos)


@routine("{T}getrfBatched")
def getrf(
    type: Type, handle: Handle, n: int, a: int, lda: int, pivots: int, infos: int, batches: int
) -> None:
    check_sizes(n, batches)
    factors = matrix(type, a, lda, n, n, stride=None)
    if n and batches:
        check_pointers(factors)
        _factorise(handle.stream, n, batches, factors, pivots, infos)


@routine("{T}getrsBatched")
def getrs(
    type: Type, handle: Handle, trans: Operation, n: int, columns: int, a: int, lda: int,
    pivots: int, b: int, ldb: int, info: Out, batches: int,
) -> None:  # fmt: skip
    """As in LAPACK, `info` is minus the position of the first bad argument."""
    faults = {2: n < 0, 3: columns < 0, 5: lda < max(n, 1), 8: ldb < max(n, 1), 10: batches < 0}
    info.set(-next(filter(faults.get, faults), 0))
    check_sizes(n, columns, batches)
    factors = matrix(type, a, lda, n, n, stride=None)
    unknowns = matrix(type, b, ldb, n, columns, stride=None)
    if n and columns and batches:
        check_pointers(factors, unknowns)
        _solve_factored(handle.stream, trans, n, columns, batches, factors, pivots, unknowns)


def _inversion(
    type: Type, n: int, a: int, lda: int, c: int, ldc: int, infos: int, batches: int
) -> tuple[Matrix, Matrix] | None:
    """The operand and the result, if there is anything to do."""
    check_sizes(n, batches)
    operands = matrix(type, a, lda, n, n, stride=None), matrix(type, c, ldc, n, n, stride=None)
    if not (n and batches):
        return None
    check_pointers(*operands)
    require(infos, "the pointer to the infos is null")
    return operands


@routine("{T}getriBatched")
def getri(
    type: Type, handle: Handle, n: int, a: int, lda: int, pivots: int, c: int, ldc: int,
    infos: int, batches: int,
) -> None:  # fmt: skip
    if operands := _inversion(type, n, a, lda, c, ldc, infos, batches):
        factors, result = operands
        _solve_factored(
            handle.stream, Operation.NONE, n, n, batches, factors, pivots, result, infos
        )


@routine("{T}matinvBatched")
def matinv(
    type: Type, handle: Handle, n: int, a: int, lda: int, c: int, ldc: int, infos: int, batches: int
) -> None:
    if operands := _inversion(type, n, a, lda, c, ldc, infos, batches):
        (source, result), stream, size = operands, handle.stream, batches * n * n * type.size
        with scratch(stream, size + batches * n * Type.INT32.size) as address:
            factors, pivots = Matrix(type, address, n, n * n), address + size
            assign(stream, n, n, factors, source, batches=batches)
            _factorise(stream, n, batches, factors, pivots, 0)
            _solve_factored(stream, Operation.NONE, n, n, batches, factors, pivots, result, infos)
