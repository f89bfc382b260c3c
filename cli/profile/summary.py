"""Adds up spans by name, and prints the totals as tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

from cocl.cli.profile.timeline import Category, Lane, Span, Timeline

_KERNELS, _COPIES = "Kernels", "Copies and fills"
_TABLES = {
    Category.KERNEL: _KERNELS,
    Category.COPY: _COPIES,
    Category.HOST_FUNCTION: "Host functions",
    Category.PREPARATION: "Start-up and builds",
    Category.CALL: "API calls, without builds",
    Category.RANGE: "NVTX ranges",
    Category.FREE_RANGE: "NVTX ranges",
}
_HOST_ROWS = 10
_MOST_NAMES = 10_000  # in a table, as a program may give each range a name of its own
_LONGEST_NAME = 120


@dataclass
class _Total:
    count: int = 0
    time: int = 0
    bytes: int = 0

    def __add__(self, other: "_Total") -> "_Total":
        return _Total(self.count + other.count, self.time + other.time, self.bytes + other.bytes)


class Summary:
    def __init__(self) -> None:
        self._tables = {
            title: defaultdict[str | None, _Total](_Total) for title in _TABLES.values()
        }
        self._preparations: defaultdict[Lane, list[Span]] = defaultdict(list)  # since the last call
        self._unfinished: Counter[str] = Counter()

    def add(self, span: Span) -> None:
        if span.queuer and not span.is_finished:
            self._unfinished[span.name] += 1
        if span.category not in _TABLES or not span.is_finished:
            return
        time = span.end - span.start
        if span.category is Category.PREPARATION:
            self._preparations[span.lane].append(span)
        elif span.category is Category.CALL:
            earlier = self._preparations.pop(span.lane, ())
            time -= sum(each.end - each.start for each in earlier if each.start >= span.start)
        table = self._tables[_TABLES[span.category]]
        name = f"{span.lane.domain}: {span.name}" if span.lane.domain else span.name
        key = name if name in table or len(table) < _MOST_NAMES else None
        table[key] += _Total(1, time, span.details.get("bytes", 0))

    def text(self, timeline: Timeline) -> str:
        return "\n".join(self._lines(timeline)) + "\n"

    def _lines(self, timeline: Timeline) -> Iterator[str]:
        run = timeline.end - timeline.start
        work = sum(
            each.time for title in (_KERNELS, _COPIES) for each in self._tables[title].values()
        )
        count = len(timeline.processes)
        processes = f" in {count} processes" if count > 1 else ""
        yield f"\ncocl profile: the run took {_duration(run)}{processes}."
        devices = (name for each in timeline.processes.values() for name in each.devices.values())
        if names := ", ".join(dict.fromkeys(devices)):
            yield f"Kernels, copies and fills took {_duration(work)} on {names}."
        for title, table in self._tables.items():
            if table:
                is_work = title in (_KERNELS, _COPIES)
                rows = _rows(table, len(table) if is_work else _HOST_ROWS)
                yield from _table(title, rows, work if is_work else run)
        if self._unfinished:
            yield "\nNot counted, as they were not seen to end or have no times:"
            for name, count in self._unfinished.items():
                yield f"{count:9}  {_shortened(name)}"
        if timeline.unreadable:
            yield f"\nNot counted: {timeline.unreadable} damaged records."


def _rows(table: dict[str | None, _Total], most: int) -> list[tuple[str, _Total]]:
    """The longest first, and then the sum of the rest."""
    named = [(name, total) for name, total in table.items() if name is not None]
    rows = sorted(named, key=lambda row: -row[1].time)
    rest = [total for _, total in rows[most:]] + ([table[None]] if None in table else [])
    return rows[:most] + ([("(others)", reduce(_Total.__add__, rest))] if rest else [])


def _table(title: str, rows: list[tuple[str, _Total]], whole: int) -> Iterator[str]:
    lines = [["Count", "Total", "Mean", "Share", "Bytes", "Rate", title]]
    for name, each in rows:
        times = _duration(each.time), _duration(each.time / each.count)
        sizes = _size(each.bytes), f"{_size(each.bytes * 1e9 / max(each.time, 1))}/s"
        share = f"{each.time / max(whole, 1):.1%}"
        lines.append([str(each.count), *times, share, *sizes, _shortened(name)])
    widths = (9, 10, 10, 8, 10, 12) if title == _COPIES else (9, 10, 10, 8)
    yield ""
    for line in lines:
        yield f"{''.join(map(str.rjust, line, widths))}  {line[-1]}"


def _shortened(name: str) -> str:
    """The trace has the whole name, which for a kernel of Thrust's may take a page."""
    name = re.sub(r"[\x00-\x1f]", " ", name)
    if len(name) > _LONGEST_NAME:
        name = re.sub(r"(\w+|\(anonymous namespace\))::", "", name)
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 3]}..."


def _duration(nanoseconds: float) -> str:
    return _scaled(nanoseconds, "ns", "us", "ms", "s")


def _size(bytes: float) -> str:
    return _scaled(bytes, "B", "kB", "MB", "GB", "TB")


def _scaled(value: float, *units: str) -> str:
    """With three digits, in the largest of these units, each a thousand of the one before."""
    if value >= 999.5 and len(units) > 1:
        return _scaled(value / 1000, *units[1:])
    return f"{value:.3g} {units[0]}" if value < 999.5 else f"{value:.0f} {units[0]}"
