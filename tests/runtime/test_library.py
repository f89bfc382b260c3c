"""libcocl through its C interface, from a Python that is already running."""

import json
import stat
import sys
from pathlib import Path

import pytest

CLIENT = Path(__file__).with_name("client.py")
ALL_FORMS = ("native", "uniform", "resumable")


@pytest.fixture
def client(run_program):
    """client(scenario, *arguments, device=, VARIABLE=value) -> what it saw, and its stderr."""

    def client(*arguments, device=None, **env):
        env = {"COCL_FORM": "", "COCL_MEMORY": "", "COCL_LOG": "", **env}
        done = run_program(sys.executable, CLIENT, *arguments, device=device, env=env)
        return json.loads(done.stdout), done.stderr

    return client


@pytest.mark.parametrize(
    ("threads", "forms", "env", "expected"),
    [
        (48, ALL_FORMS, {}, ["uniform"]),
        (64, ("native", "resumable"), {}, ["resumable"]),
        (64, ALL_FORMS, {"COCL_FORM": "uniform"}, ["uniform"]),
        (64, ALL_FORMS, {"COCL_FORM": "resumable"}, ["resumable"]),
        (64, ("uniform",), {"COCL_FORM": "resumable"}, ["uniform"]),
        (48, ALL_FORMS, {"COCL_MEMORY": "heap"}, ["uniform", "COCL_HEAP"]),
        (48, ALL_FORMS, {"COCL_MEMORY": "buffers"}, ["uniform"]),
    ],
)
def test_choice_of_form_and_memory_mode(client, device, threads, forms, env, expected):
    seen, log = client("variant", str(threads), *forms, device=device, COCL_LOG="info", **env)
    assert seen == expected
    assert f"{expected[0]} form" in log
    assert f"{env.get('COCL_MEMORY', 'host')} memory" in log


def test_subgroups_are_used_just_where_the_self_test_passes(client, device):
    seen, log = client("variant", "64", *ALL_FORMS, device=device, COCL_LOG="info")
    passed = "subgroups_are_warps: yes" in log
    assert seen == (["uniform", "COCL_SUBGROUPS"] if passed else ["uniform"])
    assert passed or "intel" not in device.lower()


def test_a_kernel_that_is_not_vectorised_gets_no_subgroups(client, device):
    assert client("scalar_variant", "64", *ALL_FORMS, device=device)[0] == ["uniform"]


def test_launch_returns_early_and_events_time_it(client, device):
    (during, measured, wall), _ = client("asynchrony", device=device)
    assert during == ["cudaErrorNotReady"] * 3
    assert 0.19 <= measured <= wall + 0.01


def test_refused_launches_say_why_and_do_no_harm(client):
    seen, log = client("refusals")
    assert seen == {
        "source": "cudaErrorNoKernelImageForDevice",
        "image": "cudaErrorInvalidKernelImage",
        "foreign": "cudaErrorInvalidKernelImage",
        "grid": "cudaErrorInvalidConfiguration",
        "shared": "cudaErrorInvalidValue",
        "then": [42],
    }
    for words in (
        "could not build probe(int*)",
        "undeclared identifier",
        "checksum does not match",
        "rebuild it with cocl-compile",
        "needs cudaLaunchCooperativeKernel",
        "1073741824 bytes of shared memory, and the limit is",
    ):
        assert words in log


def test_a_rejected_source_is_saved_privately_without_the_cache(client, device, tmp_path):
    (tmp_path / "cocl").touch()
    env = {"XDG_CACHE_HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    seen, log = client("rejection", device=device, **env)
    assert seen == ["cudaErrorNoKernelImageForDevice"] * 2
    (saved,) = tmp_path.glob("cocl-*.cl")
    assert log.count(f"The OpenCL C is in {saved}.") == 1
    assert "could not build probe(int*)" in log and ":2:1: " in log
    assert saved.read_text().splitlines()[1] == "this is no OpenCL C"
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600


def test_pinned_memory_out_of_reach_is_refused(client):
    seen, log = client("pinned_argument", COCL_MEMORY="heap")
    assert seen == "cudaErrorNotSupported"
    assert "kernels cannot reach" in log


def test_registrations_are_counted(client):
    assert client("registration")[0] == [True, [7], [7], "cudaErrorInvalidDeviceFunction"]


def test_freed_memory_goes_back(client, device):
    (before, during, after), _ = client("memory_use", device=device)
    mib = 1 << 20
    assert during[0] - before[0] > 120 * mib and during[0] - after[0] > 110 * mib
    assert before[1] - during[1] >= 128 * mib and before[1] - after[1] <= 8 * mib


@pytest.mark.parametrize(
    ("env", "status", "words"),
    [
        (
            {"COCL_DEVICE": "abacus"},
            "cudaErrorNoDevice",
            "COCL_DEVICE=abacus matches none of:\n  0:",
        ),
        ({"COCL_LOG": "loud"}, "cudaErrorInitializationError", "COCL_LOG=loud is not one of"),
    ],
)
def test_wrong_settings_are_named(client, env, status, words):
    seen, log = client("device_count", **env)
    assert seen == [status, 0]
    assert words in log


def test_builds_are_cached_privately_and_survive_damage(client, tmp_path):
    def run():
        seen, log = client("answer", XDG_CACHE_HOME=str(tmp_path), COCL_LOG="info")
        assert seen == [42]
        return "built probe" in log, "loaded probe(int*) from the cache" in log

    assert run() == (True, False)
    assert run() == (False, True)
    assert len(list(tmp_path.glob("pocl/**/probe.so"))) <= 1  # PoCL has compiled it once
    for entry in (tmp_path / "cocl").iterdir():
        assert stat.S_IMODE(entry.stat().st_mode) == 0o600
        entry.write_bytes(entry.read_bytes()[:-1])
    assert run() == (True, False)
    assert not (tmp_path / "pytools").exists() and not (tmp_path / "pyopencl").exists()
