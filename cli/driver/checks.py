"""Refuses a command line that cannot be carried out, before any work is done."""

import os
from pathlib import Path

from cocl.cli.driver import host
from cocl.cli.driver.messages import warn
from cocl.cli.driver.options import DEVICE_GOALS, LINKED_NAMES, Goal, Language, Options
from cocl.transpiler.errors import CompileError


def check(options: Options) -> None:
    sources = options.sources()
    for file in options.inputs:
        if not host.is_nvidia_library(file.name) or file in sources:
            _check_readable(file)
    for name in (source.name for source in sources):
        if name.startswith("@") and Path(name[1:]).exists():  # however its path is spelt
            raise CompileError(f"rename '{name}': compilers would read options from {name[1:]}")
    if options.run and options.goal is not Goal.PROGRAM:
        raise CompileError("-run needs a program, and the other options ask for none")
    if options.goal not in LINKED_NAMES:
        if not sources:
            raise CompileError("no source files to compile")
        if options.output and len(sources) > 1:
            raise CompileError("-o names one output, but each of the sources yields its own")
    if options.goal in (*DEVICE_GOALS, Goal.HOST_SOURCE):
        for source in sources:
            if sources[source] is not Language.CUDA:
                raise CompileError(f"'{source}' has no device code; is -x cu missing?")
    if any(options.approximations()) and not all(options.approximations()):
        warn(
            options,
            "cocl: warning: -ftz=true, -prec-div=false and -prec-sqrt=false apply only all "
            "together; denormals are kept, and division and square root round correctly\n",
        )


def _check_readable(file: Path) -> None:
    """An input is read several times, and by programs whose standard input is empty."""
    if file.exists() and not file.is_file() and not file.samefile(os.devnull):
        raise CompileError(f"the input '{file}' is not a regular file")
    file.open("rb").close()
