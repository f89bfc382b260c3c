"""Bad arguments, failures and long use leave the runtime and the program's data whole."""

import json
import re
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from cocl.runtime import abi

HERE = Path(__file__).parent

# The bad arguments that a call may accept, beside null where its annotation has `| None`.
HARMLESS = [
    r"(Free|Destroy)\w*: \w+ null",
    r"cudaPointerGetAttributes: pointer",
    r"cuCtx(SetCurrent|Create_v4): (context|parameters) null",
    r": (data|name|view|extra|sharedSizeOf|nodes|message|[io]nembed|paddingFill) null",
    r": (dependencies|edgeData|headers|headerNames|\w*[oO]ptions|\w*[vV]alues) null",  # of length 0
    r": (work[sS]pace|workArea|reserve|reserveSpace|states|indices) null",  # we need none
    r"cublasGetVersion_v2: handle null",
    r"cublas.get(rf|rs|ri)Batched: (pivots|info) null",
    r"cublas(Gemm|Lt)\w+: (algo|type|scaleType) ",  # a hint, or checked when it is used
    r"cudnn(BatchNormalization\w+Ex|PoolingBackward): (d?z|y|bias)(Desc)? null",
    r"cudnnRNN\w+: (d?[hc][xy]|[xy]|devSeqLengths) null",
    r"cudnnGetRNNWeightParams: weightSpace null",
]


@pytest.fixture
def scenario(run_program):
    def scenario(name, device=None, **env):
        done = run_program(sys.executable, HERE / "fault_client.py", name, device=device, env=env)
        return json.loads(done.stdout), done.stderr

    return scenario


@pytest.fixture(scope="module")
def endurance(compile_cuda):
    return compile_cuda((HERE / "endurance.cu").read_text())


def test_every_entry_point_refuses_bad_arguments(run_program):
    done = run_program(sys.executable, HERE / "sweep.py", check=False)
    assert done.returncode == 0, done.stderr[-2000:]
    found = json.loads(done.stdout)
    assert found["internal"] == []
    assert [each for each in found["accepted"] if not re.search("|".join(HARMLESS), each)] == []
    assert len(found["never valid"]) < len(abi.FUNCTIONS) / 10  # these are tried only for crashes


@pytest.mark.parametrize("mode", ["host", "heap"])
def test_stray_pointers_are_refused_and_do_no_harm(scenario, mode):
    assert scenario("stray_pointers", COCL_MEMORY=mode)[0] == ["True", "cudaErrorInvalidValue"]


@pytest.mark.parametrize("mode", ["host", "heap"])
def test_exhausted_memory_is_an_error_that_passes(scenario, mode):
    refusals, *afterwards = scenario("exhaustion", COCL_MEMORY=mode)[0]
    assert refusals == [["cudaErrorMemoryAllocation", None]] * 4
    assert afterwards == ["0x7070707", True, [42]]


def test_a_failed_command_is_noticed_and_lasts_until_a_reset(scenario, device):
    seen, log = scenario("failed_command", device)
    assert seen == ["cudaErrorIllegalAddress", "cudaErrorIllegalAddress", "cudaSuccess", [42]]
    assert "queued work failed on the device" in log


def test_a_lost_context_is_a_fault_that_no_reset_mends(scenario):
    seen, log = scenario("lost_context")
    assert seen == [*["cudaErrorIllegalAddress"] * 2, "cudaSuccess", "cudaErrorDevicesUnavailable"]
    assert "works only in a new process" in log


def test_an_internal_error_is_one_line_unless_more_is_asked_for(scenario):
    seen, log = scenario("internal_error", COCL_TRACEBACK="")
    assert seen == "cudaErrorUnknown"
    stray, call = log.splitlines()
    assert stray.startswith("cocl: in the background: internal error: KeyError(5)")
    assert call.startswith("cocl: cudaMalloc: internal error: KeyError(4) at fault_client.py:")
    assert scenario("internal_error", COCL_TRACEBACK="1")[1].count("Traceback") == 2


def test_pyopencl_unpickles_nothing_even_if_it_was_imported_first(scenario):
    assert scenario("without_pickles")[0] == [42]


def test_another_driver_or_device_has_builds_of_its_own(scenario, tmp_path):
    assert scenario("changed_driver", XDG_CACHE_HOME=str(tmp_path))[0] == [True, False, False]


def test_sixteen_threads(endurance, run_program, device):
    assert run_program(endurance, "threads", "12", device=device).stderr == ""


def test_memory_stays_flat(endurance, run_program):
    """A leak shows in every quarter of a path's rounds, unlike a queue that gets deeper once."""
    lines = run_program(endurance, "cycles", "4000").stdout.splitlines()
    assert len(lines) == 11
    for path, *sizes in map(str.split, lines):
        growth = min(int(after) - int(before) for before, after in pairwise(sizes[::2]))
        assert growth < 4 * 1000, path
