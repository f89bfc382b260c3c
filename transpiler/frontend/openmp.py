"""Lets the host code of a CUDA source use OpenMP through libgomp, as it does under nvcc."""

import re
from pathlib import Path

from cocl.transpiler.errors import CompileError
from cocl.transpiler.frontend.clang import find_clang
from cocl.transpiler.frontend.tools import Runner

_BRIDGE = Path(__file__).with_name("openmp.c")


def backend_arguments(source: Path, host_ir: str, scratch: Path, runner: Runner) -> list[str]:
    """What adds the OpenMP functions that `host_ir` calls to its object."""
    called = set(re.findall(r"^declare .*@(__kmpc_\w+)", host_ir, re.M))
    if not called:
        return []
    bridge = scratch / "openmp.bc"
    options = ("-std=gnu11", "-O2", "-fPIC", "-w", "-c", "-emit-llvm")
    runner.run([*find_clang().command, *options, _BRIDGE, "-o", bridge])
    symbols = bridge.read_bytes()  # bitcode keeps its symbols' names as plain text
    if missing := [name for name in sorted(called) if name.encode() not in symbols]:
        raise CompileError(
            f"{source}: an OpenMP construct that needs {missing[0]} is not supported in a CUDA "
            "source; move it to a C++ source"
        )
    return ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(bridge)]
