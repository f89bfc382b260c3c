"""Words the findings as a compiler would, so that editors can jump to them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from cocl.cli.check import places
from cocl.cli.check.findings import Finding, Findings, KernelFault, Memory
from cocl.cli.check.oclgrind import Access
from cocl.cli.check.places import Place, Places
from cocl.runtime.checking.addresses import swapped
from cocl.runtime.checking.callers import Call
from cocl.runtime.checking.journal import Failed
from cocl.runtime.source_map import DYNAMIC_SHARED, Site

_MOST_CALLERS = 4
_NULL_PAGE = 1 << 24
_NOUNS = {
    "accesses": ("invalid access", "invalid accesses"),
    "races": ("race", "races"),
    "leaks": ("leak", "leaks"),
    "calls": ("failed call", "failed calls"),
    "simulator": ("failure of the simulator", "failures of the simulator"),
}
_MEMORY = {"PINNED": "pinned", "MANAGED": "managed"}
_UNNAMED = {"shared": "a shared array", "private": "a thread's own array"}
_OLD_MODULE = "a kernel has no lines, as an older cocl compiled it: compile it again"
_NO_HOST_LINES = (
    "host calls have lines if the program is compiled with -g, and addr2line is on PATH"
)


def as_text(found: Findings, checks: Sequence[str], program: Path) -> str:
    findings = list(found.folded.values())
    writer = _Writer(Places(call for each in findings for call in _calls(each)), program)
    paragraphs = ["\n".join(writer.lines(each)) + "\n" for each in findings]
    notes = [
        f"{kernel} orders accesses with fences, so {_count(count, 'possible race')} went unjudged"
        for kernel, count in found.unjudged.items()
    ]
    counts = Counter(dict.fromkeys(checks, 0))
    counts.update(each.check for each in findings)
    summary = ", ".join(_count(count, *_NOUNS[check]) for check, count in counts.items())
    endings = [*(f"note: {each}" for each in (*notes, *writer.advice)), summary]
    return "\n".join([*paragraphs, *(f"cocl check: {each}" for each in endings)])


def _calls(finding: Finding) -> Iterator[Call]:
    item = finding.first
    match item.memory if isinstance(item, KernelFault) else item:
        case Failed(call=call):
            yield call
        case Memory(allocated=allocated, freed=freed):
            yield from (each.call for each in (allocated, freed) if each)


class _Writer:
    def __init__(self, host: Places, program: Path) -> None:
        self._host, self._program = host, program
        self.advice: dict[str, None] = {}

    def lines(self, finding: Finding) -> Iterator[str]:
        times = f" ({finding.count} times)" if finding.count > 1 else ""
        match finding.first:
            case Failed(status=status, reason=reason, call=call):
                text = f"{call.function} failed with {status}: {reason}"
                yield from self._at_call(call, f"error: {text}{times}")
            case Memory(allocated=allocated) as memory:
                pieces = f" in {finding.count} allocations" if finding.count > 1 else ""
                what = f"{_count(finding.size, 'byte')} of {_kind(memory)} memory{pieces}"
                text = f"leak of {what} from {allocated.call.function}"
                yield from self._at_call(allocated.call, f"error: {text}")
            case KernelFault() as fault:
                yield from self._kernel_fault(fault, times)

    def _kernel_fault(self, fault: KernelFault, times: str) -> Iterator[str]:
        message = fault.message
        if fault.built and fault.built.sites is None:
            self.advice[_OLD_MODULE] = None
        pairs = list(zip(message.accesses, fault.sites, strict=True))
        kernel = f" in {'kernel' if fault.built else 'library kernel'} {fault.kernel}"
        if message.kind == "other":
            text = f"error: the check is incomplete{kernel * bool(fault.kernel)}: {message.text}"
            yield from self._at(pairs[0][1] if pairs else None, text)
            return
        (access, site), *others = sorted(pairs, key=lambda pair: pair[0].verb != "write")
        headlines = {
            "invalid": f"invalid {message.space} {_action(access)}",
            "misaligned": f"misaligned {access.verb}",
            "race": f"race on {message.space} memory",
        }
        yield from self._at(site, f"error: {headlines[message.kind]}{kernel}{times}")
        yield f"  {f'{_action(access)} ' if others else ''}by {_thread(access)}"
        if message.kind == "misaligned":
            yield f"  at an address that is not a multiple of {access.alignment}"
        else:
            yield f"  {_address(fault, site)}"
        for access, site in others:
            yield from self._at(
                site, f"note: races with this {_action(access)} by {_thread(access)}"
            )
        if (memory := fault.memory) and memory.allocated.is_programs:
            for verb, event in (("allocated", memory.allocated), ("freed", memory.freed)):
                if event and event.call.function:
                    yield from self._at_call(event.call, f"note: {verb} by {event.call.function}")

    def _at_call(self, call: Call, text: str) -> Iterator[str]:
        first, *callers = [*islice(self._host.of(call), _MOST_CALLERS + 1)] or [Place("", 0)]
        if not first.line:
            self.advice[_NO_HOST_LINES] = None
        yield from self._at(first, text)
        if first.function and not first.line:
            yield f"  in {first.function}"
        for each in callers:
            yield f"  called from {each.function or '?'} at {self._name(each)}"

    def _at(self, place: Place | Site | None, text: str) -> Iterator[str]:
        if place is None or not place.file:
            yield f"{self._program}: {text}"
            return
        yield f"{self._name(place)}: {text}"
        path = places.locate(place.file, self._program)
        if place.line and (source := places.text_of(path, place.line)):
            yield f"{place.line:6} | {source}"

    def _name(self, place: Place | Site) -> str:
        return f"{places.locate(place.file, self._program)}" + f":{place.line}" * bool(place.line)


def _address(fault: KernelFault, site: Site | None) -> str:
    """Where an access went."""
    space, memory, offset = fault.message.space, fault.memory, fault.offset
    if memory and memory.allocated.is_programs:
        size = memory.allocated.size
        what = f"a {'freed ' * bool(memory.freed)}{_kind(memory)} allocation of {size} bytes"
    elif site and site.size:
        size, what = site.size, f"'{site.variable}', which has {site.size} bytes"
    elif site and site.variable == DYNAMIC_SHARED:
        return f"at byte {offset} of {DYNAMIC_SHARED}"
    elif site and site.variable:
        return f"{'in' if fault.message.kind == 'race' else 'outside'} '{site.variable}'"
    elif memory:
        size = memory.allocated.size
        what = f"the {size} bytes of a module's variables, or of other memory of the runtime's"
    elif space in _UNNAMED:
        return f"at byte {offset} of {_UNNAMED[space]}"
    else:
        address = swapped(fault.message.address)
        is_null = (address + _NULL_PAGE) % 2**64 < 2 * _NULL_PAGE
        guess = "through a null pointer" if is_null else "perhaps the host's memory"
        return f"at {address:#x}, which is in no allocation: {guess}"
    if offset < 0:
        return f"{_count(-offset, 'byte')} before the start of {what}"
    if offset >= size:
        return f"{_count(offset - size, 'byte')} past the end of {what}"
    return f"at byte {offset} of {what}"


def _kind(memory: Memory) -> str:
    return _MEMORY.get(memory.allocated.use, "device")


def _action(access: Access) -> str:
    return access.verb + f" of {_count(access.size, 'byte')}" * bool(access.size)


def _thread(access: Access) -> str:
    return f"thread {access.thread} of block {access.block}".replace(", ", ",")


def _count(number: int, one: str, several: str = "") -> str:
    return f"{number} {one if number == 1 else several or one + 's'}"
