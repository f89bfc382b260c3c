"""The OpenCL drivers that the runtime names to the ICD loader, besides those with an .icd file."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cocl.runtime import settings

NVIDIA = "libnvidia-opencl.so.1"  # named on any machine, as the loader skips what is absent


def named() -> list[str]:
    """The user's OCL_ICD_FILENAMES, and the drivers that are often installed with no .icd file."""
    return [*filter(None, os.environ.get("OCL_ICD_FILENAMES", "").split(":")), *_unregistered()]


def is_started() -> bool:
    """Whether the process has loaded one of the drivers that we prepare as they start."""
    with suppress(OSError):
        return (
            re.search(rb"/lib(intelocl|pocl)\.so", Path("/proc/self/maps").read_bytes()) is not None
        )
    return False


def _unregistered() -> Iterator[str]:
    if "OCL_ICD_VENDORS" not in os.environ:
        yield NVIDIA
    if "oclgrind" in settings.device().lower():
        yield from map(str, Path("/usr").glob("lib*/oclgrind/liboclgrind-rt-icd.so"))
    if driver := _standalone():
        yield str(driver)


def _standalone() -> Path | None:
    """Intel's CPU runtime from PyPI, whose own .icd file holds a wrong path."""
    for folder in map(Path, sys.path):
        if any(folder.glob("intel_opencl_rt-*.dist-info")):
            for lib in (folder.parent.parent, folder / "lib", folder):
                if (driver := lib / "libintelocl.so").exists():
                    return driver
    return None
