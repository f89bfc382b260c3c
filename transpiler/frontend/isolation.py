"""Keeps NVIDIA's headers out of a build.

Their enum values and structs differ from ours, so code compiled against them would link with
libcocl and then misbehave. Build files name `/usr/local/cuda/include` as a matter of course.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from cocl.transpiler.errors import CompileError

_MARKERS = ("crt/host_config.h", "cuda_occupancy.h", "cublasXt.h", "curand_precalc.h")
_DEDICATED_FOLDER = re.compile(r"cuda|nvidia", re.IGNORECASE)
_NVIDIA_HEADER = re.compile(
    r"(cuda|cublas|cudnn|cufft|curand|cusolver|cusparse|npp|nvml|nvrtc|nvToolsExt)\w*\.h(pp)?"
    r"|(builtin|device|driver|library|surface|texture|vector)_(types|functions)\.h"
)
_SEARCH_OPTIONS = ("-I", "-isystem", "-iquote")
_SEARCH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")


@cache
def _holds_toolkit(folder: str | Path) -> bool:
    def has(name: str) -> bool:
        return os.access(Path(folder, name), os.F_OK)

    return any(map(has, _MARKERS)) and not has("cocl/prefix.h")


def _demoted(folder: str) -> list[str]:
    """A folder that NVIDIA's headers share with others, as in conda, is searched last."""
    last_parts = "/".join(Path(folder).resolve().parts[-4:])
    return [] if _DEDICATED_FOLDER.search(last_parts) else ["-idirafter", folder]


def _search_path(variable: str) -> list[str]:
    return os.environ[variable].split(os.pathsep) if variable in os.environ else []


def arguments(words: Sequence[str]) -> list[str]:
    """The compiler arguments `words`, without the folders that hold NVIDIA's headers."""
    inherited = [folder for variable in _SEARCH_VARIABLES for folder in _search_path(variable)]
    last = [word for folder in filter(_holds_toolkit, inherited) for word in _demoted(folder)]
    return [*_filtered(iter(words)), *last]


def _filtered(words: Iterator[str]) -> Iterator[str]:
    for word in words:
        option = next((each for each in _SEARCH_OPTIONS if word.startswith(each)), None)
        if option is None:
            yield word
        else:
            folder = word.removeprefix(option) or next(words, "")
            yield from _demoted(folder) if _holds_toolkit(folder) else (option, folder)


def environment() -> dict[str, str]:
    """This process's environment, without the folders that hold NVIDIA's headers."""
    variables = dict(os.environ)
    for variable in _SEARCH_VARIABLES:
        if folders := [each for each in _search_path(variable) if not _holds_toolkit(each)]:
            variables[variable] = os.pathsep.join(folders)
        else:
            variables.pop(variable, None)
    return variables


def check(source: Path, headers: Iterable[Path]) -> None:
    """Refuse a header of NVIDIA's that got in all the same, by its full path for example."""
    for header in headers:
        if _NVIDIA_HEADER.fullmatch(header.name) and _holds_toolkit(header.parent):
            raise CompileError(
                f"{source} includes NVIDIA's {header}, which cannot be mixed with cocl's headers"
            )
