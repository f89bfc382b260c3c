"""The wheel, installed outside the checkout. pip fetches its dependencies, as it does for users."""

import os
import platform
import shutil
import sys
from pathlib import Path

import pytest

from cocl.cli.conformance.execution import execute

CHECKOUT = Path(__file__).resolve().parents[1]
CASE = "memory/variables"
HAS_SYSTEM_TOOLS = shutil.which("clang-22") and Path("/etc/OpenCL/vendors/pocl.icd").exists()
INTEL_RUNTIME = ["intel-opencl-rt", "intel-cmplr-lib-rt"] if platform.machine() == "x86_64" else []

HELLO = r"""
__global__ void hello(int n) { printf("hello %d\n", n); }
int main() { hello<<<1, 1>>>(1); return cudaDeviceSynchronize(); }
"""
LAUNCH = """
import sys
from cocl.python import Module
Module.from_file(sys.argv[1]).get_function("hello")(2, grid=1, block=1)
"""


def run(*command, **settings):
    return execute([str(word) for word in command], 900, cwd=Path("/"), settings=settings)


def pip_install(environment, *arguments):
    if not environment.exists():
        run(sys.executable, "-m", "venv", "--without-pip", environment)
    python = environment / "bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *arguments)


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("COCL_") or name in ("PYTHONPATH", "LD_LIBRARY_PATH"):
            monkeypatch.delenv(name)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, CHECKOUT)
    (wheel,) = tmp_path.glob("cocl-*.whl")
    return wheel


def test_built_with_one_installation_and_run_with_the_bare_runtime_of_another(wheel, tmp_path):
    full, bare, programs = tmp_path / "full install", tmp_path / "bare", tmp_path / "programs"
    pip_install(full, wheel if HAS_SYSTEM_TOOLS else f"{wheel}[standalone]")
    assert f"ok   {CASE}" in run(full / "bin/cocl", "conformance", "-k", CASE, PATH=os.defpath)
    run(full / "bin/cocl", "conformance", "-k", CASE, "--build", programs, PATH=os.defpath)
    source, module = tmp_path / "hello.cu", tmp_path / "hello.ptx"
    source.write_text(HELLO)
    compiler = full / "bin/cocl-compile"
    assert run(compiler, "-run", source, "-o", tmp_path / "hello", PATH=os.defpath) == "hello 1\n"
    assert run(full / "bin/python", "-c", LAUNCH, source, PATH=os.defpath) == "hello 2\n"
    run(compiler, "-ptx", source, "-o", module, PATH=os.defpath)
    shutil.rmtree(full)

    pip_install(bare, "--no-deps", wheel)
    pip_install(bare, "numpy", "pyopencl", *([] if HAS_SYSTEM_TOOLS else INTEL_RUNTIME))
    assert not list(bare.glob("lib/*/site-packages/llvmlite"))
    output = run(bare / "bin/cocl", "conformance", "--run", programs, PATH=os.defpath)
    assert f"ok   {CASE}" in output
    assert run(bare / "bin/python", "-c", LAUNCH, module, PATH=os.defpath) == "hello 2\n"
