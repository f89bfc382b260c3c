"""Turns an exception into a status, and into words for a user who knows nothing of Python."""

import sys
import threading
import traceback
from enum import StrEnum
from pathlib import Path
from typing import Any

from cocl.runtime import settings
from cocl.runtime.errors import CudaError, PlatformError, Status
from cocl.runtime.log import logger, warn_once
from cocl.runtime.opencl import cl, is_exhaustion
from cocl.runtime.state import runtime


def report(call: str, error: BaseException) -> StrEnum:
    """Log the failure of a call, and return its status."""
    error = _root(error)
    if isinstance(error, PlatformError):
        warn_once(str(error))
        return error.status
    if isinstance(error, CudaError):
        if error.status is not Status.NOT_READY:
            logger.info("%s: %s: %s", call, error.status, error)
        return error.status
    if runtime.is_exiting:
        return Status.UNLOADING
    if isinstance(error, cl.Error):
        warn_once(f"{call}: the OpenCL driver failed: {error}")
        return Status.MEMORY_ALLOCATION if is_exhaustion(error) else Status.UNKNOWN
    if isinstance(error, MemoryError):
        return Status.MEMORY_ALLOCATION
    if settings.shows_tracebacks():
        logger.error("%s: internal error", call, exc_info=error)
    else:
        warn_once(f"{call}: internal error: {_summary(error)}. COCL_TRACEBACK=1 shows more")
    return Status.UNKNOWN


def report_strays() -> None:
    """Treat alike what Python would print itself: exceptions in threads and finalisers."""

    def hook(details: Any) -> None:
        report("in the background", details.exc_value)

    sys.unraisablehook = threading.excepthook = hook


def _root(error: BaseException) -> BaseException:
    """Once a context is lost, the driver refuses any call, for a reason that misleads."""
    refusal, device = error.__cause__ or error, runtime.started_device()
    if device and isinstance(refusal, cl.Error) and device.backend.is_lost():
        return device.scheduler.fail(refusal)
    return error


def _summary(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    places = (f" at {Path(each.filename).name}:{each.lineno}" for each in frames[-1:])
    return repr(error) + "".join(places)
