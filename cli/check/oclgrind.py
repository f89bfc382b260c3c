"""Starts Oclgrind, and reads its log."""

import mmap
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cocl.runtime.checking.addresses import MAX_SIZE

SETTINGS = {"COCL_DEVICE": "Oclgrind", "COCL_SPECIALIZE": "off", "CUDA_VISIBLE_DEVICES": "0"}

_MOST_MESSAGES = 200_000
_LOCAL_MEMORY = 256 << 10  # CUDA's most, and room for warps to exchange data
_BYTES_PER_BYTE = 64  # what the race detector keeps, and a margin

_MESSAGE = re.compile(rb"^\S.*(?:\n.+)*", re.MULTILINE)
_INVALID = re.compile(r"Invalid \w+ of size \d+ at (\w+) memory address (\w+)")
_RACE = re.compile(r"[\w-]+ data race at (\w+) memory address (\w+)")
_ACCESS = re.compile(
    r"Local\((?P<thread>.*?)\) Group\((?P<block>.*?)\)\n(?P<instruction>.*)\n"
    r"(?:\s*At line (?P<row>\d+) \(column (?P<column>\d+)\) of (?P<file>.*):)?"
)
_INSTRUCTION = re.compile(
    r"(?P<verb>load|store|call) (?P<volatile>volatile )?(?:spir_func )?"
    r"(?:<(?P<lanes>\d+) x )?(?P<type>\w+)"
)
_BITS = {"half": 16, "float": 32, "double": 64}
_SPACES = {"local": "shared"}


@dataclass(frozen=True)
class Access:
    verb: str  # read, write or atomic
    size: int
    alignment: int
    is_volatile: bool
    is_swap: bool  # a compare-and-swap
    thread: tuple[int, ...]
    block: tuple[int, ...]
    file: str
    row: int
    column: int


@dataclass(frozen=True)
class Message:
    kind: str  # invalid, misaligned, race, or other
    kernel: str
    accesses: tuple[Access, ...]
    text: str  # Oclgrind's own words
    space: str = ""
    address: int = 0


def launcher(finds_races: bool) -> list[str]:
    threads = max(len(os.sched_getaffinity(0)), 4)  # and so the blocks of a cooperative grid
    host_memory = os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE
    memory = host_memory // _BYTES_PER_BYTE if finds_races else host_memory
    limits = {
        "compute-units": threads,
        "num-threads": threads,
        "global-mem-size": min(memory, MAX_SIZE - 1),
        "local-mem-size": _LOCAL_MEMORY,
        "max-errors": _MOST_MESSAGES,
    }
    words = (word for name, value in limits.items() for word in (f"--{name}", str(value)))
    return ["oclgrind", *words, *["--data-races"] * finds_races]


def read(log: Path) -> Iterator[tuple[int, Message]]:
    """The messages in a log, each after its position."""
    for found in _MESSAGE.finditer(log.read_bytes() if log.exists() else b""):
        text = found[0].decode(errors="replace")
        # A pointer may leave an array and come back. If an access is outside, it has a message too.
        if not text.startswith("Index ("):
            yield found.end(), _message(text)


def _message(text: str) -> Message:
    kernel = found[1] if (found := re.search(r"Kernel: (.*)", text)) else ""
    accesses = tuple(map(_access, _ACCESS.finditer(text)))
    words = " ".join(text.partition("\n\t")[0].split())
    for kind, pattern in (("invalid", _INVALID), ("race", _RACE)):
        if accesses and (found := pattern.match(text)):
            space, address = found.groups()
            return Message(
                kind, kernel, accesses, words, _SPACES.get(space, space), int(address, 0)
            )
    is_misaligned = accesses and re.search("not aligned|Unaligned", words)
    return Message("misaligned" if is_misaligned else "other", kernel, accesses, words)


def _access(found: re.Match[str]) -> Access:
    text = found["instruction"]
    parts = parsed.groupdict("") if (parsed := _INSTRUCTION.search(text)) else {}
    type = parts.get("type", "")
    bits = int(type[1:]) if re.fullmatch(r"i\d+", type) else _BITS.get(type, 0)
    size = bits // 8 * int(parts.get("lanes") or 1)
    verbs = {"load": "read", "store": "write"}
    return Access(
        verb=verbs.get(parts.get("verb", ""), "atomic" if "atom" in text else "access"),
        size=size,
        alignment=int(stated[1]) if (stated := re.search(r", align (\d+)", text)) else size,
        is_volatile=bool(parts.get("volatile")),
        is_swap="cmpxchg" in text,
        thread=tuple(map(int, found["thread"].split(","))),
        block=tuple(map(int, found["block"].split(","))),
        file=found["file"] or "",
        row=int(found["row"] or 0),
        column=int(found["column"] or 0),
    )
