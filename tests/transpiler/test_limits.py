"""Device code within the stated limits is translated, and beyond them it is refused."""

import sys

import pytest
from fuzz.targets import translated
from sources import bitcode

from cocl.transpiler import limits
from cocl.transpiler.errors import CompileError
from cocl.transpiler.pipeline import translate
from cocl.transpiler.reader.module import read_module


def nested_variable(depth):
    types = "".join(f"%t{n + 1} = type {{ %t{n} }}\n" for n in range(1, depth))
    value = "".join(f"%t{n} {{ " for n in range(depth, 0, -1)) + "i8 7" + " }" * depth
    return f"%t1 = type {{ i8 }}\n{types}@v = addrspace(1) global {value}"


def test_nested_types_and_constants():
    before = sys.getrecursionlimit()
    assert translated(nested_variable(limits.NESTING)).segment.image == b"\7"
    with pytest.raises(CompileError, match=r"nests more than 500 levels .* variable 'v'"):
        translated(nested_variable(limits.NESTING + 1))
    assert sys.getrecursionlimit() == before


def test_nested_constant_expressions():
    value = "i64 add (" * 600 + "i64 1" + ", i64 1)" * 600
    with limits.room_to_recurse(), pytest.raises(CompileError, match="nests more than 500 levels"):
        read_module(f"@v = addrspace(1) global {value}")


def test_any_other_recursion_is_a_compile_error():
    def endless():
        endless()

    with pytest.raises(CompileError, match="nested too deeply"), limits.room_to_recurse():
        endless()


def chain(length, body):
    """Functions that each do `body`, in which `f` is the one before."""
    return f"""
        template <int n> __device__ int chain(int *p, int a) {{
            if constexpr (n > 0) {{ {body.replace("f(", "chain<n - 1>(p, ")} }}
            return p[a];
        }}
        __global__ void k(int *p) {{ *p = chain<{length}>(p, 0); }}"""


REFUSED = {
    "'chain' has more than 5,000,000 instructions": chain(60, "a = f(f(a));"),
    "'chain' nests more than 128 loops": chain(65, "while (p[a]) do a = f(a); while (a);"),
    "take more than 256 MiB": "__device__ char a[1 << 30] = {1}, b[1 << 30] = {1};",
    "take 65540 bytes": "__constant__ int a[8192], b[8193];",
    "the parameters of 'k' take 4194304 bytes": "struct S { int v[1 << 20]; };"
    "__global__ void k(S s) {}",
}


@pytest.mark.parametrize("message", REFUSED)
def test_excess_is_named(tmp_path, message):
    with pytest.raises(CompileError, match=message):
        translate(bitcode(tmp_path, REFUSED[message]))


def test_only_loops_within_loops_count(tmp_path, monkeypatch):
    row = "while (p[a]) { a = f(a); if (a) continue; a++; } for (; p[a]; a++) p[a] = 0;"
    units = bitcode(tmp_path, chain(3, row))
    monkeypatch.setattr(limits, "LOOP_NESTING", 3)
    assert translate(units).kernels
    monkeypatch.setattr(limits, "LOOP_NESTING", 2)
    with pytest.raises(CompileError, match="nests more than 2 loops"):
        translate(units)


def test_a_huge_count_does_not_unroll_a_loop(tmp_path):
    source = """__global__ void k(int *p, int a) {
        #pragma unroll 1000000
        for (int i = 0; i < 1000000; i++) a = p[a];
        *p = a; }"""
    (kernel,) = translate(bitcode(tmp_path, source)).kernels
    assert len(kernel.sources["uniform"]) < 10_000
