"""The cache of built kernels, when it is crowded, damaged, full or out of reach."""

import os
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from cocl.runtime import cache
from cocl.runtime.cache import Cache

CLIENT = Path(__file__).with_name("client.py")

REPLACE_ENTRY = """
import os, pathlib, resource, sys
from cocl.runtime.cache import Cache
if sys.argv[2] == "killed":
    pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9)
else:
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
Cache(pathlib.Path(sys.argv[1])).put(("key",), bytes(1000))
"""


def test_the_least_recently_used_go(tmp_path):
    for age, key in enumerate("abc"):
        before = set(tmp_path.iterdir())
        Cache(tmp_path).put((key,), bytes(1000))
        (entry,) = set(tmp_path.iterdir()) - before
        os.utime(entry, (1000 - age, 1000 - age))
    small = Cache(tmp_path, limit=2500)
    small.get(("c",))
    small.put(("d",), b"new")
    assert [small.get((key,)) for key in "abcd"] == [bytes(1000), None, bytes(1000), b"new"]


def test_one_process_keeps_to_the_limit(tmp_path):
    small = Cache(tmp_path, limit=50_000)
    for key in range(200):
        small.put((str(key),), bytes(1000))
        assert sum(entry.stat().st_size for entry in tmp_path.iterdir()) <= 50_000
    assert small.get(("199",)) == bytes(1000)


def test_it_is_private_and_not_used_once_others_can_write(tmp_path):
    folder = tmp_path / "cocl"
    private = Cache(folder)
    private.put(("key",), b"value")
    assert [each.stat().st_mode & 0o777 for each in (folder, *folder.iterdir())] == [0o700, 0o600]
    folder.chmod(0o777)
    assert private.get(("key",)) is None


def test_another_users_folder_is_not_used(tmp_path, monkeypatch):
    Cache(tmp_path).put(("key",), b"value")
    monkeypatch.setattr(os, "geteuid", lambda: tmp_path.stat().st_uid + 1)
    assert Cache(tmp_path).get(("key",)) is None


def test_it_may_be_deleted_at_any_time(tmp_path):
    lasting = Cache(tmp_path / "cocl")
    lasting.put(("key",), b"first")
    shutil.rmtree(tmp_path / "cocl")
    lasting.put(("key",), b"second")
    assert lasting.get(("key",)) == b"second"


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"?"]
)
def test_a_damaged_entry_is_missing(tmp_path, damage):
    Cache(tmp_path).put(("key",), b"value")
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert Cache(tmp_path).get(("key",)) is None


@pytest.mark.parametrize(("trouble", "status"), [("killed", -signal.SIGKILL), ("full", 0)])
def test_a_write_that_is_cut_short_leaves_the_old_entry(run_program, tmp_path, trouble, status):
    Cache(tmp_path).put(("key",), b"old")
    done = run_program(sys.executable, "-Bc", REPLACE_ENTRY, tmp_path, trouble, check=False)
    assert done.returncode == status
    assert ("cannot write to the cache" in done.stderr) == (trouble == "full")
    assert Cache(tmp_path).get(("key",)) == b"old"
    for file in tmp_path.iterdir():
        os.utime(file, (1000, 1000))
    Cache(tmp_path).put(("key",), b"new" * 10_000)
    assert len(list(tmp_path.iterdir())) == 1


def test_programs_run_where_no_cache_can_be_made(run_program, device, tmp_path):
    (tmp_path / "file").touch()  # stops root too
    env = {"XDG_CACHE_HOME": str(tmp_path / "file"), "TMPDIR": str(tmp_path)}
    done = run_program(sys.executable, CLIENT, "answer", device=device, env=env)
    assert done.stdout == "[42]\n"
    assert done.stderr.count("cocl: built kernels will not be cached") == 1


def test_pocl_builds_elsewhere_if_the_disk_is_full(tmp_path, monkeypatch):
    monkeypatch.delenv("POCL_CACHE_DIR", raising=False)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert cache.pocl_environment() == {}
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=0))
    assert Path(cache.pocl_environment()["POCL_CACHE_DIR"]).parent == tmp_path


def test_sixteen_processes_share_a_cold_cache(run_program, tmp_path):
    def run(log):
        env = {"XDG_CACHE_HOME": str(tmp_path), "COCL_LOG": log}
        done = run_program(sys.executable, CLIENT, "answer", env=env)
        return done.stdout, done.stderr

    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(run, ["warning"] * 16)) == {("[42]\n", "")}
    assert "loaded probe(int*) from the cache" in run("info")[1]
    assert not list(tmp_path.glob("cocl/*.partial"))
