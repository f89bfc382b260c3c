"""What the compiler tells its user."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cocl.cli.driver.options import Options
from cocl.runtime import module_format
from cocl.transpiler.errors import CompileError
from cocl.transpiler.frontend.tools import Command, Runner


def say(text: str) -> None:
    sys.stderr.buffer.write(os.fsencode(text))
    sys.stderr.flush()


def warn(options: Options, text: str) -> None:
    if "-w" not in options.host:
        say(text)


def relay(options: Options, command: Command) -> None:
    """Run a tool, and pass on what it prints."""
    say(Runner(options.verbose).run(command))


def explain(error: Exception, subject: Path | str = "") -> CompileError:
    """`error` as a user should see it."""
    if isinstance(error, CompileError):
        return error
    if isinstance(error, module_format.FormatError):
        return CompileError(f"{subject}: {error}")
    if isinstance(error, OSError):
        place = error.filename or subject
        return CompileError(f"{f'{place}: ' if place else ''}{error.strerror or error}")
    place = f" in {subject}" if subject else ""
    summary = f"{type(error).__name__}: {error}"[:400]
    return CompileError(f"internal error{place}: {summary} (COCL_TRACEBACK=1 shows more)")


@contextmanager
def blaming(subject: Path | str) -> Iterator[None]:
    try:
        yield
    except CompileError:
        raise
    except Exception as error:
        raise explain(error, subject) from error
