"""The runtime's messages. They go to stderr, whatever logging a host Python has set up."""

import functools
import logging

from cocl.runtime import settings
from cocl.runtime.settings import LogLevel

logger = logging.getLogger("cocl")
logger.propagate = False
_handler = logging.StreamHandler()
_handler.setFormatter(logging.Formatter("cocl: %(message)s"))
logger.addHandler(_handler)
logger.setLevel(logging.WARNING)


def configure() -> None:
    level = settings.log_level()
    logger.setLevel(logging.CRITICAL if level is LogLevel.OFF else level.upper())


@functools.lru_cache(maxsize=256)
def warn_once(message: str) -> None:
    """For trouble that a program may run into in a loop."""
    logger.warning("%s", message)
