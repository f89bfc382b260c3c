"""cuBLAS from C: its headers, versions and older interface, and life without CLBlast."""

import shutil
import subprocess

import numpy as np
from blas import Matrices, Vector, check, handle_of, random

from cocl.cli.driver.host import runtime_arguments
from cocl.runtime.installation import include_dir

VERSIONS = """
#include <cublas_v2.h>
#include <cublasLt.h>
int main(void) {
  int version, minor;
  cublasGetVersion(NULL, &version);
  cublasGetProperty(MINOR_VERSION, &minor);
  printf("%d %d %d %s", version == CUBLAS_VERSION, minor == CUBLAS_VER_MINOR,
         cublasLtGetVersion() == CUBLAS_VERSION, cublasGetStatusName(cublasDestroy(NULL)));
  return 0;
}
"""

OLDER_INTERFACE = """
#include <cublas.h>
int main(void) {
  float values[] = {1, 2, 3, 4}, *a;
  if (cublasInit() || cublasAlloc(8, sizeof(float), (void **)&a)) return 1;
  cublasSetVector(4, sizeof(float), values, 1, a, 1);
  cublasSgemm('t', 'N', 2, 2, 2, 2, a, 2, a, 2, 0, a + 4, 2);
  cublasSgemm('x', 'N', 2, 2, 2, 3, a, 2, a, 2, 0, a + 4, 2);
  int refused = cublasGetError() == CUBLAS_STATUS_INVALID_VALUE;
  cublasGetVector(4, sizeof(float), a + 4, 1, values, 1);
  printf("%d %g %g %g", refused, values[1], values[3], cublasSdot(4, a, 1, a, 1));
  return cublasGetError() || cublasFree(a) || cublasShutdown();
}
"""


def built(folder, source, headers, compiler=("gcc", "-std=c99")):
    (folder / "main.c").write_text(source)
    command = [*compiler, "-Wall", "-Werror", f"-I{headers}", "main.c", "-o", "main"]
    subprocess.run([*command, *runtime_arguments()], cwd=folder, check=True)
    return folder / "main"


def test_versions_agree_and_newer_headers_are_reported(run_program, tmp_path):
    done = run_program(built(tmp_path, VERSIONS, include_dir()))
    assert (done.stdout, done.stderr) == ("1 1 1 CUBLAS_STATUS_NOT_INITIALIZED", "")

    newer = shutil.copytree(include_dir(), tmp_path / "include")
    header = newer / "cocl/cublas_types.h"
    header.write_text(header.read_text().replace("CUBLAS_VER_MINOR 4", "CUBLAS_VER_MINOR 9"))
    done = run_program(built(tmp_path, VERSIONS, newer, ("g++", "-std=c++11")))
    assert done.stderr.count("built with newer headers (CUBLAS_VERSION 120900)") == 1


def test_the_interface_without_handles(run_program, tmp_path):
    assert run_program(built(tmp_path, OLDER_INTERFACE, include_dir())).stdout == "1 22 50 30"


def test_a_product_in_host_memory(cuda):
    a, b, c = random("f4", 3, 5, 5)
    left, right, result = (each.astype("f4") for each in (a, b, c))
    handle, one = cuda.create("cublasXtCreate"), np.float32(1)
    cuda.cublasXtDeviceSelect(handle, 1, np.zeros(1, "i4"))
    head = handle, "CUBLAS_OP_T", "CUBLAS_OP_N", 4, 3, 2
    cuda.cublasXtSgemm(*head, one, left, 5, right, 5, one, result, 5)
    c[:3, :4] += b[:3, :2] @ a[:4, :2].T
    check(result, c, "f4")


def test_a_missing_clblast_is_named_and_changes_nothing(cuda):
    from unittest import mock

    from cocl.runtime import log
    from cocl.runtime.libraries.cublas import clblast

    values, two = random("f4", 3, 3), np.float32(2)
    a, y = Matrices(cuda, values, "f4"), Vector(cuda, values[0], "f4", 1)
    with (
        handle_of(cuda) as handle,
        mock.patch.object(clblast, "LIBRARY", "libabsent.so"),
        mock.patch.object(log.logger, "warning") as warn,
    ):
        head = "cublasSsymv_v2", handle, "CUBLAS_FILL_MODE_LOWER", 3, two
        assert cuda.status(*head, *a.plain, *a.plain, two, *y.plain).endswith("NOT_SUPPORTED")
    assert "install the package libclblast1" in warn.call_args.args[-1]
    y.check(values[0])
