"""Finds a clang whose output the pipeline can read."""

import os
import re
import shutil
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from cocl.transpiler.errors import CompileError
from cocl.transpiler.frontend.tools import Runner

VERSIONS = range(22, 18, -1)  # best first; llvmlite cannot read the bitcode of a later release
_WANTED = f"clang {VERSIONS[-1]} to {VERSIONS[0]}"


@dataclass(frozen=True)
class Clang:
    """One installation of clang."""

    command: tuple[str, ...]
    resources: Path  # its `include` holds stddef.h and the like


@cache
def find_clang() -> Clang:
    """`$COCL_CLANG`, else the system's newest accepted clang, else that of the ziglang wheel."""
    if chosen := os.environ.get("COCL_CLANG"):
        if clang := _inspect(chosen):
            return clang
        raise CompileError(f"COCL_CLANG is '{chosen}', which is not a working {_WANTED}")
    for name in [*(f"clang-{version}" for version in VERSIONS), "clang"]:
        if clang := _inspect(name):
            return clang
    wheel = find_spec("ziglang")
    if wheel and wheel.origin and (clang := _inspect(str(Path(wheel.origin).with_name("zig")))):
        return clang
    raise CompileError(
        f"{_WANTED} is needed, and none was found. Install your system's clang-{VERSIONS[0]}, "
        "or cocl's 'standalone' extra, or name one in COCL_CLANG"
    )


def _inspect(name: str) -> Clang | None:
    program = shutil.which(name)
    if program is None:
        return None
    command: tuple[str, ...] = (program,)
    if Path(program).name == "zig":
        command += ("clang", "-resource-dir", str(Path(program).resolve().with_name("lib")))
    try:
        # The one short run that tells both the version and where the headers are.
        answer = Runner().run([*command, "-###", "-E", "-x", "c", os.devnull])
    except CompileError:
        return None
    version = re.search(r"clang version (\d+)", answer)
    resources = re.search(r'"-resource-dir" "([^"]+)"', answer)
    if version and resources and int(version[1]) in VERSIONS:
        return Clang(command, Path(resources[1]))
    return None
