"""`cocl check`, on a program that has one fault of each kind, and on one that has none."""

import re
import shutil
import sys
from pathlib import Path

import pytest

FAULTS, IDIOMS = (Path(__file__).with_name(f"{n}.cu").read_text() for n in ("faults", "idioms"))
CHECK = sys.executable, "-m", "cocl.cli.main", "check"
OVERRUN = """
import sys, numpy as np
from cocl.python import Module
for file in sys.argv[1:]:
    mix, step = Module.from_file(file).get_function("mix"), np.zeros((), np.dtype("i1,f8", True))
    mix(np.arange(64, dtype=np.int32), np.zeros(63), step, grid=1, block=64, shared=256)
"""

pytestmark = pytest.mark.xdist_group("check")
needs_oclgrind = pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is missing")

# By the comment on the faulty line: the error, and what else its paragraph must hold.
EXPECTED = {
    "past_end": [
        "invalid global write of 1 byte in kernel past_end\n",
        "thread (21,0,0) of block (0,0,0)",
        "0 bytes past the end of a device allocation of 21 bytes",
        "@bytes: note: allocated by cudaMalloc",
    ],
    "before_start": [
        "invalid global read of 8 bytes in kernel before_start\n",
        "8 bytes before the start of a device allocation of 512 bytes",
        "@allocate: note: allocated",
        "called from run_kernels()",
    ],
    "after_free": [
        "invalid global read of 1 byte",
        "at byte 0 of a freed device allocation of 21 bytes",
        "@free: note: freed by cudaFree",
    ],
    "loaded_pointer": [
        "invalid global atomic of 4 bytes in kernel loaded_pointer (3 times)",
        "thread (0,0,0) of block (0,1,0)",
    ],
    "managed": ["invalid global write", "past the end of a managed allocation of 12 bytes"],
    "null": ["invalid global write", "through a null pointer"],
    "on_host": ["invalid global write", "perhaps the host's memory"],
    "misaligned": ["misaligned read", "not a multiple of 16"],
    "static_shared": [
        "invalid shared write",
        "0 bytes past the end of 'tile', which has 132 bytes",
    ],
    "dynamic_shared": ["invalid shared write", "(4 times)", "byte 120 of dynamic shared memory"],
    "own_array": ["invalid private read", "0 bytes past the end of 'digits', which has 20 bytes"],
    "variable": ["invalid global write", "outside 'table'"],
    "ring_write": ["race on shared memory", "@ring_read: note: races with this read", "'ring'"],
    "across_blocks": ["race on global memory", "block (1,0,0)", "@across_blocks: note: races"],
    "early_add": ["race on shared memory", "atomic of 4 bytes", "@early_read: note: races"],
    "bad_free": ["cudaFree failed with cudaErrorInvalidValue"],
    "bad_launch": ["cudaLaunchKernel failed with cudaErrorInvalidConfiguration"],
    "allocate": ["leak of 300 bytes of device memory in 3 allocations", "main at @leak_device"],
    "leak_pinned": ["leak of 10 bytes of pinned memory from cudaMallocHost"],
    "leak_managed": ["leak of 20 bytes of managed memory from cudaMallocManaged"],
}


def line_of(tag):
    lines = enumerate(FAULTS.splitlines(), start=1)
    return next((number, text.strip()) for number, text in lines if text.endswith(f"// {tag}"))


@pytest.fixture(scope="module")
def faults(compile_cuda):
    return compile_cuda(FAULTS, "-g")


@pytest.fixture(scope="module")
def checked(faults, run_program):
    return run_program(*CHECK, "--", faults, check=False)


@needs_oclgrind
@pytest.mark.parametrize("tag", EXPECTED)
def test_a_fault_is_reported_at_its_line(checked, faults, tag):
    error, *details = EXPECTED[tag]
    number, source = line_of(tag)
    report = checked.stderr.replace(f"{faults.parent}/", "")
    opening = f"main.cu:{number}: error: {error}"
    assert opening in report
    paragraph = report[report.index(opening) :].partition("\n\n")[0]
    for detail in (f"{number} | {source}", *details):
        assert re.sub(r"@(\w+)", lambda at: f"main.cu:{line_of(at[1])[0]}", detail) in paragraph


@needs_oclgrind
def test_nothing_else_is_reported_and_the_program_runs_on(checked):
    assert checked.stderr.endswith("13 invalid accesses, 3 races, 3 leaks, 2 failed calls\n")
    assert (checked.returncode, checked.stdout) == (1, "42\n")


@needs_oclgrind
def test_correct_idioms_pass(compile_cuda, run_program):
    done = run_program(*CHECK, "--", compile_cuda(IDIOMS, "-lcublas"))
    assert done.stderr.endswith("0 invalid accesses, 0 races, 0 leaks, 0 failed calls\n")
    assert "note: last_block orders accesses with fences" in done.stderr
    assert "sum 496\n" in done.stdout


@needs_oclgrind
def test_stored_modules_are_checked_without_lines(run_program):
    stored = [Path(__file__).parents[1] / f"compatibility/format{n}.ptx" for n in (1, 2)]
    report = run_program(*CHECK, "--", sys.executable, "-c", OVERRUN, *stored, check=False).stderr
    assert report.count("0 bytes past the end of a device allocation of 504 bytes\n\n") == 2
    assert "as an older cocl compiled it" in report
    assert report.endswith("2 invalid accesses, 0 races, 0 leaks, 0 failed calls\n")


def test_a_host_without_lines_gives_functions_and_advice(faults, run_program, tmp_path):
    run_program("strip", "--strip-debug", faults, "-o", tmp_path / "bare")
    report = run_program(*CHECK, "--only", "leaks", tmp_path / "bare", "0", check=False).stderr
    assert "bare: error: leak of 10 bytes of pinned memory from cudaMallocHost\n  in main" in report
    assert "compiled with -g" in report


def test_the_host_is_checked_without_oclgrind(faults, run_program, tmp_path):
    bare = {"env": {"PATH": str(tmp_path)}, "check": False}
    refused = run_program(*CHECK, "--", faults, **bare)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "Oclgrind, which is not on PATH" in refused.stderr
    done = run_program(*CHECK, "--only", "leaks,calls", "--", faults, "7", **bare)
    assert done.returncode == 7
    assert done.stderr.endswith("cocl check: 3 leaks, 2 failed calls\n")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--only", "leaks", "--", "true"], 2, "nothing was checked"),
        (["--only", "leak", "--", "true"], 2, "'leak' is not one of"),
        (["--", "./absent"], 127, "cannot run ./absent"),
    ],
)
def test_a_check_that_cannot_run_fails(run_program, arguments, status, message):
    done = run_program(*CHECK, *arguments, check=False)
    assert done.returncode == status
    assert message in done.stderr
