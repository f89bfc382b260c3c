"""A short run of each fuzz target, on the same inputs every time."""

import contextlib
from pathlib import Path

import pytest
from fuzz import targets
from hypothesis import given, settings
from hypothesis import strategies as st

from cocl.cli.driver import device_link
from cocl.runtime import module_format

RUNS = {"ir": 500, "ptx": 300, "module": 500, "binary": 300, "command": 200}


@pytest.mark.parametrize("name", targets.TARGETS)
def test_any_input_is_read_or_refused(name, tmp_path):
    target = targets.TARGETS[name]
    randoms = st.randoms(use_true_random=True)
    damaged = st.builds(targets.mutated, st.sampled_from(target.seeds), st.just(target), randoms)

    @settings(max_examples=RUNS[name], derandomize=True, database=None, deadline=None)
    @given(damaged | st.binary())
    def run(data):
        with contextlib.chdir(tmp_path):
            target.run(data)

    run()


def test_the_seeds_are_valid(tmp_path, monkeypatch):
    """Or a run would not get past the first check."""
    monkeypatch.chdir(tmp_path)
    for seed in targets.TARGETS["ir"].seeds:
        assert targets.translated(seed.decode()).kernels
    assert module_format.decode(targets.CONTAINERS[0]).kernels
    for seed in targets.TARGETS["binary"].seeds:
        targets.binary(seed)
        assert device_link.gather([Path("input")]).units
