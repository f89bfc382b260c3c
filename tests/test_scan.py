"""`cocl scan`, and the page that comes from the same headers."""

import json
import re
from pathlib import Path

import pytest

from cocl.cli.main import main
from cocl.cli.scan import page
from cocl.runtime import abi

PAGE = Path(__file__).resolve().parents[1] / "docs" / "support.md"

KERNEL = b"""\
#include <cuda_runtime.h>
#include <cuda_d3d11_interop.h>
#include "cuda_helpers.h"
// caf\xe9: cudaInAComment()
__global__ void kernel(float4 *out) {
  out[threadIdx.x] = make_float4(__shfl_xor_sync(~0, 1, 1), 0, 0, 0);
  asm volatile("tcgen05.fence::before_thread_sync; membar.gl;");
}
int main() {
  float *cudaBuffer, *cudaOther;
  cudaCheck(cudaMalloc(&cudaBuffer, 4), "cudaInAString");
  object.cudaMember(cv::cuda::GpuMat());
  asm("nop");
  if (flags & cudaInventedFlag) return cudaInventedCall(cudaOther);
#if 0
  ::cuCtxInvented(thrust::invented());
#endif
}
"""
HELPERS = """\
#define cudaCheck(call, text) (call)
#define cudaInventedCall hipInventedCall
#define SHORT cudaInventedAlias
"""


@pytest.fixture
def scan(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *arguments: None)

    def scan(*arguments):
        return main(["scan", *arguments]), *capfd.readouterr()

    return scan


def test_every_use_is_found_and_nothing_else(scan, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "a.cu").write_bytes(KERNEL)
    (tmp_path / "cuda_helpers.h").write_text(HELPERS)
    (tmp_path / "empty.h").touch()
    (tmp_path / "notes.txt").write_text("cudaInANote()")
    status, output, _ = scan(".", "--json")
    report = json.loads(output)
    found = {
        use["name"]: (use["supported"], [f"{p['file']}:{p['line']}" for p in use["places"]])
        for use in report["uses"]
    }
    assert (status, report["files"]) == (1, 3)
    assert found == {
        "cuda_runtime.h": (True, ["src/a.cu:1"]),
        "__global__": (True, ["src/a.cu:5"]),
        "float4": (True, ["src/a.cu:5"]),
        "threadIdx": (True, ["src/a.cu:6"]),
        "make_float4": (True, ["src/a.cu:6"]),
        "__shfl_xor_sync": (True, ["src/a.cu:6"]),
        "cudaMalloc": (True, ["src/a.cu:11"]),
        "cuda_d3d11_interop.h": (False, ["src/a.cu:2"]),
        "asm tcgen05": (False, ["src/a.cu:7"]),
        "asm membar": (True, ["src/a.cu:7"]),
        "cudaInventedFlag": (False, ["src/a.cu:14"]),
        "cudaInventedCall": (False, ["cuda_helpers.h:2", "src/a.cu:14"]),
        "cudaInventedAlias": (False, ["cuda_helpers.h:3"]),
        "cuCtxInvented": (False, ["src/a.cu:16"]),
        "thrust::invented": (False, ["src/a.cu:16"]),
    }
    assert "src/a.cu:16: cocl lacks cuCtxInvented (Driver API)\n" in scan("src")[1]


def test_exit_status(scan, tmp_path):
    assert scan(".") == (2, "", "cocl scan: there is no C, C++ or CUDA source to scan\n")
    status, _, complaint = scan("absent.cu")
    assert status == 2 and "absent.cu" in complaint
    (tmp_path / "a.cu").write_text("__managed__ int a; int main() { return cudaFree(0); }")
    status, output, _ = scan("a.cu")
    assert status == 0 and re.search(r"Runtime API +1 +0 +a.cu:1", output)
    assert re.search(r"Qualifiers and built-in variables +1 +0 +a.cu:1", output)


def test_a_feature_that_works_in_part_shows_its_limits(scan, tmp_path):
    kind = "cudaExternalSemaphoreHandleType"
    (tmp_path / "a.c").write_text(f"int a[] = {{{kind}OpaqueFd, {kind}TimelineSemaphoreFd}};")
    status, output, _ = scan("a.c")
    assert status == 1 and re.findall(r"lacks (\w+)", output) == [f"{kind}TimelineSemaphoreFd"]
    assert "must be an eventfd" in output


def test_the_page_is_current_and_lists_every_entry_point():
    text = page.render()
    assert [name for name in abi.FUNCTIONS if f"`{name}`" not in text and "cocl" not in name] == []
    assert PAGE.read_text() == text, "run: python -m cocl.cli.scan.page > docs/support.md"
