"""Specialises the kernels that take long, for what their launches have in common.

The first launches of a plan are timed. If they take long, a variant is built in the background for
the facts that have held of every launch. It is dropped if it is slower.
"""

import math
import time
from collections import deque
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from cocl.runtime import events
from cocl.runtime.abi import Dim3
from cocl.runtime.cache import Cache
from cocl.runtime.errors import CudaError
from cocl.runtime.log import logger
from cocl.runtime.module_format import Kernel
from cocl.runtime.opencl import cl
from cocl.runtime.plans import Plan
from cocl.runtime.settings import Tuning
from cocl.runtime.streams import Scheduler, Stream
from cocl.runtime.tuning.background import Orders
from cocl.runtime.tuning.facts import Facts, observe
from cocl.runtime.tuning.trials import MOST_VARIANTS, SAMPLES, Journal, Trial
from cocl.runtime.variants import Variant

_LONG_NANOSECONDS = 50_000  # a shorter launch gains more by staying out of Python
_POLL_SECONDS = 0.1

# Which launches take the variant. The plain kernel is timed again beside it, as the device may have
# been cold or busy before.
_PLAIN_ONLY = (False,) * SAMPLES
_IN_TURN = (True, False) * (SAMPLES - 1) + (True,)


class Tuner:
    """Launches one plan, or a variant of it. It is called with the scheduler's lock held."""

    def __init__(
        self, kernel: Kernel, plain: Plan, scheduler: Scheduler, orders: Orders,
        build: Callable[[Variant], Plan],
    ) -> None:  # fmt: skip
        self._kernel, self._plain, self._scheduler = kernel, plain, scheduler
        self._orders, self._build = orders, build
        backend = scheduler.backend
        self._is_eager = backend.tuning is Tuning.EAGER
        key = (str(backend.capabilities), backend.capabilities.versions, str(plain.block))
        cache = Cache(None) if self._is_eager else backend.cache
        self._journal = Journal(cache, (*key, plain.variant.source(kernel)))

        self.is_idle = False  # only the plain plan will ever run
        self._facts: Facts | None = None  # those of every launch so far
        self._trial: Trial | None = None  # for some of those facts
        self._variants: dict[Facts, Plan | None] = {}  # None while it is being built
        self._to_time = deque(_PLAIN_ONLY)  # the next launches
        self._awaited = 0  # times
        self._plain_time = math.inf
        self._next_poll = 0.0

    @property
    def _plan(self) -> Plan:
        return (self._trial and self._variants.get(self._trial.facts)) or self._plain

    @property
    def verdict(self) -> tuple[Plan, Facts] | None:
        """The plan for every launch that has these facts, once no more is to be learnt from one."""
        trial, plan = self._trial, self._plan
        is_timed = plan is not self._plain and not self._to_time and not self._awaited
        if trial and (trial.is_lost or (trial.is_won and is_timed)):
            return plan, trial.facts
        return (plan, Facts()) if self.is_idle else None

    def preload(self) -> None:
        """Expect the launches to be like those of the latest trial."""
        self._trial = next(iter(self._journal), None)
        if self._trial and not self._trial.is_lost:
            self._fetch(self._trial)

    def enqueue(self, stream: Stream, grid: Dim3, arguments: int) -> None:
        facts = observe(self._kernel, self._scheduler.memory, arguments)
        if self._facts is None or not facts >= self._facts:
            self._assume(facts if self._facts is None else facts & self._facts)
        stream.run_deferred()
        if self._trial and self._plan is self._plain and time.monotonic() > self._next_poll:
            self._fetch(self._trial)
        is_timed = bool(self._to_time) and not self.is_idle
        plan = self._plain if is_timed and not self._to_time.popleft() else self._plan
        report = partial(self._note_time, plan, math.prod(grid))
        try:
            with events.timing(stream, report) if is_timed else nullcontext():
                plan.enqueue(stream, grid, arguments)
                self._awaited += is_timed
        except cl.Error:
            if plan is self._plain:
                raise
            self._give_up("the driver refused the variant")
            self._plain.enqueue(stream, grid, arguments)

    def _assume(self, facts: Facts) -> None:
        self._facts = facts
        still_holds = self._trial and self._trial.facts <= facts
        if trial := self._trial if still_holds else self._journal.find(facts):
            self._try(trial)
        elif self._is_eager or self._plain_time < math.inf:
            self._propose()
        elif self._trial:
            self._trial, self._to_time = None, deque(_PLAIN_ONLY)

    def _propose(self) -> None:
        trial = Trial(self._facts or Facts(), self._plain_time)
        self._journal.save(trial)
        self._try(trial)

    def _try(self, trial: Trial) -> None:
        self._trial, self._plain_time = trial, min(self._plain_time, trial.plain)
        if trial.is_lost:
            self._give_up("it gained nothing before")
        elif not self._variants.get(trial.facts):
            self._fetch(trial)

    def _fetch(self, trial: Trial) -> None:
        """Load the variant if it is built, and else see that it will be."""
        kernel, plain, backend = self._kernel, self._plain, self._scheduler.backend
        self._variants[trial.facts] = None
        if len(self._variants) > MOST_VARIANTS or backend.is_closing:
            self._give_up("no more variants can be built")
            return
        variant = replace(plain.variant, block=plain.block, facts=trial.facts)
        program = kernel.display_name, variant.source(kernel), variant.options(kernel, backend)
        try:
            if self._is_eager or self._orders.is_ready(*program):
                self._variants[trial.facts] = self._build(variant)
                turns = [True] if self._is_eager else _IN_TURN
                self._to_time = deque(() if trial.is_won else turns)
                texts = sorted(each.text for each in trial.facts)
                logger.info("%s: specialised for %s", kernel.display_name, texts)
        except (CudaError, cl.Error, OSError) as error:
            self._give_up(str(error))
        self._next_poll = time.monotonic() + _POLL_SECONDS

    def _note_time(self, plan: Plan, blocks: int, nanoseconds: int) -> None:
        trial = self._trial
        self._awaited -= 1
        logger.info("%s, %s: %d us", self._kernel.display_name, plan.variant, nanoseconds // 1000)
        if self.is_idle:
            return
        if plan is self._plain and nanoseconds < _LONG_NANOSECONDS:
            self._journal.save(Trial(self._facts or Facts(), nanoseconds / blocks, samples=SAMPLES))
            self._give_up("it is quick")
        elif plan is self._plain:
            self._plain_time = min(self._plain_time, nanoseconds / blocks)
            if trial:
                trial.plain = self._plain_time
            else:
                self._propose()
        elif plan is self._plan and trial:
            trial.variant = min(trial.variant, nanoseconds / blocks)
            trial.samples += 1
            self._journal.save(trial)
            if trial.is_lost:
                self._give_up("the variant is slower")

    def _give_up(self, reason: str) -> None:
        self.is_idle, self._trial = True, None
        logger.info("%s: not specialised, as %s", self._kernel.display_name, reason)
