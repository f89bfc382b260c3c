"""`cocl profile`, NVTX, and the log of calls."""

import json
import os
import re
import signal
import subprocess
from collections import Counter
from itertools import pairwise

import pytest

from cocl.cli.profile.summary import Summary
from cocl.cli.profile.timeline import Timeline
from cocl.runtime import installation

pytestmark = pytest.mark.xdist_group("profile")  # they share a program

SCALE = "physics::scale<float>(float*, float)"


class Profile:
    def __init__(self, done, trace):
        self.status, self.stdout, self.stderr = done.returncode, done.stdout, done.stderr
        self.events = json.loads(trace.read_bytes())["traceEvents"]

    def named(self, name):
        return [each for each in self.events if each["name"] == name]

    def counts(self, category):
        return Counter(each["name"] for each in self.events if each.get("cat") == category)

    def lane(self, event):
        (name,) = (each for each in self.named("thread_name") if each["tid"] == event["tid"])
        return name["args"]["name"]

    def row(self, name):
        """The figures that the tables give for a name."""
        (line,) = (each for each in self.stderr.splitlines() if each.endswith(f"  {name}"))
        return line.removesuffix(name).split()


@pytest.fixture
def profile(cocl, run_program, tmp_path):
    def profile(*command, options=(), status=0, **settings):
        trace = tmp_path / "trace.json"
        arguments = "profile", "-o", trace, *options, "--", *command
        done = run_program(*cocl, *arguments, check=False, **settings)
        assert done.returncode == status, done.stderr
        assert list(tmp_path.iterdir()) == [trace]
        return Profile(done, trace)

    return profile


def end(event):
    return event["ts"] + event["dur"]


@pytest.mark.parametrize("memory", ["host", "buffers"])
def test_every_piece_of_work_is_counted_once(profile, profiled, device, memory):
    seen = profile(profiled, "work", device=device, env={"COCL_MEMORY": memory})
    assert seen.counts("kernel") == {SCALE: 10, "count()": 7}
    assert seen.counts("copy") == {
        "host to device": 10,
        "fill of device": 10,
        "device to host": 1,
        "device to device": 1,
        "device to pinned": 1,
    }
    calls = seen.counts("call")
    assert (calls["cudaMalloc"], calls["cudaMemset"], calls["cudaLaunchKernel"]) == (2, 10, 13)
    assert seen.row(SCALE)[0] == "10" and seen.row("count()")[0] == "7"
    assert seen.row("host to device")[6:8] == ["10.2", "kB"]
    assert seen.row("device to pinned")[6:8] == ["128", "B"]
    assert Counter(map(seen.lane, seen.named("count()"))) == {"side": 6, "default stream": 1}
    assert seen.named(SCALE)[0]["args"]["grid"] == [2, 1, 1]
    assert seen.named("the program's callbacks")[0]["dur"] >= 2000
    assert any(name.endswith(" of scale<float>") for name in seen.counts("preparation"))

    starts = {each["bind_id"]: each["ts"] for each in seen.events if each.get("flow_out")}
    work = sorted((each for each in seen.events if each.get("flow_in")), key=lambda x: x["ts"])
    assert len(work) == 40 and all(starts[each["bind_id"]] < each["ts"] for each in work)
    for lane in ("side", "default stream"):
        own = [each for each in work if seen.lane(each) == lane]
        assert all(end(first) <= second["ts"] + 0.001 for first, second in pairwise(own))


def test_a_kernel_lies_where_it_ran_on_the_hosts_clock(profile, profiled, device):
    seen = profile(profiled, "held", device=device)
    names = "wait_for(int volatile*)", "running", "released", "held"
    (kernel,), (running,), (released,), (held,) = map(seen.named, names)
    assert kernel["dur"] >= 0.99 * (released["ts"] - running["ts"]) >= 190_000
    assert held["ts"] < kernel["ts"] < released["ts"] < end(kernel) < end(held)


def test_library_kernels_are_named_by_their_call(profile, profiled):
    callers = {
        name.partition(" in ")[2] for name in profile(profiled, "libraries").counts("kernel")
    }
    assert callers == {"cublasSscal_v2", "cufftExecC2C"}


def test_nvtx_in_all_its_forms(profile, profiled):
    seen = profile(profiled, "annotations")
    assert seen.stdout == "0 1 0 1 0 -1 0\n"
    names = 'outer "quoted"\\\n', "wide é😀", "registered", "forked"
    (outer,), (wide,), (registered,), (forked,) = map(seen.named, names)
    assert outer["ts"] < wide["ts"] < registered["ts"] < end(wide) < end(outer) < end(registered)
    assert registered["args"] == {"category": "setup", "payload": 1.5}
    assert seen.lane(registered) == "main thread: solver"
    assert [each["ph"] for each in seen.named("across threads")] == ["b", "e"]
    assert seen.counts("mark").keys() == {'"' * 171, "café \ufffd", "", "forked"}
    assert seen.lane(seen.named("")[0]) == "helper"
    assert forked["pid"] != outer["pid"]
    assert seen.row("solver: registered")[0] == "1"


@pytest.mark.parametrize(("compiler", "standard"), [("gcc", "c99"), ("g++", "c++11")])
def test_nvtx_needs_no_library(run_program, tmp_path, compiler, standard):
    source = tmp_path / "main.c"
    source.write_text(
        "#include <nvToolsExtCudaRt.h>\n"
        'int main(void) { return nvtxRangePushA("x") != NVTX_NO_PUSH_POP_TRACKING; }\n'
    )
    flags = [f"-std={standard}", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    run_program(
        compiler, source, *flags, f"-I{installation.include_dir()}", "-o", tmp_path / "main"
    )
    run_program(tmp_path / "main")


def test_a_crash_loses_nothing_that_was_seen_to_end(profile, profiled):
    seen = profile(profiled, "crash", status=-signal.SIGKILL)
    assert seen.row("count()")[0] == "1"
    assert re.search(r"have no times:\n +1  wait_for", seen.stderr)
    assert seen.named("held")[0]["args"] == {"unfinished": True}


def test_an_interrupted_program_is_profiled(cocl, profiled, first_device, tmp_path):
    with subprocess.Popen(
        [*cocl, "profile", "--", profiled, "hang"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=tmp_path,
        env={**os.environ, "COCL_DEVICE": first_device},
        start_new_session=True,
    ) as process:
        assert process.stdout.readline() == b"ready\n"
        process.send_signal(signal.SIGINT)
        assert b"count()" in process.communicate(timeout=60)[1]
    assert process.returncode == -signal.SIGINT
    assert json.loads((tmp_path / "main.trace.json").read_bytes())["traceEvents"]


def test_child_processes_add_up_even_beyond_the_limit(profile, profiled):
    script = 'cd /; "$0" work & "$0" work; wait'
    seen = profile("sh", "-c", script, profiled, options=["--limit", "5"])
    assert "in 2 processes" in seen.stderr and "the first 5 of" in seen.stderr
    assert seen.row(SCALE)[0] == "20"
    assert sum(each["ph"] != "M" for each in seen.events) == 5


def test_a_program_keeps_its_arguments_input_and_status(cocl, tmp_path):
    script = 'cat; printf "[%s]" "$@"; exit 7'
    command = [*cocl, "profile", "--", "sh", "-c", script, "sh", "--", "-o", "$HOME *", ""]
    done = subprocess.run(command, input="in", capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (7, "in[--][-o][$HOME *][]")
    assert "made no CUDA call" in done.stderr and not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--"], 2, "name the program to run"),
        (["--", "./absent"], 127, "cannot run ./absent"),
        (["-o", "absent/trace", "--", "echo", "ran"], 1, "cannot write absent/trace"),
        (["-o", ".", "--", "echo", "ran"], 1, "no regular file"),
    ],
)
def test_bad_command_lines_run_nothing(cocl, tmp_path, arguments, status, words):
    command = [*cocl, "profile", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr and not any(tmp_path.iterdir())


def test_the_tables_arithmetic():
    def record(kind, time, **fields):
        return json.dumps({"kind": kind, "pid": 1, "tid": 1, "time": time, **fields})

    work = {"stream": 1, "category": "kernel", "name": "k", "details": {}}
    copy = {"stream": 1, "category": "copy", "name": "c", "details": {"bytes": 5000}}
    lines = [
        record("stream", 0, stream=1, handle=0, device=0, name="abacus"),
        record("preparation", 5000, name="build of k", start=1000),
        *(record("work", 6000, work=number, **work) for number in (2, 3)),
        record("call", 7000, name="launch", start=0, result="fine"),
        record("timed", 9500, work=2, queued=6000, times=[50_000, 50_100, 51_100]),
        record("timed", 9500, work=3, queued=6000, times=[50_000, 51_100, 53_100]),
        record("work", 9500, work=4, **copy),
        record("done", 10_500, work=4, start=9500),
        '{"kind": "call", "pid',
    ]
    timeline, summary = Timeline(0, 20_000), Summary()
    for span in timeline.read(lines):
        summary.add(span)
    rows = [" ".join(line.split()) for line in summary.text(timeline).splitlines()]
    assert {
        "2 3 us 1.5 us 75.0% k",
        "1 1 us 1 us 25.0% 5 kB 5 GB/s c",
        "1 4 us 4 us 20.0% build of k",
        "1 3 us 3 us 15.0% launch",
        "Not counted: 1 damaged records.",
    } <= set(rows)


def test_the_log_shows_every_call(profiled, run_program):
    log = run_program(profiled, "calls", env={"COCL_LOG": "debug"}).stderr
    launch = f"-> cudaLaunchKernel(kernel={SCALE}, grid=(2, 1, 1), block=(128, 1, 1), "
    for repeated in (launch, "<- cudaMemset = cudaSuccess", "kind=cudaMemcpyHostToDevice"):
        assert log.count(repeated) >= 10
    for words in (
        "<- cudaRuntimeGetVersion = cudaSuccess",
        "-> cudaMemcpyToSymbol(symbol=counter, ",
        "<- cuDeviceGet = CUDA_SUCCESS, *device=0",
        "file='no such file')",
        "<- cuModuleLoad = CUDA_ERROR_FILE_NOT_FOUND",
        "] <- cudaSetDevice = cudaErrorInvalidDevice",
        "] <- cudaGetLastError = cudaErrorInvalidDevice",
        "<- cublasSscal_v2 = CUBLAS_STATUS_SUCCESS",
    ):
        assert words in log


def test_the_log_shows_calls_that_cannot_start_the_runtime(profiled, run_program):
    env = {"COCL_LOG": "debug", "COCL_PYTHON": "/nonexistent"}
    log = run_program(profiled, "work", env=env, check=False).stderr
    assert "<- cudaMalloc = cudaErrorInitializationError" in log
