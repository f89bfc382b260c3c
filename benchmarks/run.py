"""Build the benchmarks with cocl and with nvcc, run both, and compare the times of their kernels.

python benchmarks/run.py                 everything on this machine
python benchmarks/run.py --build DIR     only build with cocl, on a machine that has clang
python benchmarks/run.py --run DIR       the rest, on a machine that has nvcc and the GPU
"""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import reports
from reports import Comparison, Timing

from cocl.cli.conformance import cases, execution
from cocl.cli.conformance.cases import Case, SuiteError
from cocl.runtime.tuning import background

SOURCES = Path(__file__).resolve().parent
NOISY = 1.1  # the spread of samples beyond which a program runs three times


def build(chosen: Sequence[Case], compiler: str, folder: Path) -> None:
    """Compile the benchmarks in parallel."""
    command = [*execution.compiler_command(compiler), "-O3"]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(lambda case: execution.build(case, SOURCES, folder, command), chosen))


def measure(program: Path, options: argparse.Namespace, **more: str) -> list[Timing]:
    """Run one program, which prints its times only if its result is right."""
    command = [sys.executable] if program.suffix == ".py" else []
    command += [str(program.absolute()), *(["--small"] if options.small else [])]
    settings = execution.runtime_settings(options.device, moved=bool(options.run)) | more
    lines = execution.execute(command, execution.RUN_SECONDS, settings=settings).splitlines()
    return [Timing(**json.loads(line)) for line in lines]


def quickest(*timings: Timing) -> Timing:
    """A busy host can only slow a run down."""
    return min(timings, key=lambda each: each.median)


def compare(
    name: str, reference: Path, cocl: Path, options: argparse.Namespace
) -> dict[str, Comparison]:
    """Run the builds of a benchmark one after another."""
    measure(cocl / name, options)  # fills the cache, with the help of a builder in the background
    with background.turn():
        pass
    builds = [partial(measure, folder / name, options) for folder in (reference, cocl)]
    if "/" not in name:
        builds.append(partial(builds[1], COCL_SPECIALIZE="off"))
    rounds = [[run() for run in builds]]
    if any(each.slowest > NOISY * each.fastest for timings in rounds[0] for each in timings):
        rounds += [[run() for run in builds] for _ in range(2)]
    best = [list(map(quickest, *runs)) for runs in zip(*rounds, strict=True)]
    theirs, ours, plain = best[0], best[1], best[-1]
    comparisons = map(Comparison, theirs, ours, plain)
    results = {f"{name} {each.cocl.label}".strip(): each for each in comparisons}
    if name == "libraries/blas":
        (clblast,), first = measure(SOURCES / "libraries/clblast.py", options), ours[0]
        results[f"{name} {first.label}, beside CLBlast"] = Comparison(clblast, first, first)
    return results


def parse_options() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="benchmarks to run (default: all)")
    add("--device", metavar="X", help="cocl's device: an index, or part of a name")
    add("--reference", default="nvcc", metavar="COMMAND", help="the other compiler")
    add("--output", type=Path, default=Path("build/benchmarks"), metavar="DIR", help="for results")
    add("--small", action="store_true", help="tiny sizes, to check the programs on a CPU")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--build", type=Path, metavar="DIR")
    add("--run", type=Path, metavar="DIR")
    options = parser.parse_args()
    known = {case.name: case for case in cases.discover(SOURCES, "**/*.cu")}
    if unknown := set(options.names) - set(known):
        parser.error(f"no benchmark {min(unknown)!r}; there are: {', '.join(known)}")
    options.cases = [known[name] for name in options.names or known]
    return options


def main() -> int:
    """Return 0 if every program was built and gave the right result."""
    options = parse_options()
    with TemporaryDirectory() as scratch:
        cocl = options.build or options.run or Path(scratch, "cocl")
        reference = Path(scratch, "reference")
        if not options.run:
            build(options.cases, "cocl-compile", cocl)
        if options.build:
            return 0
        build(options.cases, options.reference, reference)
        results: dict[str, Comparison] = {}
        failed, table = [], ""
        for case in options.cases:
            try:
                results |= compare(case.name, reference, cocl, options)
                print(f"ran {case.name}", file=sys.stderr)
            except execution.CaseError as error:
                print(f"FAIL {case.name}: {error}", file=sys.stderr)
                failed.append(case.name)
            if results:  # a run that is cut short keeps what it has
                table = reports.write(results, failed, options.reference, options.output)
    print(table, end="")
    return int(bool(failed))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (SuiteError, execution.CaseError) as error:
        sys.exit(f"error: {error}")
