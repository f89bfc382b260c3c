"""Compare eight benchmarks with hand-written OpenCL, on the device that COCL_DEVICE names.

python benchmarks/handwritten.py [NAME...]
"""

import json
import math
import mmap
import statistics
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy

from cocl.cli.conformance import execution
from cocl.cli.conformance.cases import Case
from cocl.runtime import discovery
from cocl.runtime.opencl import cl

SOURCES = Path(__file__).resolve().parent
# Either may be faster, by alignment and page size. The hand-written kernel gets its better time.
MEMORIES = (cl.mem_flags.COPY_HOST_PTR, cl.mem_flags.USE_HOST_PTR)
ROUNDS = 5  # on shared cores, a whole run may be slow


@dataclass(frozen=True)
class Problem:
    """A kernel's launch. Its output comes first among its arguments, then its inputs."""

    size: int  # what the benchmark takes after --size
    items: tuple[int, ...]
    group: tuple[int, ...]
    arrays: tuple[int, ...]  # their lengths in floats
    scalars: tuple[float, ...]


PROBLEMS = {
    "convolution": Problem(512, (512, 512), (32, 8), (512**2, 512**2, 49), (512,)),
    "gemm_tiled": Problem(256, (256, 256), (32, 32), (256**2,) * 3, (256,)),
    "mandelbrot": Problem(256, (256, 256), (16, 16), (256**2,), (256, 512)),
    "nbody": Problem(2048, (2048,), (128,), (3 * 2048, 4 * 2048), (2048,)),
    "reduction": Problem(2**22, (2**20,), (256,), (2**12, 2**22), (2**22,)),
    "stencil": Problem(128, (128, 128, 128), (32, 4, 2), (128**3,) * 2, (128, 0.125)),
    "transpose": Problem(1536, (1536, 384), (32, 8), (1536**2,) * 2, (1536,)),
    "triad": Problem(2**22, (2**22,), (256,), (2**22,) * 3, (0.75, 2**22)),
}


def random_buffer(context: cl.Context, length: int, flags: int) -> cl.Buffer:
    """Floats in huge pages, as cocl allocates them, which the driver uses or copies."""
    pages = mmap.mmap(-1, 4 * length, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS)
    with suppress(OSError):
        pages.madvise(mmap.MADV_HUGEPAGE)
    numpy.random.default_rng(0).random(dtype="f", out=numpy.frombuffer(pages, "f"))
    return cl.Buffer(context, flags, hostbuf=pages)


def time_handwritten(
    queue: cl.CommandQueue, kernel: cl.Kernel, problem: Problem, flags: int
) -> float:
    """The fastest of 21 samples of 4 calls, as bench.h takes them, in milliseconds a call."""
    arguments: list[Any] = [random_buffer(queue.context, each, flags) for each in problem.arrays]
    arguments += [numpy.int32(x) if type(x) is int else numpy.float32(x) for x in problem.scalars]
    calls = [kernel(queue, problem.items, problem.group, *arguments) for _ in range(20 + 4 * 22)]
    queue.finish()
    ends = [each.profile.end for each in calls[23::4]]
    return float(numpy.diff(ends).min()) / 4e6


def time_ours(program: Path, problem: Problem) -> float:
    command = [str(program), "--size", str(problem.size)]
    return float(json.loads(execution.execute(command, execution.RUN_SECONDS))["fastest"])


def main(names: list[str]) -> None:
    if unknown := set(names) - set(PROBLEMS):
        sys.exit(f"error: no benchmark {min(unknown)!r}; there are: {', '.join(PROBLEMS)}")
    device = discovery.visible_devices()[0]
    context = cl.Context([device.device])
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    program = cl.Program(context, (SOURCES / "handwritten.cl").read_text()).build()
    print(f"{device}, {device.versions}\n")
    print("| Benchmark | OpenCL (ms) | cocl (ms) | Speed, OpenCL = 1 |\n|---|--:|--:|--:|")
    speeds = []
    with TemporaryDirectory() as folder:
        for name in names or PROBLEMS:
            kernel, problem = cl.Kernel(program, name), PROBLEMS[name]
            case = Case(name, flags=["-O3"])
            execution.build(case, SOURCES, Path(folder), execution.compiler_command())
            theirs = ours = math.inf
            for _ in range(ROUNDS):
                theirs = min(
                    theirs, *(time_handwritten(queue, kernel, problem, m) for m in MEMORIES)
                )
                ours = min(ours, time_ours(Path(folder, name), problem))
            speeds.append(theirs / ours)
            print(f"| {name} | {theirs:.3g} | {ours:.3g} | {speeds[-1]:.2f} |", flush=True)
    print(f"| **Geometric mean** | | | **{statistics.geometric_mean(speeds):.2f}** |")


if __name__ == "__main__":
    main(sys.argv[1:])
