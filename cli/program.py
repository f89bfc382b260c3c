"""Runs the program of a command such as `cocl profile -- ./app`, as if nothing stood between."""

import argparse
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_PASSED_ON = (*_FROM_KEYBOARD, signal.SIGHUP, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)


class _Program(argparse.Action):
    def __call__(
        self,
        parser: argparse.ArgumentParser,
        options: argparse.Namespace,
        words: Any,
        _: Any = None,
    ) -> None:
        options.program = words[1:] if words[:1] == ["--"] else words
        if not options.program:
            parser.error(f"name the program to run, as in: {parser.prog} -- ./app")


def add_argument(parser: argparse.ArgumentParser) -> None:
    """Make `options.program` the program and its arguments, as they were typed."""
    parser.usage = "%(prog)s [options] -- PROGRAM [ARGUMENT ...]"
    parser.add_argument(
        "program", nargs=argparse.REMAINDER, action=_Program, help="the program and its arguments"
    )


def run(command: Sequence[str], settings: Mapping[str, str]) -> int:
    """Run a program with these environment variables added, and with this process's open files.

    Returns its exit status, or minus the signal that ended it. Signals go to the program meanwhile.
    If it cannot start, this process says so and exits as a shell would.
    """
    try:
        process = subprocess.Popen(command, env={**os.environ, **settings}, close_fds=False)
    except OSError as error:
        print(f"cocl: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        raise SystemExit(127 if isinstance(error, FileNotFoundError) else 126) from None

    def pass_on(number: int, _: object) -> None:
        if number not in _FROM_KEYBOARD or not _is_in_foreground():
            process.send_signal(number)

    handlers = {number: signal.signal(number, pass_on) for number in _PASSED_ON}
    try:
        return process.wait()
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def end_like(status: int) -> int:
    """Take a result of `run`: die of the same signal, or else return the exit status."""
    if status >= 0:
        return status
    sys.stdout.flush()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # This core would replace the program's.
    with suppress(OSError):  # SIGKILL has no handler.
        signal.signal(-status, signal.SIG_DFL)
    signal.raise_signal(-status)
    return 128 - status


def _is_in_foreground() -> bool:
    """Whether a terminal sends Ctrl-C to this process's group, and so to the program itself."""
    with suppress(OSError), Path("/dev/tty").open("rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
