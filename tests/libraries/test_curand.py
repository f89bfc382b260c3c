"""cuRAND's host API."""

import zlib

import numpy as np
import pytest
from scipy import stats

PSEUDO = ["XORWOW", "PHILOX4_32_10", "MRG32K3A"]

# From cuRAND 10.4, with the seed 7 and the offset 300001, the last two values of each call:
# 5 words, 300002 uniform doubles, 6 normal floats, 3 words.
RECORDED = {
    "XORWOW": [
        [1688937747, 426773895],
        [0.53027799, 0.55960664],
        [-0.58087116, -0.69806105],
        [3323722188, 3252834787],
    ],
    "PHILOX4_32_10": [
        [1572440760, 2260657157],
        [0.08839875, 0.58210277],
        [1.14816558, -0.22474526],
        [880288198, 837849737],
    ],
    "MRG32K3A": [
        [2507938547, 3354754722],
        [0.77305492, 0.17493746],
        [-1.36346424, 2.0586884],
        [589136640, 1773383959],
    ],
}


def generator(cuda, type, create="curandCreateGenerator"):
    return cuda.create(create, f"CURAND_RNG_{type}")


def generate(cuda, handle, function, dtype, count, *shape):
    output = cuda.array(np.zeros(count, dtype), shift=1)
    getattr(cuda, f"curandGenerate{function}")(handle, output, count, *shape)
    return output.get()


@pytest.mark.parametrize("type", PSEUDO)
def test_pseudo_random_numbers_are_nvidias(cuda, type):
    handle = generator(cuda, f"PSEUDO_{type}")
    cuda.curandSetPseudoRandomGeneratorSeed(handle, 7)
    cuda.curandSetGeneratorOffset(handle, 300001)
    words, uniform, normal, later_words = RECORDED[type]
    assert list(generate(cuda, handle, "", "u4", 5)[-2:]) == words
    assert generate(cuda, handle, "UniformDouble", "f8", 300002)[-2:] == pytest.approx(uniform)
    assert generate(cuda, handle, "Normal", "f4", 6, 0, 1)[-2:] == pytest.approx(normal, abs=1e-5)
    assert list(generate(cuda, handle, "", "u4", 3)[-2:]) == later_words


@pytest.mark.parametrize(
    ("type", "ordering", "count", "checksum"),
    [
        ("MT19937", "DEFAULT", 6_000_000, 877769011),
        ("MTGP32", "DEFAULT", 6_000_000, 314510420),
        ("MTGP32", "LEGACY", 300_000, 4031747648),
    ],
)
def test_mersenne_twisters_give_nvidias_words(cuda, type, ordering, count, checksum):
    """The checksums are of cuRAND 10.4's words. Each count takes more than one round."""
    handle = generator(cuda, f"PSEUDO_{type}")
    cuda.curandSetGeneratorOrdering(handle, f"CURAND_ORDERING_PSEUDO_{ordering}")
    cuda.curandSetPseudoRandomGeneratorSeed(handle, 7 + (5 << 32))
    parts = [generate(cuda, handle, "", "u4", each) for each in (5, count - 5)]
    assert zlib.crc32(np.concatenate(parts)) == checksum


def test_a_twister_makes_each_value_of_one_word(cuda):
    handle = generator(cuda, "PSEUDO_MTGP32")
    cuda.curandSetPseudoRandomGeneratorSeed(handle, 1)
    ranks = (generate(cuda, handle, "", "u4", 800_006)[-6:] + 0.5) / 2**32
    cuda.curandSetGeneratorOffset(handle, 800_000)
    assert generate(cuda, handle, "Uniform", "f4", 3) == pytest.approx(ranks[:3])
    expected = stats.norm.ppf(ranks[3:], 1, 2)
    assert generate(cuda, handle, "NormalDouble", "f8", 3, 1, 2) == pytest.approx(expected)
    cuda.curandSetPseudoRandomGeneratorSeed(handle, 7)
    assert generate(cuda, handle, "", "u4", 1) == 2885157422


def test_calls_continue_one_sequence_on_the_device_and_on_the_host(cuda):
    whole, host = np.zeros(5000, "u4"), "curandCreateGeneratorHost"
    cuda.curandGenerate(generator(cuda, "PSEUDO_PHILOX4_32_10", host), whole, whole.size)
    handle = generator(cuda, "PSEUDO_PHILOX4_32_10")
    parts = [generate(cuda, handle, "", "u4", count) for count in (1, 2, 0, 4094, 903)]
    np.testing.assert_array_equal(np.concatenate(parts), whole)


@pytest.mark.parametrize("type", ["PSEUDO_DEFAULT", "PSEUDO_MTGP32"])
def test_each_launch_of_a_graph_draws_new_numbers(cuda, type):
    expected = generate(cuda, generator(cuda, type), "", "u4", 8192).reshape(2, -1)
    handle, stream = generator(cuda, type), cuda.create("cudaStreamCreate")
    output, graph = cuda.array(np.zeros(4096, "u4")), np.zeros(1, "u8")
    cuda.curandSetStream(handle, stream)
    cuda.curandGenerateSeeds(handle)
    cuda.cudaStreamBeginCapture(stream, "cudaStreamCaptureModeGlobal")
    cuda.curandGenerate(handle, output, 4096)
    cuda.cudaStreamEndCapture(stream, graph)
    cuda.curandDestroyGenerator(handle)
    executable = cuda.create("cudaGraphInstantiate", int(graph[0]), 0)
    for each in expected:
        cuda.cudaGraphLaunch(executable, stream)
        np.testing.assert_array_equal(output.get(), each)


def test_sobol_points_and_their_quantiles_are_scipys(cuda):
    handle = generator(cuda, "QUASI_SOBOL64")
    cuda.curandSetQuasiRandomGeneratorDimensions(handle, 300)
    points = stats.qmc.Sobol(300, scramble=False).random(64)[1:].T.ravel()

    def draw(*arguments):
        cuda.curandSetGeneratorOffset(handle, 1)
        return generate(cuda, handle, *arguments[:2], points.size, *arguments[2:])

    np.testing.assert_array_equal(draw("LongLong", "u8") / 2**64, points)
    expected = stats.lognorm.ppf(points, 0.5, scale=np.e)
    np.testing.assert_allclose(draw("LogNormalDouble", "f8", 1, 0.5), expected, rtol=1e-13)
    for mean in (0.01, 9, 900, 1100, 4e5):
        np.testing.assert_array_equal(draw("Poisson", "u4", mean), stats.poisson.ppf(points, mean))


def test_scrambled_points_stay_stratified(cuda):
    handle = generator(cuda, "QUASI_SCRAMBLED_SOBOL32")
    cuda.curandSetQuasiRandomGeneratorDimensions(handle, 2)
    x, y = generate(cuda, handle, "", "u4", 512).reshape(2, -1)
    assert len(set(x >> 24)) == len(set(y >> 24)) == len(set(x >> 28 << 4 | y >> 28)) == 256
    assert len(set(x & 0xFFFFFF)) > 200


def test_a_bad_call_changes_nothing(cuda):
    pseudo, quasi = generator(cuda, "PSEUDO_DEFAULT"), generator(cuda, "QUASI_DEFAULT")
    cuda.curandSetQuasiRandomGeneratorDimensions(quasi, 3)
    output, handle = cuda.array(np.zeros(8, "u4")), np.zeros(1, "u8")
    for status, *call in [
        ("TYPE_ERROR", "curandCreateGenerator", handle, 77),
        ("NOT_INITIALIZED", "curandGenerate", None, output, 8),
        ("TYPE_ERROR", "curandGenerateLongLong", pseudo, output, 4),
        ("LENGTH_NOT_MULTIPLE", "curandGenerateNormal", pseudo, output, 7, 0, 1),
        ("LENGTH_NOT_MULTIPLE", "curandGenerate", quasi, output, 8),
        ("OUT_OF_RANGE", "curandGeneratePoisson", pseudo, output, 8, 0),
        ("OUT_OF_RANGE", "curandGenerate", pseudo, output, 1000),
        ("OUT_OF_RANGE", "curandGenerate", pseudo, np.zeros(8, "u4"), 8),
        ("TYPE_ERROR", "curandSetPseudoRandomGeneratorSeed", quasi, 1),
        ("TYPE_ERROR", "curandSetGeneratorOffset", generator(cuda, "PSEUDO_MT19937"), 2**50),
        ("TYPE_ERROR", "curandSetQuasiRandomGeneratorDimensions", pseudo, 1),
        ("OUT_OF_RANGE", "curandSetQuasiRandomGeneratorDimensions", quasi, 20001),
        ("OUT_OF_RANGE", "curandSetGeneratorOrdering", quasi, "CURAND_ORDERING_PSEUDO_BEST"),
    ]:
        assert cuda.status(*call) == f"CURAND_STATUS_{status}", call
    assert not output.get().any()
    assert generate(cuda, pseudo, "", "u4", 1) == 0xBD7F03B6
