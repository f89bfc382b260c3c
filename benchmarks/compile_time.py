"""Compare compile times with nvcc's, and see how translation grows with its input.

python benchmarks/compile_time.py [--reference COMMAND] [--only builds|growth]
"""

import argparse
import gc
import multiprocessing
import re
import resource
import shlex
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from cocl.cli.compile import ALLOCATIONS_BETWEEN_COLLECTIONS
from cocl.cli.conformance import execution
from cocl.runtime import module_format
from cocl.transpiler import pipeline
from cocl.transpiler.frontend import device_bitcode

SOURCES = Path(__file__).resolve().parent

SMALL = """
#include <cstdio>
__global__ void square(int *x) { x[threadIdx.x] = threadIdx.x * threadIdx.x; }
int main() {
  int *x;
  cudaMallocManaged(&x, 32 * sizeof *x);
  square<<<1, 32>>>(x);
  cudaDeviceSynchronize();
  printf("%d\\n", x[7]);
}
"""
KERNEL = """
__global__ void kernel{number}(float *x, int n) {{
  __shared__ float tile[256];
  const int t = threadIdx.x, i = blockIdx.x * 256 + t;
  float a = x[i];
  {steps}
  x[i] = a;
}}"""
# A kernel repeats these six lines, each time with another K.
STEPS = """
  a = a * x[i + K] + K; x[i + K * n] = a;
  if (x[i + K] > a) x[t + K * n] = a; else a *= x[K];
  for (int j = 0; j < n; j++) a += x[j * K + i];
  tile[t] = a; __syncthreads(); a += tile[(t + K) % 256]; __syncthreads();
  a += __shfl_down_sync(~0u, a, K % 32);
  if (a == K) return;
"""
# The kernels, and the repeats in each: before, and at ten times the size.
GROWTH = {
    "60 lines in a kernel": ((1, 10), (1, 100)),
    "180 lines in a kernel": ((1, 30), (1, 300)),
    "10 kernels": ((10, 1), (100, 1)),
}


def time_build(command: Sequence[str]) -> tuple[float, float]:
    """The seconds that pass, and those that all of the command's processes compute."""

    def clocks() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    before = clocks()
    subprocess.run(command, check=True)
    after = clocks()
    return after[0] - before[0], after[1] - before[1]


def compare_builds(reference: list[str], folder: Path) -> None:
    small = folder / "small.cu"
    small.write_text(SMALL)
    rounds = {small: 5, SOURCES / "thrust_scan.cu": 1, SOURCES / "thrust_sort.cu": 1}
    print(f"| Program | {reference[0]} (s) | cocl (s) | Ratio | Ratio of CPU time |")
    print("|---|--:|--:|--:|--:|")
    for source, count in rounds.items():
        arguments = ["-O3", "-std=c++17", str(source), "-o", str(folder / "program")]
        compilers = reference, execution.compiler_command()
        samples = [[time_build([*each, *arguments]) for each in compilers] for _ in range(count)]
        theirs, ours = (min(sample[index] for sample in samples) for index in (0, 1))
        ratios = f"{ours[0] / theirs[0]:.2f} | {ours[1] / theirs[1]:.2f}"
        print(f"| {source.stem} | {theirs[0]:.2f} | {ours[0]:.2f} | {ratios} |", flush=True)


def generated(kernels: int, repeats: int, folder: Path) -> bytes:
    steps = "".join(STEPS.replace("K", str(each + 1)) for each in range(repeats))
    source = folder / "generated.cu"
    source.write_text("".join(KERNEL.format(number=n, steps=steps) for n in range(kernels)))
    return device_bitcode(source)


def time_translation(warm_up: bytes, bitcode: bytes) -> tuple[float, float]:
    """CPU seconds, and MiB added to the peak. What any translation needs is in place by then."""

    def peak() -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024

    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    pipeline.translate([warm_up])
    start, memory = time.process_time(), peak()
    module_format.encode(pipeline.translate([bitcode]))
    return time.process_time() - start, peak() - memory


def measure_growth(folder: Path) -> None:
    warm_up = generated(1, 1, folder)
    print("| Ten times | Time (s) | Ratio | Memory (MiB) | Ratio |\n|---|--:|--:|--:|--:|")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh_process:
        for name, shapes in GROWTH.items():
            jobs = [(warm_up, generated(*shape, folder)) for shape in shapes]
            samples = [[fresh_process.apply(time_translation, j) for j in jobs] for _ in range(2)]
            small, large = (min(sample[index] for sample in samples) for index in (0, 1))
            cells = (f"{a:.3g} to {b:.3g} | {b / a:.1f}" for a, b in zip(small, large, strict=True))
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--reference", default="nvcc", metavar="COMMAND", help="the other compiler")
    parser.add_argument("--only", choices=("builds", "growth"), help="measure one table")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        if options.only != "growth":
            compare_builds(shlex.split(options.reference), Path(folder))
            print()
        if options.only != "builds":
            measure_growth(Path(folder))


if __name__ == "__main__":
    main()
