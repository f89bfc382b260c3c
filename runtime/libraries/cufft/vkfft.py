"""Transforms by VkFFT, whose arrays start where an OpenCL buffer does."""

import importlib
import io
import math
from contextlib import redirect_stdout
from types import ModuleType

import numpy as np

from cocl.runtime import errors, process, profiling
from cocl.runtime.backend import Backend
from cocl.runtime.errors import CudaError, PlatformError, require
from cocl.runtime.libraries import foreign
from cocl.runtime.libraries.cufft import Status
from cocl.runtime.libraries.cufft.problems import Problem
from cocl.runtime.libraries.kernels import Source
from cocl.runtime.memory import locate
from cocl.runtime.opencl import cl
from cocl.runtime.streams import Stream

_SYMMETRY = Source(__file__, "symmetry.cl")
_GROUP = 64
_MOST_SHARED = 64

# Programs make the same plan again and again, and a build is slow. The newest are last.
_shared: dict[tuple[Backend, Problem], "Application"] = {}


def package() -> ModuleType:
    try:
        return importlib.import_module("pyvkfft.opencl")
    except (ImportError, OSError) as error:
        reason = f"cuFFT needs a package: VKFFT_BACKEND=opencl pip install pyvkfft ({error})"
        raise PlatformError(Status.MISSING_DEPENDENCY, reason) from error


def misalignment(stream: Stream, address: int) -> int | None:
    """How far on a buffer could start. Managed and pinned memory has no buffers."""
    allocation = stream.scheduler.memory.reach(address)
    if not (allocation and allocation.region):
        return None
    return -locate(allocation, address)[1] % stream.scheduler.backend.capabilities.buffer_alignment


def _buffer(stream: Stream, address: int) -> cl.Buffer:
    allocation = stream.scheduler.memory.reach(address)
    assert allocation
    buffer, offset = locate(allocation, address)
    size = allocation.address + allocation.size - address
    return buffer.get_sub_region(offset, size) if offset else buffer


def _tuning(backend: Backend, problem: Problem) -> dict[str, int]:
    """On NVIDIA, wider accesses pay along an outer axis that is short or very long."""
    longest = max(problem.lengths[:-1], default=0) << problem.is_double
    is_wide = backend.capabilities.ptx and longest and not 256 < longest < 2048
    return {"coalescedMemory": 128} if is_wide else {}


def _symmetrise(stream: Stream, problem: Problem, spectrum: int) -> None:
    """VkFFT transforms two real rows as one, so what is not Hermitian would leak between them."""
    (batch, *outer, width), _ = problem.spectrum
    depth, height = (1, 1, *outer)[-2:]
    rows, planes = batch * depth * height, 2 - problem.lengths[-1] % 2
    type = "double2" if problem.is_double else "float2"
    kernel = _SYMMETRY.kernel(stream, "symmetrise", _GROUP, T=type)
    kernel.launch(stream, (math.ceil(rows / _GROUP), planes), rows, spectrum, depth, height, width)


class Application:
    """The kernels for a problem, in both directions, and any memory that they need."""

    def __init__(self, backend: Backend, problem: Problem) -> None:
        reason = "no kernel can be built during exit"
        require(not backend.is_closing, reason, errors.Status.UNLOADING)
        library, (shape, dtype) = package(), problem.signal
        try:
            # VkFFT writes its constants with sprintf, and pyvkfft prints when it fails.
            with (
                profiling.preparation("build of VkFFT's kernels"),
                process.state_kept(),
                process.c_locale(),
                redirect_stdout(io.StringIO()),
            ):
                self._application = library.VkFFTApp(
                    shape,
                    np.dtype(dtype),
                    backend.queue,
                    ndim=len(problem.lengths),
                    inplace=problem.is_in_place,
                    norm=0,
                    r2c=problem.is_real,
                    r2c_odd=problem.is_real and problem.lengths[-1] % 2 == 1,
                    **_tuning(backend, problem),
                )
        except RuntimeError as error:
            raise PlatformError(Status.SETUP_FAILED, f"VkFFT failed: {error}") from error
        self._problem = problem
        # pyvkfft's own methods want pyopencl's arrays, and take longer than a launch.
        self._functions = library._vkfft_opencl

    @staticmethod
    def of(backend: Backend, problem: Problem) -> "Application":
        """One with memory of its own is not shared, as two plans may run at once."""
        application = _shared.pop((backend, problem), None) or Application(backend, problem)
        if not application._application.tmp_buffer_nbytes:
            _shared[backend, problem] = application
        if len(_shared) > _MOST_SHARED:
            _shared.pop(next(iter(_shared)), None)
        return application

    def run(self, stream: Stream, source: int, target: int, is_inverse: bool) -> None:
        """A real problem's inverse may overwrite its source."""
        if is_inverse and self._problem.is_real:
            _symmetrise(stream, self._problem, source)
            source, target = target, source  # the real array always comes first
        first = _buffer(stream, source)
        second = first if source == target else _buffer(stream, target)
        function = self._functions.ifft if is_inverse else self._functions.fft

        def enqueue(queue: cl.CommandQueue) -> None:
            if code := function(
                self._application.app, first.int_ptr, second.int_ptr, queue.int_ptr
            ):
                raise CudaError(Status.EXEC_FAILED, f"VkFFT failed with the code {code}")

        foreign.run(stream, enqueue, may_build=False)
