"""Functions that run on the host, in a stream's order."""

import threading
from collections import deque
from collections.abc import Callable

from cocl.runtime.opencl import cl

# It is told whether the work before it ended well.
HostFunction = Callable[[bool], object]


class _Caller(threading.local):
    is_worker = False


caller = _Caller()


class Worker:
    """Runs one stream's host functions, on a thread that lasts while some are waiting.

    It never takes the scheduler's lock: a driver may block the thread that holds it until the
    stream moves on.
    """

    def __init__(self) -> None:
        self._waiting: deque[tuple[cl.Event, HostFunction, cl.UserEvent]] = deque()
        self._is_running = False
        self._lock = threading.Lock()

    def add(self, turn: cl.Event, function: HostFunction, done: cl.UserEvent) -> None:
        """Call `function` after `turn`, and then complete `done`."""
        with self._lock:
            self._waiting.append((turn, function, done))
            if not self._is_running:
                threading.Thread(target=self._work, name="cocl host functions", daemon=True).start()
                self._is_running = True

    def _work(self) -> None:
        caller.is_worker = True
        while True:
            with self._lock:
                if not self._waiting:
                    self._is_running = False
                    return
                turn, function, done = self._waiting.popleft()
            try:
                function(ends_well(turn))
            finally:
                done.set_status(cl.command_execution_status.COMPLETE)


def ends_well(event: cl.Event) -> bool:
    """Wait for a command. Its failure is reported to whoever synchronises."""
    try:
        event.wait()
    except cl.Error:
        return False
    return True
