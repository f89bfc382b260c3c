"""An OpenCL device made ready for use: the part of a CUDA device that outlives a reset."""

import os
from collections.abc import Callable
from functools import cached_property

from cocl.runtime import process, profiling, selftests, settings
from cocl.runtime.builder import Builder
from cocl.runtime.cache import Cache
from cocl.runtime.capabilities import Capabilities, Kind
from cocl.runtime.checking import journal
from cocl.runtime.checking.buffers import ExactBuffers
from cocl.runtime.child_builder import ChildBuilder
from cocl.runtime.errors import PlatformError, Status
from cocl.runtime.log import logger
from cocl.runtime.module_format import Form
from cocl.runtime.opencl import cl
from cocl.runtime.settings import MemoryMode, Tuning

SelfTest = Callable[[cl.CommandQueue, Builder], bool]


class Backend:
    def __init__(self, capabilities: Capabilities, context: cl.Context | None = None) -> None:
        self.capabilities = capabilities
        self.forced_form = settings.form()
        self.is_closing = False  # the process is exiting, and the driver's compiler may be gone
        self.cache = Cache(settings.cache_dir())
        self.is_checked = journal.is_on and capabilities.kind is Kind.SIMULATOR
        log = {"OCLGRIND_LOG": str(journal.log_path())} if self.is_checked else {}
        os.environ.update(capabilities.lasting_environment)
        with (
            profiling.preparation("start of the device"),
            process.state_kept(),
            process.environment(**capabilities.environment, **log),
        ):
            self.context = context or cl.Context([capabilities.device])
            self.queue = cl.CommandQueue(self.context)  # for the runtime's own, blocking work
        builder = ChildBuilder if capabilities.builds_in_child else Builder
        self.builder = builder(self.context, capabilities, self.cache)
        self.memory_mode = self._choose_memory_mode()
        tuning = settings.tuning() or (Tuning.ON if capabilities.ptx else Tuning.OFF)
        self.tuning = Tuning.OFF if self.memory_mode is MemoryMode.HEAP else tuning

    @cached_property
    def exact_buffers(self) -> ExactBuffers:
        return ExactBuffers(self.queue, self.builder)

    def is_lost(self) -> bool:
        """Whether the driver has given up the context, as a GPU's does after a bad access."""
        try:
            cl.enqueue_marker(self.queue).wait()
        except cl.Error:
            return True
        return False

    @cached_property
    def uses_subgroups(self) -> bool:
        """Whether the uniform form exchanges warp data through sub-groups."""
        return (
            self.forced_form in (None, Form.NATIVE)
            and self.capabilities.offers_subgroups
            and self._passes(selftests.subgroups_are_warps)
        )

    @property
    def forms(self) -> tuple[Form, ...]:
        """A kernel runs in the first of these that it has."""
        if self.forced_form is Form.RESUMABLE:
            return Form.RESUMABLE, Form.UNIFORM
        if self.forced_form is Form.LINEAR or not self.capabilities.trusts_barriers:
            return Form.LINEAR, Form.UNIFORM, Form.RESUMABLE
        native = (
            (Form.NATIVE,) if self.capabilities.ptx and self.forced_form is not Form.UNIFORM else ()
        )
        return *native, Form.UNIFORM, Form.LINEAR, Form.RESUMABLE

    @property
    def maps_host_memory(self) -> bool:
        """Whether kernels can use pinned memory."""
        if self.memory_mode is MemoryMode.BUFFERS:
            return self.capabilities.reaches_pinned_memory or self.is_checked
        return self.memory_mode is MemoryMode.HOST

    def _choose_memory_mode(self) -> MemoryMode:
        if self.is_checked:
            return MemoryMode.BUFFERS
        forced = settings.memory_mode()
        if forced and not self._supports(forced):
            reason = f"COCL_MEMORY={forced} does not work on {self.capabilities}"
            raise PlatformError(Status.INITIALIZATION, reason)
        return forced or next(filter(self._supports, MemoryMode))

    def _supports(self, mode: MemoryMode) -> bool:
        if mode is MemoryMode.HOST:
            return self.capabilities.kind is Kind.CPU and self._passes(selftests.works_in_place)
        return mode is MemoryMode.HEAP or self._passes(selftests.has_stable_addresses)

    def _passes(self, test: SelfTest) -> bool:
        """The verdict of a self-test. It runs once for each driver, in a context of its own."""
        capabilities = self.capabilities
        sources = (selftests.ADDRESS_SOURCE, selftests.SUBGROUP_SOURCE)
        key = (test.__name__, str(capabilities), capabilities.versions, *sources)
        verdict = self.cache.get(key)
        if verdict is None:
            try:
                with process.state_kept():
                    context = cl.Context([capabilities.device])
                    builder = Builder(context, capabilities, self.cache)
                    verdict = bytes([test(cl.CommandQueue(context), builder)])
            except (cl.Error, PlatformError) as error:  # not cached, as it may not last
                logger.info("the self-test %s could not run: %s", test.__name__, error)
                return False
            self.cache.put(key, verdict)
        logger.info("self-test %s: %s", test.__name__, "yes" if any(verdict) else "no")
        return any(verdict)
