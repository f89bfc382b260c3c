"""The launches that follow one another in a graph, which the shim queues in one call."""

from collections.abc import Sequence
from ctypes import Array, pointer

from cocl.runtime.functions import Launch
from cocl.runtime.memory import Memory
from cocl.runtime.shortcuts.table import Route, Step, table
from cocl.runtime.streams import Stream
from cocl.runtime.tuning.facts import observe


class Series:
    def __init__(self, launches: Sequence[Launch]) -> None:
        self.launches = launches
        self._steps: Array[Step] | None = None
        self._revision = -1

    def __call__(self, stream: Stream) -> None:
        scheduler, done = stream.scheduler, 0
        with scheduler.lock:
            if self._steps is None or self._revision != scheduler.revision:
                self._steps, self._revision = self._prepare(scheduler.memory), scheduler.revision
            if self._steps and not scheduler.is_synchronous and not stream.track:
                if not stream.is_clear():
                    stream.mark()
                done = table.run(self._steps, len(self._steps), stream.queue.int_ptr)
                stream.catch_up(done)
        for launch in self.launches[done:]:
            launch(stream)
        stream.pace()

    def _prepare(self, memory: Memory) -> Array[Step] | None:
        """None while any of them needs Python."""
        steps = []
        for each in self.launches:
            plan, facts = each.function.repeatable_plan(each.block, each.shared) or (None, None)
            if not plan or (
                facts and facts - observe(each.function.kernel, memory, each.arguments)
            ):
                return None
            steps.append(Step(pointer(Route(plan)), each.arguments, each.grid))
        return (Step * len(steps))(*steps)
