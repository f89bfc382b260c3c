"""Fixtures for all tests.

    def test_answer(compile_cuda, run_program, device):
        program = compile_cuda('#include <cstdio>\\nint main() { puts("42"); }')
        assert run_program(program, device=device).stdout == "42\\n"

A test that takes `device` runs once for each value of COCL_DEVICE in the comma-separated list
COCL_TEST_DEVICES, by default once for each CPU device. With CI=true, a skipped test fails.
"""

import functools
import os
import signal
import subprocess
import sys

import pytest

from cocl.cli.conformance import cases, execution

os.environ["COCL_VERIFY"] = "1"  # the transpiler checks its IR after every pass

# A shell starts a background job with Ctrl-C ignored, which the tests' programs would inherit.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

# Runs in a process of its own, which keeps the drivers and their signal handlers out of pytest's.
LIST_CPU_PLATFORMS = """
from cocl.runtime.discovery import list_devices
for device in list_devices():
    if device.kind == "CPU":
        print(device.platform)
"""


@functools.cache
def chosen_devices():
    if names := os.environ.get("COCL_TEST_DEVICES"):
        return [name.strip() for name in names.split(",")]
    names = execution.execute([sys.executable, "-c", LIST_CPU_PLATFORMS], 120).splitlines()
    if not names:
        raise pytest.UsageError("no OpenCL CPU device: install one, or set COCL_TEST_DEVICES")
    return list(dict.fromkeys(names))


def short_name(device):
    return device.split()[0].partition("(")[0]


def pytest_generate_tests(metafunc):
    if "device" in metafunc.fixturenames:
        metafunc.parametrize("device", chosen_devices(), ids=short_name)


def fail_if_skipped_in_ci(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"nothing may be skipped in CI. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))


@pytest.fixture(scope="session", autouse=True)
def private_cache(pytestconfig, tmp_path_factory):
    """Keep built kernels, ours and the drivers', out of the user's cache, and for the next run."""
    cache = getattr(pytestconfig, "cache", None)
    folder = cache.mkdir("kernels") if cache else tmp_path_factory.mktemp("kernels")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        yield


@pytest.fixture(scope="session")
def first_device():
    """One device, for a test that would show nothing more on a second."""
    return chosen_devices()[0]


@pytest.fixture(scope="session")
def compile_cuda(tmp_path_factory):
    """compile_cuda(source, *flags) -> the program, built once. The source may include "check.h"."""

    @functools.cache
    def compile_cuda(source, *flags):
        folder = tmp_path_factory.mktemp("program")
        (folder / "main.cu").write_text(source)
        command = [*execution.compiler_command(), f"-I{cases.suite_dir()}", "main.cu", *flags]
        execution.execute([*command, "-o", "main"], execution.BUILD_SECONDS, cwd=folder)
        return folder / "main"

    return compile_cuda


@pytest.fixture(scope="session")
def run_program():
    """run_program(program, *arguments, device=, env=, check=, timeout=) -> CompletedProcess.

    `env` is added to the environment. Unless `check` is false, the exit status must be 0.
    """

    def run_program(program, *arguments, device=None, env=None, check=True, timeout=None):
        done = subprocess.run(
            [program, *arguments],
            env={**os.environ, "COCL_DEVICE": device or chosen_devices()[0], **(env or {})},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout or execution.RUN_SECONDS,
        )
        assert not check or done.returncode == 0, f"{done.returncode}\n{done.stdout}{done.stderr}"
        return done

    return run_program
