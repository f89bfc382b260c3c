"""Puts a command's results in place: all of them and whole, or none."""

import shutil
import signal
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cocl.cli.driver.interrupts import SIGNALS
from cocl.transpiler.errors import CompileError

STANDARD_OUTPUT = Path("-")


def publish(results: Mapping[Path, Path], inputs: Iterable[Path]) -> None:
    """Move each file of `results` to its destination, which must be none of `inputs`."""
    files = {result: place for result, place in results.items() if not _is_stream(place)}
    if replaced := {_identity(place): place for place in files.values() if place.exists()}:
        for identity in map(_identity, filter(Path.exists, inputs)):
            if identity in replaced:
                raise CompileError(f"the output '{replaced[identity]}' would overwrite an input")
    for result, place in results.items():
        if result not in files:
            with _writing(place):
                _pour(result, place)
    with _uninterrupted(), ExitStack() as folders:
        staged = {}
        for result, place in files.items():
            with _writing(place):
                beside = tempfile.TemporaryDirectory(prefix=".cocl-", dir=place.resolve().parent)
                staged[place] = Path(shutil.move(result, folders.enter_context(beside)))
        for place, file in staged.items():
            with _writing(place):
                file.replace(place.resolve())  # a link, such as /dev/stdout, stays what it is


def _is_stream(place: Path) -> bool:
    """Whether it cannot be replaced, like /dev/null."""
    return place == STANDARD_OUTPUT or (place.exists() and not place.is_file())


def _identity(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_dev, status.st_ino


def _pour(result: Path, stream: Path) -> None:
    if stream == STANDARD_OUTPUT:
        sys.stdout.buffer.write(result.read_bytes())
        sys.stdout.flush()
    else:
        stream.write_bytes(result.read_bytes())


@contextmanager
def _writing(place: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CompileError(f"cannot write '{place}': {error.strerror}") from error


@contextmanager
def _uninterrupted() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
