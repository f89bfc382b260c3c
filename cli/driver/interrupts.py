"""Ends a build at once on a signal, and leaves no file and no process behind."""

import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cocl.transpiler.frontend import tools

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder for intermediate files, which a signal removes before it ends the process.

    An exception would have to wait for the threads that compile, and LLVM cannot be interrupted.
    """
    with tempfile.TemporaryDirectory(prefix="cocl-") as outer:
        scratch = Path(outer, "work")
        scratch.mkdir()

        def end(number: int, _: object) -> None:
            for each in SIGNALS:
                signal.signal(each, signal.SIG_IGN)
            tools.stop_all()
            scratch.rename(Path(outer, "stopped"))  # so that no thread can add a file
            shutil.rmtree(outer, ignore_errors=True)
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

        heeded = [each for each in SIGNALS if signal.getsignal(each) != signal.SIG_IGN]  # `nohup`
        before = {each: signal.signal(each, end) for each in heeded}
        try:
            yield scratch
        finally:
            for each, handler in before.items():
                signal.signal(each, handler)
