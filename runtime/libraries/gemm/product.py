"""Products of matrices in memory: D = epilogue(alpha A B + beta C)."""

import struct
from collections.abc import Callable
from enum import Flag, auto
from functools import partial
from typing import NamedTuple

from cocl.runtime.backend import Backend
from cocl.runtime.libraries.gemm import tiling
from cocl.runtime.libraries.kernels import Kernel, Source, check_reach
from cocl.runtime.libraries.matrices import Matrix
from cocl.runtime.libraries.numbers import Scalar, Type
from cocl.runtime.libraries.scratch import scratch
from cocl.runtime.ranges import round_up
from cocl.runtime.shortcuts.table import Launch
from cocl.runtime.streams import Stream

_SOURCE = Source(__file__, "product.cl")
_SIZES = struct.Struct("Q5i4x")

_SPLIT_STEP = 256  # the parts of a split k are multiples of this
_GATHERERS = 128
_TF32_FROM = 1 << 24  # in a smaller product it would lose digits and save no time


class Step(Flag):
    """The steps of an epilogue, in their order."""

    NONE = 0
    ADD_BIAS = auto()  # one value for each row
    SAVE = auto()  # to `aux`: the value so far, or before RELU one bit, whether it is positive
    RELU = auto()
    GELU = auto()
    RELU_GRADIENT = auto()  # at what was saved
    GELU_GRADIENT = auto()


_ABSENT = Matrix(Type.FLOAT, 0, 0)


class Epilogue(NamedTuple):
    steps: Step = Step.NONE
    bias: Matrix = _ABSENT
    aux: Matrix = _ABSENT


_PLAIN = Epilogue()


class _Plan(NamedTuple):
    kernel: Kernel
    groups: int
    splits: int
    split_k: int
    gather: Kernel | None


class Product:
    """All of a product but its scalars. Running it again takes little more than a launch.

    A and B have one type, and C and D one type and order. `scale` is the type of scalars on the
    device, if not that of the sums.
    """

    def __init__(
        self, m: int, n: int, k: int, batches: int, a: Matrix, b: Matrix, c: Matrix, d: Matrix,
        scale: Type | None = None, epilogue: Epilogue = _PLAIN, *, allows_tf32: bool = False,
    ) -> None:  # fmt: skip
        self.m, self.n, self.k, self.batches = m, n, k, batches
        self.a, self.b, self.c, self.d = a, b, c, d
        self.is_empty = not (m and n and batches)
        self.scale = scale or d.type.wide
        self.epilogue = epilogue
        self._allows_tf32 = allows_tf32 and m * n * k * batches >= _TF32_FROM
        matrices = (a, b, c, d, epilogue.bias, epilogue.aux)
        self._addresses = [each.address for each in matrices]
        self._operands = b"".join(map(Matrix.pack, matrices))
        self._plans: dict[Backend, _Plan] = {}

    def run(self, stream: Stream, alpha: Scalar, beta: Scalar) -> Callable[[], Launch] | None:
        """With alpha zero, A and B are not read, and with beta zero, C.

        If it takes one launch, the result can describe that.
        """
        if self.is_empty:
            return None
        check_reach(stream, alpha.address, beta.address, *self._addresses)
        backend = stream.scheduler.backend
        plan = self._plans.get(backend) or self._plans.setdefault(backend, self._plan(stream))
        head = alpha.pack() + beta.pack() + self._operands
        sizes = self.m, self.n, self.k, plan.splits, plan.split_k
        if plan.gather is None:
            job = head + _SIZES.pack(0, *sizes)
            plan.kernel.launch(stream, plan.groups, job)
            return partial(plan.kernel.describe, plan.groups, job)
        count = self.m * self.n
        with scratch(stream, count * self.batches * plan.splits * self.d.type.wide.size) as sums:
            job = head + _SIZES.pack(sums, *sizes)
            plan.kernel.launch(stream, plan.groups, job)
            plan.gather.launch(stream, (-(-count // _GATHERERS), self.batches), job)
        return None

    def _plan(self, stream: Stream) -> _Plan:
        """k is split where a small result would leave most of the device idle."""
        capabilities = stream.scheduler.backend.capabilities
        m, n, k, batches, a, b, d = self.m, self.n, self.k, self.batches, self.a, self.b, self.d
        is_vector = n == 1 and not capabilities.runs_blocks_serially
        vector = is_vector and tiling.for_vector(
            capabilities, a.type, d.type.wide, m * batches, k, along_k=a.is_row_major
        )
        groups = vector.groups(m, n, batches) if vector else -(-m // 64) * -(-n // 64) * batches
        parts = 2 * capabilities.compute_units // groups
        is_long = k >= (32 if vector else 4) * _SPLIT_STEP
        split_k = round_up(-(-k // parts), _SPLIT_STEP) if parts > 2 and is_long else k
        splits = -(-k // split_k) if k else 1
        types = a.type.cl, d.type.wide.cl
        tiles = vector or tiling.choose(
            capabilities, m, n, batches * splits, *types,
            allows_tf32=self._allows_tf32, along_k=a.is_row_major and not b.is_row_major,
        )  # fmt: skip

        macros = tiles.macros | {"OUTPUT": d.type.cl, "SCALE": self.scale.cl}
        macros["BIAS"] = self.epilogue.bias.type.cl
        macros |= {str(step.name): True for step in self.epilogue.steps}
        if "METHOD_SERIAL" not in macros:
            macros["A_ALONG_K"], macros["A_VECTORS"] = a.is_row_major, a.has_vectors(m, k)
            macros["B_ALONG_K"], macros["B_VECTORS"] = not b.is_row_major, b.has_vectors(k, n)
            macros["C_ALONG_N"] = d.is_row_major
        kernel = _SOURCE.kernel(stream, "multiply", tiles.threads, **macros, IS_SPLIT=splits > 1)
        gather = None
        if splits > 1:
            gather = _SOURCE.kernel(stream, "gather", _GATHERERS, **macros, IS_SPLIT=False)
        return _Plan(kernel, tiles.groups(m, n, batches * splits), splits, split_k, gather)


def multiply(
    stream: Stream, m: int, n: int, k: int, batches: int,
    alpha: Scalar, a: Matrix, b: Matrix, beta: Scalar, c: Matrix, d: Matrix,
    epilogue: Epilogue = _PLAIN,
) -> None:  # fmt: skip
    """A product that is not worth keeping."""
    Product(m, n, k, batches, a, b, c, d, epilogue=epilogue).run(stream, alpha, beta)
