"""What a conformance program cannot set up: several devices, and modes that lack a feature."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from cocl.runtime import discovery
from cocl.runtime.errors import PlatformError

KERNELS = Path(__file__).parents[1] / "kernels" / "runtime"

RESET = """
    #include "check.h"
    extern __managed__ int total;
    __managed__ int total = 1;
    __device__ int step = 10;
    __constant__ int factor = 2;
    __global__ void add() { total += factor * step++; }
    int main() {
      add<<<1, 1>>>();
      CHECK_CUDA(cudaDeviceReset());
      total += 100;
      add<<<1, 1>>>();
      CHECK_CUDA(cudaDeviceSynchronize());
      CHECK_EQ(total, 141);
      CHECK_STATUS(cudaFree(&total), cudaErrorInvalidValue);
      return check::result_of_checks();
    }"""


def test_two_devices(compile_cuda, run_program):
    program = compile_cuda((KERNELS / "several_devices.cu").read_text().replace("../", ""))
    for env, expected in [
        ({}, "2 devices, peer access 1"),
        ({"COCL_MEMORY": "buffers", "CUDA_VISIBLE_DEVICES": "1,0"}, "2 devices, peer access 0"),
        ({"CUDA_VISIBLE_DEVICES": "1,7,0"}, "1 devices, peer access 0"),
    ]:
        env = {"POCL_DEVICES": "pthread pthread", "COCL_MEMORY": "", **env}
        done = run_program(program, device="pocl", env=env, check=False)
        if "COCL_DEVICE=pocl matches none" in done.stderr:
            pytest.skip("only PoCL can show two devices")
        assert (done.returncode, done.stdout.strip()) == (0, expected), done.stderr


def test_devices_that_a_program_gets():
    a, b, c = (
        SimpleNamespace(platform=platform, kind="GPU", name=name)
        for platform, name in [("Acme", "Big"), ("Acme", "Small"), ("Other", "Big")]
    )
    wanted = ["", "acme", "gpu", "small", "big", "1"]
    families = [discovery.family([a, b, c], each) for each in wanted]
    assert families == [[a, b], [a, b], [a, b], [b], [a], [b]]
    assert discovery.select([a, b, c], "2, 0,-1,1") == [c, a]
    with pytest.raises(PlatformError, match="CUDA_VISIBLE_DEVICES= starts with no index"):
        discovery.select([a, b], "")


def test_managed_variables_outlive_a_reset_and_are_refused_in_a_heap(compile_cuda, run_program):
    program = compile_cuda(RESET)
    run_program(program, env={"COCL_MEMORY": ""})
    done = run_program(program, env={"COCL_MEMORY": "heap"}, check=False)
    assert done.returncode == 1
    assert "kernels cannot reach the host's memory" in done.stderr
