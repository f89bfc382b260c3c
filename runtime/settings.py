"""The environment variables that steer the runtime. docs/runtime.md describes them."""

import os
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from cocl.runtime.errors import PlatformError, Status
from cocl.runtime.module_format import Form


class MemoryMode(StrEnum):
    """What a device pointer is."""

    HOST = "host"  # an address of this process, on a device that works in place
    BUFFERS = "buffers"  # the device's own address of a place in some buffer
    HEAP = "heap"  # a made-up origin plus an offset into the one buffer


class Tuning(StrEnum):
    """Which kernels are specialised for their launches."""

    OFF = "off"
    ON = "on"  # those that take long
    EAGER = "eager"  # all, before their first launch


class LogLevel(StrEnum):
    OFF = "off"
    WARNING = "warning"
    INFO = "info"
    DEBUG = "debug"


_Choice = TypeVar("_Choice", bound=StrEnum)


def _choice(variable: str, choices: type[_Choice]) -> _Choice | None:
    text = os.environ.get(variable, "")
    try:
        return choices(text.lower()) if text else None
    except ValueError:
        reason = f"{variable}={text} is not one of: {', '.join(choices)}"
        raise PlatformError(Status.INITIALIZATION, reason) from None


def device() -> str:
    return os.environ.get("COCL_DEVICE", "").strip()


def visible_devices() -> str | None:
    return os.environ.get("CUDA_VISIBLE_DEVICES")


def form() -> Form | None:
    return _choice("COCL_FORM", Form)


def memory_mode() -> MemoryMode | None:
    return _choice("COCL_MEMORY", MemoryMode)


def tuning() -> Tuning | None:
    return _choice("COCL_SPECIALIZE", Tuning)


def log_level() -> LogLevel:
    switches = {"0": LogLevel.WARNING, "1": LogLevel.INFO}
    switch = switches.get(os.environ.get("COCL_LOG", ""))
    return switch or _choice("COCL_LOG", LogLevel) or LogLevel.WARNING


def profile_records() -> str:
    """The file that `cocl profile` has made for the program's records, if it runs the program."""
    return os.environ.get("COCL_PROFILE_RECORDS", "")


def shows_tracebacks() -> bool:
    return bool(os.environ.get("COCL_TRACEBACK"))


def launches_block() -> bool:
    return os.environ.get("CUDA_LAUNCH_BLOCKING") == "1"


def check_folder() -> Path | None:
    """Where `cocl check` collects what processes report."""
    return Path(folder) if (folder := os.environ.get("COCL_CHECK_FOLDER")) else None


def cache_dir() -> Path | None:
    """Where built kernels are kept, or None for a user without a home."""
    home = Path(os.environ.get("XDG_CACHE_HOME", ""))
    try:
        return (home if home.is_absolute() else Path.home() / ".cache") / "cocl"
    except RuntimeError:
        return None
