"""`cocl devices` on broken installations."""

import shutil

import pytest

from cocl.cli.devices import checks
from cocl.runtime import drivers
from cocl.transpiler.frontend.clang import find_clang

CRASHING_DRIVER = "void *clGetExtensionFunctionAddress(const char *name) { __builtin_trap(); }"
EMPTY_DRIVER = """
static int no_platforms(void) { return -1001; }
void *clGetExtensionFunctionAddress(const char *name) { return no_platforms; }
"""
# Stands in for a driver that lists its device well, and crashes when it is first used.
FIRST_CONTEXT_CRASHES = """
import os, sys
if sys.orig_argv[-2:] == ["cocl.cli.devices.listing", "0"]:
    import pyopencl
    pyopencl.Context = type("Context", (), {"__init__": lambda *_: os.abort()})
"""


@pytest.fixture
def add_driver(run_program, tmp_path):
    def add_driver(name, source):
        (tmp_path / f"{name}.c").write_text(source)
        run_program("gcc", "-shared", tmp_path / f"{name}.c", "-o", tmp_path / f"{name}.so")
        (tmp_path / f"{name}.icd").write_text(f"{tmp_path / name}.so\n")

    return add_driver


@pytest.fixture
def devices(cocl, run_program):
    """devices(VARIABLE=value) -> the finished command. It finds no clang, which saves time."""

    def devices(**env):
        done = run_program(*cocl, "devices", env={"COCL_CLANG": "no-clang", **env}, check=False)
        assert "Traceback" not in done.stderr
        return done

    return devices


def test_a_sound_installation_is_called_so(cocl, run_program):
    done = run_program(*cocl, "devices")
    others = [line for line in done.stderr.splitlines() if "finds no device" not in line]
    assert others == []
    assert done.stderr or done.stdout.endswith("the cache and the compilers work.\n")


def test_each_unusable_driver_is_named(add_driver, monkeypatch, tmp_path):
    add_driver("crashing", CRASHING_DRIVER)
    add_driver("empty", EMPTY_DRIVER)
    add_driver("foreign", "int x;")
    (tmp_path / "blank.icd").write_text("\n")
    (tmp_path / "gone.icd").write_text("libgone.so\n")
    (tmp_path / "link.icd").symlink_to("nowhere")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path))
    monkeypatch.setattr(drivers, "named", list)
    expected = [
        "blank.icd names no library",
        "link.icd: No such file",
        "crashing.icd names crashed",
        "empty.icd names finds no device",
        "foreign.icd names cannot be loaded",
        "gone.icd names cannot be loaded: libgone.so",
    ]
    for words, problem in zip(expected, checks.drivers(), strict=True):
        assert words in problem


def test_a_driver_that_crashes_as_it_loads_is_named(add_driver, devices, tmp_path):
    add_driver("crashing", CRASHING_DRIVER)
    done = devices(OCL_ICD_VENDORS=str(tmp_path))
    assert done.returncode == 1
    assert "listing the devices crashed" in done.stderr
    assert "crashing.icd names crashed" in done.stderr and "remove that file" in done.stderr


def test_the_list_goes_on_after_a_device_that_crashes(devices, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(FIRST_CONTEXT_CRASHES)
    done = devices(PYTHONPATH=str(tmp_path), COCL_DEVICE="0")
    assert done.returncode == 1
    assert "avoid it by COCL_DEVICE: it crashed (Aborted)" in done.stderr
    assert done.stdout.count(" 0: ") == 1 and "* is the device" in done.stdout


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("ModuleNotFoundError('No module named pyopencl')", "pip install"),
        ("ImportError('libOpenCL.so.1: cannot open shared object file')", "no OpenCL ICD loader"),
    ],
)
def test_pyopencl_that_does_not_load_is_explained(devices, tmp_path, error, words):
    (tmp_path / "pyopencl.py").write_text(f"raise {error}")
    done = devices(PYTHONPATH=str(tmp_path))
    assert done.returncode == 1 and words in done.stderr


def test_a_wrong_choice_of_device_is_explained(devices):
    done = devices(COCL_DEVICE="abacus")
    assert done.returncode == 1
    assert "COCL_DEVICE=abacus matches none of:\n      0: " in done.stderr


def test_problems_that_do_not_stop_programs_are_told(devices, tmp_path):
    (tmp_path / "cocl").mkdir()
    (tmp_path / "cocl").chmod(0o777)
    done = devices(XDG_CACHE_HOME=str(tmp_path), COCL_DEVICE="0")
    assert done.returncode == 0 and "work.\n" not in done.stdout
    assert "others can write to" in done.stderr and "Set XDG_CACHE_HOME" in done.stderr
    assert "COCL_CLANG is 'no-clang'" in done.stderr


def test_missing_libcocl_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(checks, "library_dir", lambda: tmp_path)
    (problem,) = checks.runtime()
    assert "lacks libcocl.so.1" in problem


def test_missing_libpython_is_named(monkeypatch, tmp_path):
    python = tmp_path / "python"
    python.write_text("#!/bin/sh\necho $0; echo libpython3.99.so.1.0\n")
    python.chmod(0o755)
    monkeypatch.setenv("COCL_PYTHON", str(python))
    (problem,) = checks.runtime()
    assert "libpython3.99.so.1.0" in problem and "Debian" in problem


def test_missing_host_compiler_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("COCL_CLANG", find_clang().command[0])
    (tmp_path / "objcopy").symlink_to(shutil.which("objcopy"))
    monkeypatch.setenv("PATH", str(tmp_path))
    (problem,) = checks.compilers()
    assert "install g++" in problem
