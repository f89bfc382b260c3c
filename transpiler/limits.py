"""Bounds on device code, far above real use. Beyond them it would take hours, or all memory."""

import re
import sys
import threading
from bisect import bisect
from collections.abc import Iterator
from contextlib import contextmanager

from cocl.transpiler.errors import CompileError
from cocl.transpiler.ir.graph import reverse_postorder
from cocl.transpiler.symbols import source_name

NESTING = 500  # of a type, of a constant, and of braces in PTX
LOOP_NESTING = 128  # OpenCL compilers take 256 levels of brackets
INSTRUCTIONS = 5_000_000  # of a function, with its callees inlined and before it is optimised
PTX_BRACKETS = 50  # around a constant, signs included
PTX_REGISTERS = 100_000  # that one `asm` statement declares as `name<count>`
INITIALIZED_BYTES = 256 << 20
CONSTANT_BYTES, PARAMETER_BYTES = 65536, 32764  # CUDA's own

_FRAMES = 10 * NESTING
_NAME = r'([-\w.$]+|"[^"]*")'
_CALL = re.compile(rf"@{_NAME}\(")
_BACK_EDGE = re.compile(r"\n  br .*!llvm\.loop")
_HUGE_UNROLL_COUNT = re.compile(r'!"llvm\.loop\.unroll\.count", i32 \d{5,}')
_TARGET = re.compile(rf"label %{_NAME}")

_translating = threading.RLock()  # translation is Python, so it would gain nothing from threads


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """Enough for the deepest nesting. A chain of values may be longer still, and is refused."""
    with _translating:
        before = sys.getrecursionlimit()
        sys.setrecursionlimit(max(before, _FRAMES))
        try:
            yield
        except RecursionError as error:
            raise CompileError("an expression in device code is nested too deeply") from error
        finally:
            sys.setrecursionlimit(before)


def check_inlining(ir: str) -> None:
    """Refuse unoptimised IR in which inlining would make too much code, or too deep a nest."""
    bodies, calls = {}, {}
    for text in ir.split("\ndefine ")[1:]:
        body = text.partition("\n}\n")[0]
        header, *found = _CALL.finditer(body)
        bodies[header[1]], calls[header[1]] = body, found

    def callees(name: str) -> list[str]:
        return [call[1] for call in calls[name] if call[1] in bodies] if name else list(bodies)

    sizes: dict[str, int] = {}
    depths: dict[str, int] = {}
    for name in reversed(reverse_postorder("", callees)[1:]):
        body = bodies[name]
        own = body.count("\n  ") - body.count("\n    #dbg")
        sizes[name] = own + sum(sizes.get(call[1], 0) for call in calls[name])
        starts, ends = _loops(body)
        places = dict.fromkeys(starts, 0) | {c.start(): depths.get(c[1], 0) for c in calls[name]}
        depths[name] = max(
            (bisect(starts, at) - bisect(ends, at) + inner for at, inner in places.items()),
            default=0,
        )
        if sizes[name] > INSTRUCTIONS:
            raise _excess(name, f"has more than {INSTRUCTIONS:,} instructions")
        if depths[name] > LOOP_NESTING:
            raise _excess(name, f"nests more than {LOOP_NESTING} loops")


def bound_unrolling(ir: str) -> str:
    """LLVM obeys any count after `#pragma unroll`. Without one, it heeds the size of the code."""
    return _HUGE_UNROLL_COUNT.sub('!"llvm.loop.unroll.enable"', ir)


def _loops(body: str) -> tuple[list[int], list[int]]:
    """Where loops start in the text, and where they end: clang keeps the order of the source."""
    ends = {
        body.rfind(f"\n{label}:", 0, edge.start()): edge.start()
        for edge in _BACK_EDGE.finditer(body)
        for label in _TARGET.findall(edge[0])
    }
    ends.pop(-1, None)  # of the branches out of a loop
    return sorted(ends), sorted(ends.values())


def _excess(symbol: str, fault: str) -> CompileError:
    return CompileError(f"'{source_name(symbol)}' {fault}, once all its calls are inlined")
