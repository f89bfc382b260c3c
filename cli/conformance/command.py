"""The options of `cocl conformance`, and the loop over its cases."""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from tempfile import TemporaryDirectory

from cocl.cli.conformance import cases, execution, report
from cocl.cli.conformance.cases import Case, SuiteError

SUMMARY = "check a device with self-checking CUDA programs"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add = parser.add_argument
    add("--device", metavar="X", help="an index, or part of a platform or device name")
    add("-k", action="append", default=[], metavar="NAME", help="only cases with NAME in theirs")
    add("--junit", type=Path, metavar="FILE", help="also write the results as JUnit XML")
    add("--compiler", default="cocl-compile", metavar="COMMAND", help="such as nvcc")
    add("--jobs", type=_positive, default=1, metavar="N", help="cases at a time (default: 1)")
    add(
        "--timeout",
        type=_positive,
        default=execution.RUN_SECONDS,
        metavar="SECONDS",
        help="the limit for a build and for a run (default: %(default)g)",
    )
    add("--suite", type=Path, default=cases.suite_dir(), metavar="DIR", help="your own cases")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--build", type=Path, metavar="DIR", help="only build the programs, into DIR")
    add("--run", type=Path, metavar="DIR", help="run the programs in DIR; needs no compiler")
    add("--list", action="store_true", help="only print the names of the cases")


def run(options: argparse.Namespace) -> int:
    """Return 0 if every case passes, 1 if any fails, and 2 if the suite cannot run."""
    try:
        found = cases.read_manifest(options.run) if options.run else cases.discover(options.suite)
        chosen = cases.select(found, options.k)
        if options.list:
            print(*(case.name for case in chosen), sep="\n")
            return 0
        if options.junit:
            options.junit.parent.mkdir(parents=True, exist_ok=True)
            options.junit.write_text("")  # A bad path should not come to light after the run.
        with TemporaryDirectory(prefix="cocl-conformance-") as scratch:
            results = _check(chosen, options.build or options.run or Path(scratch), options)
        print(f"\n{report.table(results, 'built' if options.build else 'passed')}")
        if options.junit:
            report.write_junit(results, options.junit)
    except (SuiteError, OSError) as error:
        print(f"cocl conformance: error: {error}", file=sys.stderr)
        return 2
    return int(any(result.failure for result in results))


def _check(
    chosen: Sequence[Case], folder: Path, options: argparse.Namespace
) -> list[report.Result]:
    """Build the cases into the folder, or run them from it, or both."""
    compiler = [] if options.run else execution.compiler_command(options.compiler)
    settings = execution.runtime_settings(options.device, moved=bool(options.run))
    if options.build:
        folder.mkdir(parents=True, exist_ok=True)
        cases.write_manifest(chosen, folder)

    def check_one(case: Case) -> report.Result:
        start, failure = time.monotonic(), ""
        try:
            if not options.run:
                execution.build(case, options.suite, folder, compiler, options.timeout)
            if not options.build:
                execution.run(case, folder, settings, options.timeout)
        except execution.CaseError as error:
            failure = str(error)
        return report.Result(case, time.monotonic() - start, failure)

    return _map_with_progress(check_one, chosen, options.jobs)


def _map_with_progress(
    check_one: Callable[[Case], report.Result], chosen: Sequence[Case], jobs: int
) -> list[report.Result]:
    with ThreadPoolExecutor(jobs) as pool:
        futures = [pool.submit(check_one, case) for case in chosen]
        try:
            for done, future in enumerate(as_completed(futures), 1):
                print(report.progress(future.result(), done, len(futures)), flush=True)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            execution.stop_all()
    return [future.result() for future in futures]


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
