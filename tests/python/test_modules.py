"""Compiling from Python, and what that does to the process around it."""

import re
import sys
from pathlib import Path

import pytest

from cocl.cli.conformance import execution

CHECKOUT = Path(__file__).resolve().parents[2]


@pytest.fixture
def run_python(run_program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda script, **keywords: run_program(sys.executable, "-c", script, **keywords)


def test_the_examples_of_the_manual(run_python):
    pages = (CHECKOUT / page for page in ("README.md", "docs/python.md"))
    examples = [re.findall(r"```python\n(.*?)```", each.read_text(), re.DOTALL) for each in pages]
    assert all(examples)
    run_python("\n".join(each for page in examples for each in page))


CACHE = """
import pytest
from pathlib import Path
from unittest import mock
from cocl.python import CompileError, Module
from cocl.transpiler import rtc

def value():
    with pytest.warns(UserWarning, match="k.cu:2:.*mind"):
        return Module.from_file("k.cu", include_dirs=[Path("a"), "b"]).get_global("x").get()

for folder in "ab":
    Path(folder).mkdir()
Path("k.cu").write_text('#include "value.h"\\n#warning mind\\n__device__ int x = VALUE;')
Path("b/value.h").write_text("#define VALUE 1")
assert value() == 1
with mock.patch.object(rtc, "compile_source", None):
    assert value() == 1
Path("a/value.h").write_text("#define VALUE 2")
assert value() == 2
Path("a/value.h").write_text("#define VALUE unknown")
with pytest.raises(CompileError, match="k.cu:3:.*undeclared identifier 'unknown'"):
    Module.from_file("k.cu", include_dirs=["a"])
with pytest.raises(CompileError, match="'-O9' is unknown"):
    Module("", options=["-O9"])
with pytest.raises(TypeError, match="options is a list"):
    Module("", options="-DX")
"""


def test_the_cache_notices_a_new_header_and_errors_are_the_compilers(run_python):
    run_python(CACHE)


PRECOMPILED = """
import sys
sys.modules["llvmlite"] = None
import numpy as np, pytest
from cocl.python import Module

module, out = Module.from_file("k.ptx"), np.zeros(1)
add = module.get_function("add")
module.get_global("base").set(np.int32(40))
add(out, -1, 3.5, grid=1, block=1)
assert out[0] == 42.5
with pytest.raises(TypeError, match="'n' .* cannot hold 65536"):
    add(out, 1 << 16, 3.5, grid=1, block=1)
"""


def test_a_compiled_module_needs_no_compiler(run_python):
    Path("k.cu").write_text(
        "namespace n { __device__ int base; }\n"
        "__global__ void add(double *out, short n, float x) { *out = n::base + n + x; }"
    )
    execution.execute([*execution.compiler_command(), "-ptx", "k.cu"], execution.BUILD_SECONDS)
    run_python(PRECOMPILED, env={"COCL_CLANG": "none"})


INTERRUPTED = """
import os, signal, sys, threading
import numpy as np
from cocl.python import CudaError, Module, contexts

signal.signal(signal.SIGTERM, lambda *_: print("terminated"))
spin = Module("__global__ void spin(volatile int *on) { while (*on) {} }").get_function("spin")
spin(np.zeros(1, np.int32), grid=1, block=1)
if os.fork() == 0:
    try:
        spin(None, grid=1, block=1)
    except CudaError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()

os.kill(os.getpid(), signal.SIGTERM)
contexts._EXIT_SECONDS = 0.1
try:
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    spin(np.ones(1, np.int32), grid=1, block=1)
except KeyboardInterrupt:
    sys.exit(7)
"""


def test_signals_stay_pythons_even_while_a_kernel_never_ends(run_python, device):
    done = run_python(INTERRUPTED, device=device, check=False, timeout=40)
    assert (done.returncode, done.stdout) == (7, "OpenCL does not survive a fork\nterminated\n")


def test_importing_leaves_numpy_its_threads_and_starts_no_driver(run_python):
    script = "import {}, os; print(len(os.listdir('/proc/self/task')))"
    assert len({run_python(script.format(name)).stdout for name in ("numpy", "cocl.python")}) == 1
