"""The entry points of curand.h."""

import struct
from collections.abc import Callable
from functools import partial

from cocl.runtime import transfers
from cocl.runtime.abi import CONSTANTS, Out
from cocl.runtime.errors import CudaError, require
from cocl.runtime.libraries import host
from cocl.runtime.libraries.curand import Status, generators, sobol, twisters
from cocl.runtime.libraries.curand.generators import Distribution, Generator, Ordering
from cocl.runtime.libraries.scratch import Block, scratch
from cocl.runtime.libraries.versions import Property
from cocl.runtime.state import runtime

_LARGEST_POISSON_MEAN = 400_000

_GENERATORS: dict[str, Callable[[], Generator]] = {
    "PSEUDO_DEFAULT": generators.Xorwow,
    "PSEUDO_XORWOW": generators.Xorwow,
    "PSEUDO_MRG32K3A": generators.Mrg,
    "PSEUDO_MTGP32": twisters.Mtgp32,
    "PSEUDO_MT19937": twisters.Mt19937,
    "PSEUDO_PHILOX4_32_10": generators.Philox,
    "QUASI_DEFAULT": partial(generators.Sobol, 32, is_scrambled=False),
    "QUASI_SOBOL32": partial(generators.Sobol, 32, is_scrambled=False),
    "QUASI_SOBOL64": partial(generators.Sobol, 64, is_scrambled=False),
    "QUASI_SCRAMBLED_SOBOL32": partial(generators.Sobol, 32, is_scrambled=True),
    "QUASI_SCRAMBLED_SOBOL64": partial(generators.Sobol, 64, is_scrambled=True),
}

_distributions: dict[int, Block] = {}


def curandGetVersion(version: Out) -> None:
    version.set(CONSTANTS["CURAND_VERSION"])


def curandGetProperty(part: Property, value: Out) -> None:
    value.set(part.of("CURAND_VER_"))


def _create(is_on_host: bool, handle: Out, type: str) -> None:
    require(type, "the type of generator is unknown", Status.TYPE_ERROR)
    runtime.current()
    generator = _GENERATORS[type.removeprefix("CURAND_RNG_")]()
    generator.is_on_host = is_on_host
    handle.set(generator.publish())


def curandDestroyGenerator(generator: Generator) -> None:
    generator.destroy()


def curandSetStream(generator: Generator, stream: int) -> None:
    generator.set_stream(stream)


def curandSetPseudoRandomGeneratorSeed(generator: Generator, seed: int) -> None:
    if not isinstance(generator, generators.Pseudo):
        raise CudaError(Status.TYPE_ERROR, "the generator is not pseudo-random")
    generator.reseed(seed)


def curandSetGeneratorOffset(generator: Generator, offset: int) -> None:
    generator.seek(offset)


def curandSetGeneratorOrdering(generator: Generator, ordering: Ordering) -> None:
    require(ordering in generator.ORDERINGS, f"this generator does not have {ordering}")
    generator.ordering = ordering
    generator.restart()


def curandSetQuasiRandomGeneratorDimensions(generator: Generator, dimensions: int) -> None:
    if not isinstance(generator, generators.Sobol):
        raise CudaError(Status.TYPE_ERROR, "the generator is not quasi-random")
    require(1 <= dimensions <= sobol.DIMENSIONS, f"there are 1 to {sobol.DIMENSIONS} dimensions")
    generator.dimensions = dimensions
    generator.restart()


def curandGenerateSeeds(generator: Generator) -> None:
    with generator.prepared(generator.stream):
        pass


def _generate(generator: Generator, output: int, count: int, distribution: Distribution) -> None:
    multiple, stream = generator.multiple(distribution), generator.stream
    require(
        count % multiple == 0, f"count is no multiple of {multiple}", Status.LENGTH_NOT_MULTIPLE
    )
    if not count:
        return
    size = count * distribution.item_size
    rows = transfers.rows(stream.scheduler.memory, output, size)
    if generator.is_on_host:
        with scratch(stream, size) as staged:
            generator.fill(stream, staged, count, distribution)
            host.copy(stream, output, staged, size)
        stream.synchronize()
    else:
        require(rows.allocation, "the output is not in device memory")
        generator.fill(stream, output, count, distribution)


def _bits(type: str, generator: Generator, output: int, count: int) -> None:
    require(type == generator.word, "the generator has words of another size", Status.TYPE_ERROR)
    _generate(generator, output, count, Distribution("BITS", type))


def _uniform(type: str, generator: Generator, output: int, count: int) -> None:
    _generate(generator, output, count, Distribution("UNIFORM", type))


def _normal(
    name: str, type: str, generator: Generator, output: int, count: int, mean: float, spread: float
) -> None:
    _generate(generator, output, count, Distribution(name, type, (mean, spread)))


def _check_poisson(mean: float) -> None:
    reason = f"the mean must be positive and at most {_LARGEST_POISSON_MEAN}"
    require(0 < mean <= _LARGEST_POISSON_MEAN, reason)


def curandGeneratePoisson(generator: Generator, output: int, count: int, mean: float) -> None:
    _check_poisson(mean)
    _generate(generator, output, count, Distribution("POISSON", "uint", (mean, 0)))


def curandCreatePoissonDistribution(mean: float, distribution: Out) -> None:
    _check_poisson(mean)
    stream = runtime.stream(0)
    block = host.upload(stream, struct.pack("d", mean))
    stream.synchronize()
    _distributions[block.address] = block
    distribution.set(block.address)


def curandDestroyDistribution(distribution: int) -> None:
    require(distribution in _distributions, "no such distribution", Status.NOT_INITIALIZED)
    runtime.current().scheduler.synchronize()
    del _distributions[distribution]


def _directions(bits: int, vectors: Out, name: str) -> None:
    require(f"_{bits}_" in name, f"the set is not one of {bits} bits")
    vectors.set(sobol.directions(bits, "SCRAMBLED" in name).ctypes.data)


def _shifts(bits: int, constants: Out) -> None:
    constants.set(sobol.shifts(bits).ctypes.data)


ENTRY_POINTS = {
    "curandCreateGenerator": partial(_create, False),
    "curandCreateGeneratorHost": partial(_create, True),
    "curandGenerate": partial(_bits, "uint"),
    "curandGenerateLongLong": partial(_bits, "ulong"),
    "curandGenerateUniform": partial(_uniform, "float"),
    "curandGenerateUniformDouble": partial(_uniform, "double"),
    "curandGenerateNormal": partial(_normal, "NORMAL", "float"),
    "curandGenerateNormalDouble": partial(_normal, "NORMAL", "double"),
    "curandGenerateLogNormal": partial(_normal, "LOG_NORMAL", "float"),
    "curandGenerateLogNormalDouble": partial(_normal, "LOG_NORMAL", "double"),
    "curandGetDirectionVectors32": partial(_directions, 32),
    "curandGetDirectionVectors64": partial(_directions, 64),
    "curandGetScrambleConstants32": partial(_shifts, 32),
    "curandGetScrambleConstants64": partial(_shifts, 64),
}
