"""Level 1 of cuBLAS, and its copies, against NumPy in double precision."""

import itertools

import numpy as np
import pytest
from blas import DTYPES, Matrices, Vector, check, handle_of, random, scalar, widened

REALS = {"S": "f4", "D": "f8", "C": "f4", "Z": "f8"}
NORMS = {"S": "S", "D": "D", "C": "Sc", "Z": "Dz"}


def placed(cuda, mode, array):
    return cuda.array(array) if mode == "DEVICE" else array


def fetched(array):
    return array if isinstance(array, np.ndarray) else array.get()


@pytest.mark.parametrize("letter", "SZ")
def test_updates(cuda, letter):
    dtype, n = DTYPES[letter], 1100
    s, c = scalar(dtype, 0.5 - 0.25j), scalar(REALS[letter], 0.75)
    mixed = {"C": "Cs", "Z": "Zd"}.get(letter, letter)
    # The name, the scalars before and after the vectors, and what becomes of x and y.
    cases = [
        (f"{letter}copy", [], [], lambda x, y: (x, x)),
        (f"{letter}swap", [], [], lambda x, y: (y, x)),
        (f"{letter}axpy", [s], [], lambda x, y: (x, s * x + y)),
        (f"{letter}rot", [], [c, s], lambda x, y: (c * x + s * y, c * y - s.conj() * x)),
        (f"{mixed}rot", [], [c, c], lambda x, y: (c * x + c * y, c * y - c * x)),
    ]
    for mode, steps in (("HOST", (1, 1)), ("DEVICE", (-2, 3))):
        with handle_of(cuda, mode) as handle:
            for name, before, after, model in cases:
                values = random(dtype, 2, n)
                x, y = (Vector(cuda, values[i], dtype, steps[i]) for i in (0, 1))
                before, after = ([placed(cuda, mode, v) for v in each] for each in (before, after))
                getattr(cuda, f"cublas{name}_v2")(handle, n, *before, *x.plain, *y.plain, *after)
                check([x.get(), y.get()], model(*values), dtype, (name, mode))
            for name, factor in ((letter, s), (mixed, c)):
                expected = factor * y.get()
                scale = getattr(cuda, f"cublas{name}scal_v2_64")
                scale(handle, n, placed(cuda, mode, factor), *y.plain)
                y.check(expected, (name, mode))


def reduced(cuda, name, dtype, n, *vectors, mode="HOST"):
    result = placed(cuda, mode, np.full(1, 77, dtype))
    with handle_of(cuda, mode) as handle:
        getattr(cuda, f"cublas{name}")(handle, n, *(a for v in vectors for a in v.plain), result)
    return fetched(result)[0]


def check_reductions(cuda, letter, n, mode):
    dtype, real = DTYPES[letter], REALS[letter]
    u, v = random(dtype, 2, n)
    u[n // 2], u[n // 3] = 3, -3  # a tie, which the first wins
    x, y, sizes = Vector(cuda, u, dtype, 2), Vector(cuda, v, dtype, -1), abs(u.real) + abs(u.imag)
    dots = {"dot": u @ v} if dtype == real else {"dotu": u @ v, "dotc": u.conj() @ v}
    for name, expected in dots.items():
        check(reduced(cuda, f"{letter}{name}_v2", dtype, n, x, y, mode=mode), expected, dtype, name)
    for name, expected in (("asum", sizes.sum()), ("nrm2", np.linalg.norm(u))):
        check(
            reduced(cuda, f"{NORMS[letter]}{name}_v2", real, n, x, mode=mode), expected, real, name
        )
    index = f"I{letter.lower()}"
    assert reduced(cuda, f"{index}amax_v2", "i4", n, x, mode=mode) == sizes.argmax() + 1
    assert reduced(cuda, f"{index}amin_v2_64", "i8", n, x, mode=mode) == sizes.argmin() + 1


@pytest.mark.parametrize("letter", "SZ")
def test_reductions(cuda, letter):
    import blas

    # The same inputs after any other test: a dot that cancels by chance misses a relative bound.
    blas.generator = np.random.default_rng(0)
    for n, mode in itertools.product((7, 20011), ("HOST", "DEVICE")):
        check_reductions(cuda, letter, n, mode)
    dtype, real = DTYPES[letter], REALS[letter]
    for unit in (np.finfo(real).max / 8, np.finfo(real).tiny * 8):
        x = Vector(cuda, np.array([3.0, 0, 4]) * float(unit), dtype, 1)
        check(reduced(cuda, f"{NORMS[letter]}nrm2_v2", real, 3, x) / unit, 5, real)
    assert reduced(cuda, f"{NORMS[letter]}asum_v2", real, 0, x) == 0
    assert reduced(cuda, f"I{letter.lower()}amax_v2", "i4", -1, x) == 0


def test_the_reduction_for_gpus(simulator):
    u = random("f4", 4200)
    x = Vector(simulator, u, "f4", 1)
    check(reduced(simulator, "Sdot_v2", "f4", len(u), x, x), u @ u, "f4")


def test_half_vectors(cuda):
    u, v = random("f2", 2, 300)
    x, y, result = cuda.array(u.astype("f2")), cuda.array(v.astype("f2")), np.zeros(1, "f2")
    half, single = "CUDA_R_16F", "CUDA_R_32F"
    with handle_of(cuda) as handle:
        cuda.cublasDotEx(handle, 300, x, half, 1, y, half, 1, result, half, single)
        check(result, u @ v, "f2")
        axpy = [handle, 300, np.float32(3), single, x, half, 1, y, half, 1]
        assert cuda.status("cublasAxpyEx", *axpy, half) == "CUBLAS_STATUS_NOT_SUPPORTED"
        cuda.cublasAxpyEx(*axpy, single)
        check(widened(y.get()), 3 * u + v, "f2")


@pytest.mark.parametrize("mode", ["HOST", "DEVICE"])
def test_a_rotation_that_is_made_zeroes_the_second_element(cuda, mode):
    def cells(dtype, *values):
        return [placed(cuda, mode, np.array(each, dtype, ndmin=1)) for each in values]

    with handle_of(cuda, mode) as handle:
        for pair, expected in {
            (3, 4): (5, 5 / 3, 0.6, 0.8),
            (-4, 3): (-5, -0.6, 0.8, -0.6),
        }.items():
            arguments = cells("f4", *pair, 0, 0)
            cuda.cublasSrotg_v2(handle, *arguments)
            check([fetched(each)[0] for each in arguments], expected, "f4")

        (a, b, s), (c,) = cells("c16", 1 + 2j, 2 - 4j, 0), cells("f8", 0)
        cuda.cublasZrotg_v2(handle, a, b, c, s)
        x, y = (cuda.array([each]) for each in (1 + 2j, 2 - 4j))
        cuda.cublasZrot_v2(handle, 1, x, 1, y, 1, c, s)
        check([x.get()[0], y.get()[0]], [fetched(a)[0], 0], "c16")

        for d1, d2, u, v in [(2, 3, 4, 1), (2, 3, 1, 4), (1e-9, 1e9, 3e9, 2), (2, 3, 4, 0)]:
            *scalars, param = cells("f4", d1, d2, u, v, [np.nan] * 5)
            cuda.cublasSrotmg_v2(handle, *scalars, param)
            x, y = (cuda.array(np.float32([each])) for each in (u, v))
            cuda.cublasSrotm_v2(handle, 1, x, 1, y, 1, param)
            e1, e2, r, _ = (fetched(each)[0] for each in scalars)
            length = np.sqrt(d1 * u * u + d2 * v * v)
            check(
                [e1**0.5 * x.get()[0], e2**0.5 * y.get()[0], e1**0.5 * r], [length, 0, length], "f4"
            )


def test_copies_with_steps(cuda):
    values = random("f8", 5, 4)
    target, host, back = Matrices(cuda, values * 0, "f8"), values.T.copy(), np.zeros((4, 2))
    cuda.cublasSetMatrix(5, 4, 8, host, 5, *target.plain)
    target.check(values)
    cuda.cublasGetVector(4, 8, *target.plain, back, 2)
    assert back.tolist() == [[each, 0] for each in values[0]]
    assert cuda.status("cublasGetVector", 4, 8, target.array, 0, back, 2).endswith("INVALID_VALUE")
