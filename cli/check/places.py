"""Turns host addresses into source lines, and finds the text of a line."""

import linecache
import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from cocl.runtime.checking.callers import Call

_NOT_THE_USERS = re.compile(r"/runtime/include/|/usr/include/|/include/c\+\+/")
_GENERATED = re.compile(r"__device_stub__|^\w* ?cuda(Malloc|HostAlloc|LaunchKernel)\w*[<(]")
_STARTUP = re.compile(r"/lib(c|stdc\+\+|pthread)\.so|/ld-")


@dataclass(frozen=True)
class Place:
    file: str  # a binary's, if there is no line
    line: int
    function: str = ""


class Places:
    def __init__(self, calls: Iterable[Call]) -> None:
        wanted: dict[str, set[int]] = defaultdict(set)
        for call in calls:
            for binary, address in _own_frames(call):
                wanted[binary].add(address)
        self._frames = {binary: _look_up(binary, each) for binary, each in wanted.items()}

    def of(self, call: Call) -> Iterator[Place]:
        """The user's functions that led to a call, the innermost first."""
        for binary, address in _own_frames(call):
            for place in self._frames[binary].get(address, [Place(binary, 0)]):
                if not _NOT_THE_USERS.search(place.file) and not _GENERATED.search(place.function):
                    yield place
                if place.function == "main":
                    return


def _own_frames(call: Call) -> Iterator[tuple[str, int]]:
    return takewhile(lambda frame: not _STARTUP.search(frame[0]), call.stack)


def _look_up(binary: str, addresses: Iterable[int]) -> dict[int, list[Place]]:
    """Each address's function, and those that it is inlined into."""
    if not shutil.which("addr2line"):
        return {}
    command = ["addr2line", "--addresses", "--functions", "--inlines", "--demangle", "-e", binary]
    request = "".join(f"{each:#x}\n" for each in addresses).encode()
    answer = os.fsdecode(subprocess.run(command, input=request, capture_output=True).stdout)
    found: dict[int, list[Place]] = {}
    for record in re.split(r"^(?=0x[0-9a-f]+$)", answer, flags=re.MULTILINE)[1:]:
        address, *lines = record.splitlines()
        places = found[int(address, 16)] = []
        for function, where in zip(lines[::2], lines[1::2], strict=False):
            known = re.match(r"(.+):([1-9]\d*)", where)
            file, line = (known[1], int(known[2])) if known else (binary, 0)
            places.append(Place(file, line, function.strip("?")))
    return found


def locate(file: str, program: Path) -> Path:
    """A kernel's file is named as from the compiler's folder: try this one, then the program's."""
    candidates = (folder / file for folder in (Path.cwd(), *program.absolute().parents))
    path = Path(os.path.normpath(next(filter(os.path.isfile, candidates), file)))
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def text_of(path: Path, line: int) -> str:
    return linecache.getline(str(path.absolute()), line).strip()
