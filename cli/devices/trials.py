"""Runs something that may be broken in a process of its own."""

import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

REFUSED = 3  # the status of a module of ours that has said what is wrong

_SECONDS = 120


class Trial(NamedTuple):
    status: int | None  # None if it never ended
    output: str
    errors: str

    @property
    def failure(self) -> str:
        """How it ended, and what it said."""
        if self.status is None:
            ending = f"did not end in {_SECONDS} seconds"
        elif self.status < 0:
            ending = f"crashed ({signal.strsignal(-self.status)})"
        else:
            ending = f"ended with status {self.status}"
        return f"{ending}\n{self.errors}".strip()


def run(*command: str | Path) -> Trial:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired as late:
        return Trial(None, _text(late.stdout), _text(late.stderr).strip())
    except OSError as error:
        return Trial(REFUSED, "", str(error))
    return Trial(done.returncode, _text(done.stdout), _text(done.stderr).strip())


def run_module(name: str, *arguments: str | Path) -> Trial:
    """`name` is a module of this package."""
    return run(sys.executable, "-P", "-m", f"{__package__}.{name}", *arguments)


def _text(data: bytes | None) -> str:
    return (data or b"").decode(errors="replace")
