"""Runs a program while its runtime keeps records, and turns them into tables and a trace."""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from cocl.cli import program
from cocl.cli.profile.summary import Summary
from cocl.cli.profile.timeline import Timeline
from cocl.cli.profile.trace import Trace

SUMMARY = "run a program, print its time by kernel and copy, and write a trace for Perfetto"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="the trace, by default PROGRAM.trace.json; %%p becomes a process id",
    )
    parser.add_argument(
        "--limit",
        type=int,
        default=1_000_000,
        metavar="N",
        help="put the first N events in the trace (default %(default)s); the tables count all",
    )
    program.add_argument(parser)


def run(options: argparse.Namespace) -> int:
    name = options.output or f"{Path(options.program[0]).name}.trace.json"
    output = Path(name.replace("%p", str(os.getpid())))
    if output.exists() and not output.is_file():
        return _refuse(output, "it is no regular file")
    try:
        # The records can be large, and the usual temporary folder is often in memory.
        with tempfile.TemporaryDirectory(
            prefix=".cocl-profile-", dir=output.resolve().parent, ignore_cleanup_errors=True
        ) as folder:
            status = _profile(options.program, Path(folder), output, options.limit)
    except OSError as error:
        return _refuse(output, error.strerror)
    return program.end_like(status)


def _profile(command: list[str], folder: Path, output: Path, limit: int) -> int:
    records, partial = folder / "records", folder / "trace"
    records.touch()
    start = time.monotonic_ns()
    status = program.run(command, {"COCL_PROFILE_RECORDS": str(records)})
    timeline, summary = Timeline(start, time.monotonic_ns()), Summary()
    if not records.stat().st_size:
        print("cocl profile: the program made no CUDA call through cocl", file=sys.stderr)
        return status
    with (
        records.open(encoding="utf-8", errors="replace") as lines,
        partial.open("w", encoding="utf-8", errors="replace") as file,
    ):
        trace = Trace(file, timeline, limit)
        for span in timeline.read(lines):
            summary.add(span)
            trace.add(span)
        print(summary.text(timeline), file=sys.stderr)
        trace.finish()
    partial.replace(output.resolve())
    part = f", with the first {limit} of {trace.count} events" if trace.count > limit else ""
    print(f"Wrote {output}{part}. Open it at https://ui.perfetto.dev", file=sys.stderr)
    return status


def _refuse(output: Path, reason: str | None) -> int:
    print(f"cocl profile: cannot write {output}: {reason}. Choose another with -o", file=sys.stderr)
    return 1
