"""The options of `cocl check`, and the run itself."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from cocl.cli import program

SUMMARY = "run a program, and report its invalid accesses, races, leaks and failed calls"

_CHECKS = ("accesses", "races", "leaks", "calls")
_NO_OCLGRIND = (
    "kernels are checked on the simulator Oclgrind, which is not on PATH. Install it (Debian's "
    "package is oclgrind), or check the host's side alone with --only leaks,calls"
)
_NOTHING_CHECKED = (
    "nothing was checked, as the program allocated nothing and launched no kernel through cocl"
)


def _checks(text: str) -> set[str]:
    if unknown := set(text.split(",")).difference(_CHECKS):
        raise argparse.ArgumentTypeError(f"'{min(unknown)}' is not one of {','.join(_CHECKS)}")
    return set(text.split(","))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument(
        "--only",
        type=_checks,
        default=set(_CHECKS),
        metavar="CHECKS",
        help=f"some of {','.join(_CHECKS)}; the last two alone run on the usual device",
    )
    program.add_argument(parser)


def run(options: argparse.Namespace) -> int:
    """Return the program's status if it failed, 1 for a finding, and 2 if nothing was checked."""
    from cocl.cli.check import findings, oclgrind, report

    command, settings = options.program, {}
    # The launcher would not tell why it cannot start a program.
    if options.only & {"accesses", "races"} and shutil.which(command[0]):
        if not shutil.which("oclgrind"):
            return _give_up(_NO_OCLGRIND)
        command = [*oclgrind.launcher(finds_races="races" in options.only), *command]
        settings = oclgrind.SETTINGS
    with tempfile.TemporaryDirectory(prefix="cocl-check-") as folder:
        status = program.run(command, {**settings, "COCL_CHECK_FOLDER": folder})
        journals = sorted(Path(folder).glob("*.events"))
        if not journals:
            refusal = _give_up(_NOTHING_CHECKED)
            return program.end_like(status) or refusal
        checks = options.only - {"leaks"} if status < 0 else options.only  # it could not clean up
        found = findings.collect(journals, checks)
    made = [each for each in _CHECKS if each in checks]
    print(report.as_text(found, made, Path(options.program[0])), file=sys.stderr)
    return program.end_like(status) or int(bool(found.folded))


def _give_up(reason: str) -> int:
    print(f"cocl check: {reason}", file=sys.stderr)
    return 2
