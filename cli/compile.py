"""`cocl-compile`: takes nvcc's command line, and builds for OpenCL."""

import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Sequence

from cocl.cli.driver import build, messages, parser, table, toolkit
from cocl.transpiler.errors import CompileError

_STACK_BYTES = 64 << 20  # LLVM recurses, and a thread has only 2 MiB under `ulimit -s unlimited`
# A large module is millions of live objects, which Python would search for cycles over and over.
ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the compiler. Returns its exit status, or with `-run` that of the program."""
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or it would do so once more, as the process ends
    threading.stack_size(_STACK_BYTES)
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # `head` has read enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except Exception as error:
        if os.environ.get("COCL_TRACEBACK"):
            raise
        messages.say(f"{messages.explain(error)}\n")
        return 1


def _run(arguments: Sequence[str]) -> int:
    chosen = parser.parse(arguments)
    if chosen.query:
        print(table.usage() if chosen.query == "help" else toolkit.answer(chosen.query), flush=True)
        return 0
    if not chosen.inputs:
        raise CompileError("no input files; --help lists the options")
    return build.Build(chosen).run()


if __name__ == "__main__":
    sys.exit(main())
