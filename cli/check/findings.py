"""Replays a process's journal beside Oclgrind's log, and decides what is a fault."""

import heapq
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from cocl.cli.check import oclgrind
from cocl.cli.check.oclgrind import Access, Message
from cocl.runtime.checking import addresses, journal
from cocl.runtime.checking.journal import Allocated, Built, Failed, Freed
from cocl.runtime.source_map import Site

_CHECKS = {"invalid": "accesses", "misaligned": "accesses", "race": "races", "other": "simulator"}
_PRIVATE_BITS, _OTHER_BITS = 32, 48  # of an offset, in Oclgrind's addresses
_ENDS_CONTEXT = re.compile("Reset|ThreadExit|Ctx")


@dataclass(frozen=True)
class Memory:
    allocated: Allocated
    freed: Freed | None = None

    @property
    def is_leaked(self) -> bool:
        is_freed = self.freed and not _ENDS_CONTEXT.search(self.freed.call.function)
        is_from_c = bool(self.allocated.call.function)  # Python's objects free themselves
        return self.allocated.is_programs and is_from_c and not is_freed


@dataclass(frozen=True)
class KernelFault:
    """A message of Oclgrind's, in the program's terms."""

    message: Message
    kernel: str
    built: Built | None  # none for a library's kernel
    sites: tuple[Site | None, ...]  # one for each access
    offset: int  # from the start of the nearest array or allocation
    memory: Memory | None

    @property
    def rank(self) -> list[tuple[int, ...]]:
        """The lowest thread first, and of the parts of one access, the most strictly aligned."""
        accesses = self.message.accesses
        return [(*each.block[::-1], *each.thread[::-1], -each.alignment) for each in accesses]


@dataclass
class Finding:
    check: str
    first: KernelFault | Memory | Failed
    count: int = 0
    size: int = 0  # of all that is leaked


@dataclass
class Findings:
    folded: dict[Hashable, Finding] = field(default_factory=dict)
    unjudged: Counter[str] = field(default_factory=Counter)  # possible races, by kernel


def collect(journals: Iterable[Path], checks: Collection[str]) -> Findings:
    found = Findings()
    for path in journals:
        _Replay(found, {*checks, "simulator"}).run(path)
    return found


class _Replay:
    def __init__(self, found: Findings, checks: Collection[str]) -> None:
        self._found, self._checks = found, checks
        self._memory: dict[int, Memory] = {}
        self._kernels: dict[str, Built] = {}

    def run(self, path: Path) -> None:
        messages = oclgrind.read(path.with_suffix(".log"))
        for _, item in heapq.merge(messages, journal.read(path), key=lambda each: each[0]):
            match item:
                case Allocated(address=address):
                    self._retire(self._memory.get(address))
                    self._memory[address] = Memory(item)
                case Freed(address=address) if address in self._memory:
                    memory = self._memory[address]
                    self._memory[address] = Memory(memory.allocated, memory.freed or item)
                case Built(key=key):
                    self._kernels[key] = item
                case Failed():
                    self._add("calls", (item.status, item.call), item)
                case Message():
                    self._judge(self._translate(item))
        for memory in self._memory.values():
            self._retire(memory)

    def _add(self, check: str, key: Hashable, item: KernelFault | Memory | Failed) -> None:
        if check not in self._checks:
            return
        finding = self._found.folded.setdefault((check, key), Finding(check, item))
        finding.count += 1
        match item, finding.first:
            case Memory(allocated=allocated), _:
                finding.size += allocated.size
            case KernelFault(rank=rank), KernelFault(rank=lowest) if rank < lowest:
                finding.first = item  # blocks run side by side, and reports should not vary

    def _retire(self, memory: Memory | None) -> None:
        if memory and memory.is_leaked:
            self._add("leaks", memory.allocated.call, memory)

    def _translate(self, message: Message) -> KernelFault:
        built = next(filter(None, (self._kernels.get(a.file) for a in message.accesses)), None)
        sites = tuple(_site(built, each) for each in message.accesses)
        bits = _PRIVATE_BITS if message.space == "private" else _OTHER_BITS
        start, offset = addresses.split(message.address, bits)
        is_global = message.space in ("global", "constant")
        memory = self._memory.get(addresses.swapped(start)) if is_global else None
        name = built.name if built else message.kernel
        return KernelFault(message, name, built, sites, offset, memory)

    def _judge(self, fault: KernelFault) -> None:
        message = fault.message
        if message.kind == "race" and _is_deliberate(fault):
            return
        if message.kind == "race" and _may_be_ordered(fault):
            self._found.unjudged[fault.kernel] += 1
            return
        places = frozenset(
            (site.file, site.line, site.variable) if site else access.row
            for access, site in zip(message.accesses, fault.sites, strict=True)
        )
        memory = fault.memory and (fault.memory.allocated.call, bool(fault.memory.freed))
        words = "" if message.kind == "race" else message.text.partition(" at ")[0]  # no address
        key = fault.kernel, message.kind, message.space, words, places, memory, fault.offset < 0
        self._add(_CHECKS[message.kind], key, fault)


def _site(built: Built | None, access: Access) -> Site | None:
    """The last in the row that starts no later than the access. A macro's come after its start."""
    sites = built.sites if built and built.sites else []
    index = bisect_right(sites, (access.row, access.column), key=lambda site: site[:2])
    near = sites[max(index - 1, 0) : index + 1]
    return next((site for site in near if site.row == access.row and site.line), None)


def _is_deliberate(race: KernelFault) -> bool:
    """Whether a race is an idiom of CUDA's, or a matter for one of our libraries."""
    accesses = race.message.accesses
    swaps = any(
        access.is_swap and not (site and re.match("cocl_atomic_(?!cas)", site.callee))
        for access, site in zip(accesses, race.sites, strict=True)
    )
    guesses = swaps and any(each.verb == "read" for each in accesses)
    signals = all(each.is_volatile or each.verb == "atomic" for each in accesses)
    return guesses or signals or not race.built


def _may_be_ordered(race: KernelFault) -> bool:
    """Oclgrind knows barriers, and not what fences and flags establish."""
    assert race.built
    first, second = race.message.accesses
    return race.built.orders_threads if first.block == second.block else race.built.orders_blocks
