"""Specialising kernels for their launches."""

import time
from pathlib import Path

CASE = Path(__file__).parents[1] / "kernels" / "launch" / "changing_arguments.cu"

LONG_KERNEL = """
    #include <sys/wait.h>
    #include "check.h"
    __global__ void churn(unsigned* x, int rounds) {
      for (int i = 0; i < rounds; ++i) *x = *x * *x + 1;
    }
    int main(int, char** argv) {
      const int rounds = atoi(argv[1]);
      check::DeviceArray<unsigned> x(1, 3);
      churn<<<1, 1>>>(x, rounds);
      unsigned expected = 3;
      for (int i = 0; i < rounds; ++i) expected = expected * expected + 1;
      CHECK_EQ(x.read()[0], expected);
      CHECK_EQ(wait(nullptr), -1);  // The builder is no child of ours.
      return check::result();
    }"""


def test_a_variant_serves_only_the_launches_that_it_fits(compile_cuda, run_program, device):
    program = compile_cuda(CASE.read_text().replace("../", ""))
    env = {"COCL_SPECIALIZE": "eager", "COCL_LOG": "info"}
    log = run_program(program, device=device, env=env).stderr.splitlines()
    variants = [line for line in log if "specialised for" in line]
    assert ["DISTINCT" in each for each in variants] == [True, True, True, False, False, True]
    assert ["count = 16" in each for each in variants[:2]] == [True, False]


def test_a_variant_is_built_in_the_background_and_kept(compile_cuda, run_program, tmp_path):
    program = compile_cuda(LONG_KERNEL)

    def log(rounds, setting="on"):
        env = {"COCL_SPECIALIZE": setting, "COCL_LOG": "debug", "XDG_CACHE_HOME": str(tmp_path)}
        return run_program(program, str(rounds), env=env).stderr

    assert "specialised for" not in log(3_000_000)
    deadline = time.monotonic() + 120
    while "specialised for" not in (later := log(3_000_000)):
        assert time.monotonic() < deadline
        time.sleep(1)
    assert "built churn" not in later
    assert later.index("specialised for") < later.index("cudaLaunchKernel(")
    assert "specialised for" not in log(3_000_000, "off")
    assert "form, specialised" not in log(3_000_001)


def test_without_a_cache_the_plain_kernel_runs(compile_cuda, run_program, tmp_path):
    (tmp_path / "cocl").touch()
    env = {"COCL_SPECIALIZE": "on", "COCL_LOG": "info", "XDG_CACHE_HOME": str(tmp_path)}
    log = run_program(compile_cuda(LONG_KERNEL), "3000000", env=env).stderr
    assert "not specialised, as a builder could not write to the cache" in log
