"""Runs the programs that the compiler relies on. Nothing passes through a shell."""

import os
import shlex
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cocl.transpiler.errors import CompileError
from cocl.transpiler.frontend import isolation, packages

Command = Sequence[str | Path]

_running: set[subprocess.Popen[bytes]] = set()
_starting = threading.RLock()


def _launch_advice(diagnostics: str) -> str:
    """Releases of clang before 22 refuse a launch in device code, and do not say that."""
    if "error: reference to __global__ function" not in diagnostics:
        return ""
    return "cocl: a launch from device code needs clang 22. Install it, or name it in COCL_CLANG\n"


class ToolError(CompileError):
    """A program failed, and has said why in its own words."""

    def __str__(self) -> str:
        return self.message.rstrip()


@dataclass(frozen=True)
class Runner:
    """Starts programs, and shows each command first if `verbose`."""

    verbose: bool = False

    def run(self, command: Command) -> str:
        """Run `command` to its end. Returns all that it printed."""
        words = [as_word(word) if isinstance(word, Path) else word for word in command]
        if self.verbose:
            sys.stderr.write(f"#$ {shlex.join(words)}\n")
        try:
            with _starting:
                process = subprocess.Popen(
                    words,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    env=isolation.environment(),
                )
                _running.add(process)
        except OSError as error:
            raise CompileError(f"cannot run '{words[0]}': {error.strerror}") from error
        with process:
            try:
                output = os.fsdecode(process.communicate()[0])
            finally:
                process.kill()  # if an exception has cut the wait short
                _running.remove(process)
        if process.returncode < 0:
            raise CompileError(f"'{words[0]}' was killed by signal {-process.returncode}\n{output}")
        if process.returncode and not output:
            raise CompileError(f"'{words[0]}' failed with status {process.returncode}")
        if process.returncode:
            raise ToolError(output + packages.advice(output) + _launch_advice(output))
        return output


def stop_all() -> None:
    """End the programs that run, and let no other thread start one."""
    _starting.acquire()
    for process in list(_running):
        process.terminate()


def as_word(path: Path | str) -> str:
    """`path`, in a spelling that no tool takes for an option or for a file of options."""
    return f"./{path}" if str(path).startswith(("-", "@")) else str(path)
