"""Pairs up the records of `cocl.runtime.profiling`, and puts them on the host's clock."""

import itertools
import json
import math
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

Record = dict[str, Any]

_DRIFT = 1e-4  # the most by which two clocks are taken to differ in speed
_PAYLOAD_CODES = dict(enumerate("QqdIif", 1))  # by nvtxPayloadType_t
_LEGACY_HANDLES, _PER_THREAD_HANDLE = (0, 1), 2
_new_link = itertools.count(1).__next__


class Category(StrEnum):
    KERNEL = "kernel"
    COPY = "copy"  # fills too
    HOST_FUNCTION = "host function"
    CALL = "call"
    PREPARATION = "preparation"
    RANGE = "range"  # from push to pop
    FREE_RANGE = "free range"  # from start to end, so it need not nest
    MARK = "mark"


class Lane(NamedTuple):
    """Where spans are drawn: a stream of a device, or a thread, or its ranges of one domain."""

    pid: int
    number: int  # of the stream or the thread
    device: int | None = None
    domain: str = ""


@dataclass(slots=True)
class Span:
    category: Category
    name: str
    lane: Lane
    start: int
    end: int
    details: Record = field(default_factory=dict)
    queuer: Lane | None = None  # the thread that queued it, if it is a stream's work
    link: int | None = None  # a call shares this number with the work that it queued
    is_finished: bool = True


class _Clock:
    """How far the host's clock is ahead of a device's.

    The host notes a time after a command was queued, and one after it has ended. Each
    gives a bound.
    """

    def __init__(self) -> None:
        self._offset, self._since = math.inf, 0

    def offset(self, now: int, bound: int) -> int:
        self._offset = min(self._offset + _DRIFT * abs(now - self._since), bound)
        self._since = now
        return int(self._offset)


@dataclass
class _Stream:
    lane: Lane
    handle: tuple[int, int]  # with the thread, if it is that thread's own stream
    name: str
    end: int = 0  # of its latest command


class _Process:
    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.name = "child"  # one that was forked does not introduce itself
        self.streams: dict[int, _Stream] = {}
        self.devices: dict[int, str] = {}
        self.names: dict[tuple[object, ...], str] = {}  # what NVTX has named
        self._stream_numbers = itertools.count(1)
        self._clocks: defaultdict[int | None, _Clock] = defaultdict(_Clock)
        self._links: dict[Lane, int] = {}  # of each thread's current call
        self._work: dict[int, Span] = {}
        self._ranges: dict[int, Span] = {}
        self._stacks: defaultdict[Lane, list[Span]] = defaultdict(list)

    def take(self, record: Record) -> Span | None:
        """The span that a record completes, if any."""
        kind, time = record["kind"], record["time"]
        thread = Lane(self.pid, record["tid"], None, record.get("domain", ""))
        match kind:
            case "call":
                name, start, details = record["name"], record["start"], {"result": record["result"]}
                link = self._links.pop(thread, None)
                return Span(Category.CALL, name, thread, start, time, details, link=link)
            case "preparation":
                return Span(Category.PREPARATION, record["name"], thread, record["start"], time)
            case "work":
                lane, category = self.streams[record["stream"]].lane, Category(record["category"])
                span = Span(category, record["name"], lane, time, time, record["details"], thread)
                if category is not Category.HOST_FUNCTION:  # which is recorded by its own thread
                    span.link = self._links.setdefault(thread, _new_link())
                self._work[record["work"]] = span
            case "timed":
                return self._on_device(self._work.pop(record["work"]), record)
            case "done":
                return self._in_turn(self._work.pop(record["work"]), record["start"], time)
            case "stream":
                self._add_stream(record, thread)
            case "process":
                self.name = record["name"]
            case _:
                return self._take_nvtx(record, thread)
        return None

    def unfinished(self) -> Iterator[Span]:
        yield from self._work.values()
        yield from self._ranges.values()
        for stack in self._stacks.values():
            yield from stack

    def _add_stream(self, record: Record, thread: Lane) -> None:
        lane = Lane(self.pid, record["stream"], record["device"])
        if record["handle"] in _LEGACY_HANDLES:
            name = "default stream"
        elif record["handle"] == _PER_THREAD_HANDLE:
            name = f"stream of thread {thread.number}"
        else:
            name = f"stream {next(self._stream_numbers)}"
        self.streams[lane.number] = _Stream(lane, _handle(record["handle"], thread), name)
        self.devices[record["device"]] = record["name"]

    def _on_device(self, span: Span, record: Record) -> Span:
        now, (queued, start, end) = record["time"], record["times"]
        bound = min(record["queued"] - min(queued, start), now - end)
        offset = self._clocks[span.lane.device].offset(now, bound)
        return self._in_turn(span, start + offset, max(start, end) + offset)

    def _in_turn(self, span: Span, start: int, end: int) -> Span:
        """A stream's work never overlaps, though the estimate of the clocks may jump."""
        stream = self.streams[span.lane.number]
        span.start = max(start, stream.end)
        span.end = stream.end = span.start + end - start
        return span

    def _take_nvtx(self, record: Record, thread: Lane) -> Span | None:
        kind, number, closed = record["kind"], record["number"], None
        match kind:
            case "mark":
                return self._annotation(Category.MARK, record, thread)
            case "push":
                self._stacks[thread].append(self._annotation(Category.RANGE, record, thread))
            case "range_start":
                self._ranges[number] = self._annotation(Category.FREE_RANGE, record, thread)
            case "pop":
                closed = self._stacks[thread].pop()
            case "range_end":
                closed = self._ranges.pop(number, None)
            case "stream_name":
                self.names[kind, _handle(number, thread)] = record["name"]
            case _:
                self.names[kind, number, thread.domain] = record["name"]
        return closed and replace(closed, end=record["time"])

    def _annotation(self, category: Category, record: Record, thread: Lane) -> Span:
        details: Record = {}
        if number := record["category"]:
            details["category"] = self.names.get(("category_name", number, thread.domain), number)
        type, bits = record["payload"]
        if type in _PAYLOAD_CODES:
            (value,) = struct.unpack_from(_PAYLOAD_CODES[type], struct.pack("Q", bits))
            details["payload"] = value if math.isfinite(value) else str(value)
        return Span(category, record["name"], thread, record["time"], record["time"], details)


def _handle(handle: int, thread: Lane) -> tuple[int, int]:
    if handle in _LEGACY_HANDLES:
        return 0, 0
    return handle, thread.number if handle == _PER_THREAD_HANDLE else 0


class Timeline:
    """A run of a program, with all its processes."""

    def __init__(self, start: int, end: int) -> None:
        self.start, self.end = start, end
        self.processes: dict[int, _Process] = {}
        self.unreadable = 0  # records, which a full disk may have cut short

    def read(self, lines: Iterable[str]) -> Iterator[Span]:
        """Each span as it ends, and last those that never did."""
        for line in lines:
            try:
                record = json.loads(line)
                if (pid := record["pid"]) not in self.processes:
                    self.processes[pid] = _Process(pid)
                span = self.processes[pid].take(record)
            except (ValueError, LookupError):
                self.unreadable += 1
                continue
            if span:
                yield span
        for process in self.processes.values():
            for span in process.unfinished():
                yield replace(span, end=max(self.end, span.start), is_finished=False)

    def titles(self, lane: Lane) -> tuple[str, str]:
        """The names of a lane's process or device, and of the lane. NVTX may give them late."""
        process = self.processes[lane.pid]
        if lane.device is None:
            usual = "main thread" if lane.number == lane.pid else f"thread {lane.number}"
            name = process.names.get(("thread_name", lane.number, ""), usual)
            return process.name, f"{name}: {lane.domain}" if lane.domain else name
        device = process.names.get(("device_name", lane.device, ""), process.devices[lane.device])
        stream = process.streams[lane.number]
        name = process.names.get(("stream_name", stream.handle), stream.name)
        return f"{process.name}: device {lane.device}, {device}", name
