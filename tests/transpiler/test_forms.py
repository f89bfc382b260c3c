"""Which forms a kernel gets. A form too many is a wrong result; one too few is a slow kernel."""

from pathlib import Path

import pytest
from sources import bitcode

from cocl.runtime.module_format import Form
from cocl.transpiler.frontend import Flags, device_bitcode
from cocl.transpiler.pipeline import translate

SHUFFLE = "p[t] = __shfl_xor_sync(~0u, p[t], 1);"

# By name: the best form that runs on any device, and the kernel's body.
KERNELS = {
    "no_barrier": (Form.UNIFORM, "if (t < n) p[t]++;"),
    "uniform_loop": (Form.UNIFORM, "for (int i = 0; i < n; i++) { p[t] += i; __syncthreads(); }"),
    "bound_from_memory": (
        Form.UNIFORM,
        "for (int i = 0; i < *q; i++) { p[t]++; __syncthreads(); }",
    ),
    "after_divergent_loop": (Form.UNIFORM, f"for (int i = t; i < n; i += 7) p[i] = i; {SHUFFLE}"),
    "voted_loop": (Form.UNIFORM, "while (__syncthreads_or(p[t])) p[t] /= 2;"),
    "lock_free_retry": (
        Form.UNIFORM,
        "int old = *p, seen; do old = atomicCAS(p, seen = old, old * n); while (old != seen);",
    ),
    "work_queue": (Form.UNIFORM, "for (int i; (i = atomicAdd(q, 1)) < n;) p[i] = t;"),
    "early_exit": (Form.LINEAR, "if (t >= n) return; p[t]++; __syncthreads(); q[t] = p[n - t];"),
    "exit_on_a_flag": (Form.LINEAR, "if (*q) return; __syncthreads(); *q = t;"),
    "assertion": (Form.LINEAR, "assert(p[t]); __syncthreads(); p[t] = n;"),
    "first_warp": (Form.LINEAR, f"{SHUFFLE} __syncthreads(); if (t < 32) {{ {SHUFFLE} }}"),
    "loop_by_warp": (Form.LINEAR, f"for (int i = t / 32; i < n; i += 4) {{ {SHUFFLE} }}"),
    "trips_after_join": (
        Form.LINEAR,
        "int m = 3; if (t % 3) m = 5, p[t] = 1; while (m-- > n) __syncthreads();",
    ),
    "trips_from_a_loop": (
        Form.LINEAR,
        "int i = 0; while (q[i] < t) i++; while (i-- > 0) __syncthreads();",
    ),
    "volatile_warp": (
        Form.LINEAR,
        "__shared__ volatile int s[64]; if (t < 32) s[t] += s[t + 1], p[t] = s[t];",
    ),
    "two_barriers": (
        Form.RESUMABLE,
        "if (t % 2) { p[t] = 1; __syncthreads(); q[t] = p[0]; } "
        'else { printf("a"); __syncthreads(); printf("b"); }',
    ),
    "skipped_iteration": (
        Form.RESUMABLE,
        "for (int i = 0; i < n; i++) { if (q[t + i]) continue; __syncthreads(); p[t] += i; }",
    ),
    "write_on_the_way_out": (
        Form.RESUMABLE,
        "for (int i = 0;; i++) { if (i == t) { p[t] = 1; return; } "
        "__syncthreads(); q[t] += p[i]; }",
    ),
    "spin_lock": (Form.RESUMABLE, "while (atomicCAS(q, 0, 1)) {} ++*p; atomicExch(q, 0);"),
    "spin_on_a_flag": (Form.RESUMABLE, "while (*(volatile int *)q < t) {} *q = t + 1;"),
}


def best_portable_form(kernel):
    return next(
        form for form in (Form.UNIFORM, Form.LINEAR, Form.RESUMABLE) if form in kernel.sources
    )


def test_forms(tmp_path):
    kernels = (
        f'extern "C" __global__ void {name}(int *p, int *q, int n){{ int t = threadIdx.x; {body} }}'
        for name, (_, body) in KERNELS.items()
    )
    module = translate(bitcode(tmp_path, "\n".join(["#include <cassert>", *kernels])))
    found = {kernel.name: best_portable_form(kernel) for kernel in module.kernels}
    assert found == {name: form for name, (form, _) in KERNELS.items()}


@pytest.mark.parametrize("name", ["reduction", "scan", "softmax"])
def test_warp_benchmarks_move_in_lockstep(name):
    source = Path(__file__).parents[2] / "benchmarks" / f"{name}.cu"
    module = translate([device_bitcode(source, Flags())])
    assert {best_portable_form(kernel) for kernel in module.kernels} <= {Form.UNIFORM, Form.LINEAR}
    assert any(Form.LINEAR in kernel.sources for kernel in module.kernels)


@pytest.mark.parametrize(("name", "form"), [("common_values", "linear"), ("unsigned_indices", "")])
def test_what_makes_cpus_fast_keeps_results(compile_cuda, run_program, device, name, form):
    program = compile_cuda(Path(__file__).with_name(f"{name}.cu").read_text(), "-std=c++17")
    assert run_program(program, device=device, env={"COCL_FORM": form}).stderr == ""
