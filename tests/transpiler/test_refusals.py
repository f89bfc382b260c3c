"""What cannot be translated is an error that names the construct and its line."""

import pytest
from sources import bitcode

from cocl.transpiler.errors import CompileError
from cocl.transpiler.pipeline import translate

# The construct is on the second line of each.
CONSTRUCTS = {
    "the device function 'pointed_to' is not defined": """\
        __device__ int pointed_to(); __global__ void k(int (**f)(), int *p) {
        f[1] = pointed_to; *p = f[*p](); }""",
    "in inline PTX: the instruction 'pmevent.mask' is not supported": """\
        __global__ void k(unsigned *p) {
        asm("pmevent.mask 1;"); }""",
    "function 'elsewhere' is not defined": """\
        __device__ int elsewhere(); __global__ void k(int *p) {
        *p = elsewhere(); }""",
    "variable 'elsewhere' is not defined": """\
        extern __device__ int elsewhere; __global__ void k(int *p) {
        *p = elsewhere; }""",
    "_Float16": """\
        __global__ void k(_Float16 *p) {
        *p *= *p; }""",
    "vector type": """\
        typedef int v4 __attribute__((vector_size(16))); __global__ void k(v4 *p) {
        *p *= *p; }""",
    "llvm.nvvm.read.ptx.sreg.smid": """\
        __global__ void k(int *p) {
        *p = __nvvm_read_ptx_sreg_smid(); }""",
}


@pytest.mark.parametrize("construct", CONSTRUCTS)
def test_error_names_construct_and_line(tmp_path, construct):
    with pytest.raises(CompileError) as caught:
        translate(bitcode(tmp_path, CONSTRUCTS[construct]))
    assert construct in caught.value.message
    assert (caught.value.location.file, caught.value.location.line) == (f"{tmp_path}/source.cu", 2)


def test_unused_code_is_no_error(tmp_path):
    source = """__device__ void f(_Float16 *p) { *p *= *p; } __device__ auto pointer = f;
        extern "C" __global__ void k(int *p) { *p = 1; }"""
    assert [kernel.name for kernel in translate(bitcode(tmp_path, source)).kernels] == ["k"]
