"""Writes spans in the Trace Event format, the JSON that Perfetto and Chrome open."""

import itertools
import json
from typing import TextIO

from cocl.cli.profile.timeline import Category, Lane, Span, Timeline

_FIRST_MADE_UP_ID = 1 << 22  # Linux gives no process or thread such an id
_encode = json.JSONEncoder(ensure_ascii=False).encode  # Perfetto shows \u escapes as they are


class Trace:
    """A device is drawn as a process, and its streams as threads."""

    def __init__(self, file: TextIO, timeline: Timeline, limit: int) -> None:
        self.count = 0  # of spans, those beyond the limit included
        self._file, self._timeline, self._limit = file, timeline, limit
        self._ids = itertools.count(_FIRST_MADE_UP_ID)
        self._devices: dict[tuple[int, int], int] = {}
        self._places: dict[Lane, dict[str, int]] = {}
        self._separator = "\n"
        file.write('{"displayTimeUnit": "ns", "traceEvents": [')

    def add(self, span: Span) -> None:
        self.count += 1
        if self.count > self._limit:
            return
        details = span.details if span.is_finished else {**span.details, "unfinished": True}
        label = {"cat": span.category, "name": span.name}
        if span.queuer and not span.is_finished:  # all that is known is when it was queued
            self._write("i", span.queuer, span.start, **label, args=details)
        elif span.category is Category.MARK:
            self._write("i", span.lane, span.start, **label, args=details)
        elif span.category is Category.FREE_RANGE:
            thread, key = span.lane._replace(domain=""), {"local": hex(self.count)}
            details = {**details, "domain": span.lane.domain} if span.lane.domain else details
            self._write("b", thread, span.start, **label, id2=key, args=details)
            self._write("e", thread, span.end, **label, id2=key)
        else:
            duration = (span.end - span.start) / 1000
            end = "flow_in" if span.queuer else "flow_out"
            arrow = {"bind_id": hex(span.link), end: True} if span.link else {}
            self._write("X", span.lane, span.start, **label, dur=duration, args=details, **arrow)

    def finish(self) -> None:
        for lane in self._places:
            names = zip(("process_name", "thread_name"), self._timeline.titles(lane), strict=True)
            for kind, name in names:
                self._write("M", lane, self._timeline.start, name=kind, args={"name": name})
        self._file.write("\n]}\n")

    def _write(self, phase: str, lane: Lane, time: int, **fields: object) -> None:
        event = {"ph": phase, "ts": (time - self._timeline.start) / 1000, **self._place(lane)}
        self._file.write(self._separator + _encode(event | fields))
        self._separator = ",\n"

    def _place(self, lane: Lane) -> dict[str, int]:
        if lane not in self._places:
            pid, tid = lane.pid, lane.number
            if lane.device is not None:
                pid = self._devices.setdefault((lane.pid, lane.device), next(self._ids))
            if lane.device is not None or lane.domain:
                tid = next(self._ids)
            self._places[lane] = {"pid": pid, "tid": tid}
        return self._places[lane]
