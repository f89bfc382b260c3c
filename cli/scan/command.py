"""The options of `cocl scan`."""

import argparse
import os
import sys
from pathlib import Path

SUMMARY = "list the CUDA features that sources use, and those of them that cocl lacks"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file or a folder")
    parser.add_argument("--json", action="store_true", help="print every use, as JSON")


def run(options: argparse.Namespace) -> int:
    """Return 0 if nothing is missing, 1 if something is, and 2 if the scan cannot run."""
    from cocl.cli.scan import report, sources
    from cocl.transpiler.errors import CompileError

    try:
        files = list(dict.fromkeys(f for path in options.paths for f in sources.files_under(path)))
        if not files:
            raise CompileError("there is no C, C++ or CUDA source to scan")
        found = report.entries(files)
    except (CompileError, OSError) as error:
        reason = error.message if isinstance(error, CompileError) else error
        print(f"cocl scan: {reason}", file=sys.stderr)
        return 2
    text = (report.as_json if options.json else report.as_text)(files, found)
    sys.stdout.buffer.write(os.fsencode(f"{text}\n"))
    return int(not all(entry.supported for entry in found))
