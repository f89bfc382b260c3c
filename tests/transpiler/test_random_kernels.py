"""Random kernels against their reference. docs/conformance.md says how to run many more."""

import sys

import pytest
from random_kernels.programs import program

# 2, 4 and 9 broke PoCL's own barriers, 55 hung Intel's vectoriser, and 82 and 230 misled its GVN.
SEEDS = [0, 1, 2, 3, 4, 5, 9, 55, 82, 230]

pytestmark = pytest.mark.xdist_group("random kernels")


@pytest.mark.parametrize("form", ["", "resumable"], ids=["default", "resumable"])
def test_results_match_the_reference(compile_cuda, run_program, device, form):
    built = compile_cuda(program(SEEDS), "-std=c++17", "-w")
    done = run_program(built, device=device, env={"COCL_FORM": form}, check=False)
    assert done.stdout.splitlines() == [f"{seed} ok" for seed in SEEDS]


def test_a_wrong_result_is_noticed(compile_cuda, run_program):
    source = program([0]).replace("u64 digest = 1;\n  ((", "u64 digest = 2;\n  ((")
    done = run_program(compile_cuda(source, "-std=c++17", "-w"), check=False)
    assert (done.returncode, done.stdout) == (1, "0 wrong\n")


OWN_CONTEXTS_FIRST = """
import ctypes, os, sys
import pyopencl as cl
from cocl.runtime import drivers

os.environ["OCL_ICD_FILENAMES"] = ":".join(drivers.named())
contexts = [cl.Context(each.get_devices()) for each in cl.get_platforms()]
ctypes.CDLL(sys.argv[1]).main(1, (ctypes.c_char_p * 2)())
"""


def test_results_are_right_in_a_driver_that_the_program_started(
    compile_cuda, run_program, device, tmp_path
):
    library = compile_cuda(program([82]), "-w", "-shared", "-Xcompiler", "-fPIC")
    cold = {"XDG_CACHE_HOME": str(tmp_path)}
    done = run_program(sys.executable, "-c", OWN_CONTEXTS_FIRST, library, device=device, env=cold)
    assert done.stdout == "82 ok\n"
