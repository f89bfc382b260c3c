"""Each kind of check that the conformance programs make can fail, and says where."""

import pytest

FAULTY = """
#include "differential.h"
#include "probe.h"

struct Differs {
  __host__ __device__ static void run(u64 a, u64 b, check::Log& log) {
#ifdef __CUDA_ARCH__
    a += b == 7;
#endif
    NOTE(a);
  }
};

__global__ void expect(check::Probe probe, int wrong, int absent) {
  if (threadIdx.x != absent) EXPECT(threadIdx.x == wrong ? -1 : 5, 5);
}

int main(int, char** argv) {
  const std::string fault = argv[1];
  if (fault == "nothing") return check::result();
  CHECK(fault != "condition");
  CHECK_EQ(std::vector<int>{1, 2}, std::vector<int>{1, fault == "element" ? 3 : 2});
  CHECK_NEAR(fault == "nan" ? NAN : fault == "far" ? 99.8 : 99.95, 100, 1e-3);
  CHECK_CUDA(cudaSetDevice(fault == "status" ? -1 : 0));
  if (fault == "pending") cudaSetDevice(-1);
  if (fault == "host") check::same_as_host<Differs>();
  if (fault == "thread") check::all_threads(expect, {1, 4}, 2, -1);
  if (fault == "absent") check::all_threads(expect, {1, 4}, -1, 2);
  return check::result();
}
"""

pytestmark = pytest.mark.xdist_group("check_headers")


def test_no_fault(compile_cuda, run_program):
    assert "FAILED" not in run_program(compile_cuda(FAULTY), "none").stderr


@pytest.mark.parametrize(
    ("fault", "report"),
    [
        ("nothing", "nothing was checked"),
        ("condition", 'main.cu:21: FAILED: fault != "condition"'),
        ("element", "element 1: got 2, expected 3"),
        ("nan", "got nan"),
        ("far", "got 99.7999"),
        ("status", "got cudaErrorInvalidDevice, expected cudaSuccess"),
        ("pending", "an error that nothing collected: cudaErrorInvalidDevice"),
        ("host", "main.cu:10: FAILED: differs from the host"),
        ("thread", "main.cu:15: FAILED: EXPECT in thread 2 of block 0"),
        ("absent", "threads that made a check: got 3, expected 4"),
    ],
)
def test_fault(compile_cuda, run_program, fault, report):
    done = run_program(compile_cuda(FAULTY), fault, check=False)
    assert done.returncode == 1
    assert report in done.stderr
