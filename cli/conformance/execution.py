"""Builds and runs a case, each in a process group of its own, so that nothing outlives it."""

import os
import shlex
import shutil
import signal
import subprocess
import sysconfig
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryFile

from cocl.cli.conformance.cases import Case, SuiteError
from cocl.runtime.installation import library_dir

BUILD_SECONDS = 300.0
RUN_SECONDS = 300.0
COMMON_FLAGS = ("-std=c++17", "--extended-lambda")
REPORTED_CHARACTERS = 4000

_running: set[subprocess.Popen[bytes]] = set()


class CaseError(Exception):
    """A case failed. The first line of the message says how, and the rest is what it printed."""


def compiler_command(compiler: str = "cocl-compile") -> list[str]:
    """Split a compiler's command line, and find it beside this Python or else on PATH."""
    name, *flags = shlex.split(compiler) or [""]
    folders = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    found = shutil.which(name, path=folders)
    if found is None:
        raise SuiteError(f"cannot find the compiler {name!r}")
    chooses_gpu = any(flag.lstrip("-").startswith(("arch", "gencode", "gpu-")) for flag in flags)
    if Path(name).name == "nvcc" and not chooses_gpu:
        flags.append("-arch=native")  # Its default is too old for some warp functions.
    return [str(Path(found).absolute()), *flags]


def runtime_settings(device: str | None, *, moved: bool) -> dict[str, str]:
    """Return the environment variables that point a program to the device and to this runtime.

    A program that has `moved` here knows only where libcocl was on the machine that built it.
    """
    settings = {} if device is None else {"COCL_DEVICE": device}
    if moved:
        folders = [str(library_dir()), os.environ.get("LD_LIBRARY_PATH")]
        settings["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
    return settings


def build(
    case: Case, suite: Path, folder: Path, compiler: Sequence[str], seconds: float = BUILD_SECONDS
) -> None:
    """Compile the case to `folder / case.name`, or raise CaseError."""
    source, program = suite / f"{case.name}.cu", folder.absolute() / case.name
    program.parent.mkdir(parents=True, exist_ok=True)
    program.unlink(missing_ok=True)
    command = [*compiler, *COMMON_FLAGS, source.name, *case.flags, "-o", str(program)]
    try:
        execute(command, seconds, cwd=source.parent)
    except CaseError as error:
        raise CaseError(f"build: {error}") from None


def run(
    case: Case,
    folder: Path,
    settings: Mapping[str, str],
    seconds: float = RUN_SECONDS,
    launcher: Sequence[str] = (),
) -> None:
    """Run the built case with these environment variables added, or raise CaseError."""
    program = folder.absolute() / case.name
    if not program.is_file():
        raise CaseError(f"not built: there is no {program}")
    output = execute([*launcher, str(program)], seconds, settings=settings)
    if case.expected_output is None:
        return
    lines = zip_longest(output.splitlines(True), case.expected_output.splitlines(True))
    for number, (printed, expected) in enumerate(lines, 1):
        if printed != expected:
            raise CaseError(f"wrong output in line {number}\n{printed = }\n{expected = }")


def execute(
    command: Sequence[str],
    seconds: float,
    *,
    cwd: Path | None = None,
    settings: Mapping[str, str] | None = None,
) -> str:
    """Return the standard output of a command that succeeds in time, or raise CaseError."""
    # Files, unlike pipes, cannot be held open by a process that the command left behind.
    with TemporaryFile() as stdout, TemporaryFile() as stderr:
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                cwd=cwd,
                env={**os.environ, **(settings or {})},
                process_group=0,
            )
        except OSError as error:
            raise CaseError(f"cannot start: {error}") from error
        fault = _wait(process, seconds)
        stdout.seek(0)
        stderr.seek(0)
        output, errors = (file.read().decode(errors="replace") for file in (stdout, stderr))
    if fault:
        raise CaseError(f"{fault}\n{(output + errors)[-REPORTED_CHARACTERS:]}".rstrip())
    return output


def stop_all() -> None:
    """Kill the commands that other threads wait for: Ctrl-C does not reach their groups."""
    for process in list(_running):
        _kill_group(process)


def _wait(process: subprocess.Popen[bytes], seconds: float) -> str:
    """Wait for the process, and return what went wrong, if anything."""
    _running.add(process)
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        return f"timed out after {seconds:g} s"
    finally:
        _kill_group(process)
        process.wait()
        _running.discard(process)
    if status < 0:
        return f"killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exit status {status}" if status else ""


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
