"""The whole path from LLVM bitcode to a module."""

import os
from collections.abc import Callable, Iterator, Sequence

from cocl.runtime import module_format
from cocl.runtime.module_format import Form
from cocl.transpiler.analysis.lockstep import find_lockstep
from cocl.transpiler.analysis.points_to import PointsTo
from cocl.transpiler.calls.flattening import flatten_calls
from cocl.transpiler.forms.emulation import isolate_syncs
from cocl.transpiler.forms.linear import linear_form
from cocl.transpiler.forms.native import native_form, without_native_code
from cocl.transpiler.forms.resumable import resumable_form
from cocl.transpiler.forms.uniform import uniform_form
from cocl.transpiler.ir.instructions import Sync
from cocl.transpiler.ir.kernel import FinishedKernel, Kernel
from cocl.transpiler.ir.verify import verify
from cocl.transpiler.limits import room_to_recurse
from cocl.transpiler.manifest import describe
from cocl.transpiler.opencl.names import Namespace
from cocl.transpiler.opencl.printer import print_program
from cocl.transpiler.optimizer import optimize
from cocl.transpiler.passes.address_spaces import assign_address_spaces
from cocl.transpiler.passes.aliasing import note_aliasing
from cocl.transpiler.passes.aligned_indices import restore_aligned_indices
from cocl.transpiler.passes.atomics import lower_atomics
from cocl.transpiler.passes.block_copies import expand_block_copies
from cocl.transpiler.passes.broadcast_reads import finish_broadcast_reads
from cocl.transpiler.passes.compounds import split_compounds
from cocl.transpiler.passes.contraction import contract_products
from cocl.transpiler.passes.cuda_arithmetic import define_arithmetic
from cocl.transpiler.passes.cuda_calls import lower_cuda_calls
from cocl.transpiler.passes.dead_code import remove_dead_code
from cocl.transpiler.passes.early_loads import keep_loads_early
from cocl.transpiler.passes.external_calls import bind_external_calls
from cocl.transpiler.passes.grid_sync import prepare_grid_sync
from cocl.transpiler.passes.implicit_waits import add_implicit_waits
from cocl.transpiler.passes.integer_intrinsics import lower_integer_intrinsics
from cocl.transpiler.passes.integer_widths import legalize_integer_widths
from cocl.transpiler.passes.loop_entries import merge_loop_entries
from cocl.transpiler.passes.math_calls import lower_math_calls
from cocl.transpiler.passes.messages import lower_messages
from cocl.transpiler.passes.pointer_casts import normalize_pointer_casts
from cocl.transpiler.passes.runtime_calls import lower_runtime_calls
from cocl.transpiler.passes.stable_loads import mark_stable_loads
from cocl.transpiler.passes.struct_parameters import copy_struct_parameters
from cocl.transpiler.passes.typed_pointers import type_pointers
from cocl.transpiler.passes.unsigned_indices import mark_unsigned_indices
from cocl.transpiler.passes.variables import place_variables
from cocl.transpiler.passes.wide_integers import lower_wide_integers
from cocl.transpiler.ptx.lowering import lower_inline_ptx
from cocl.transpiler.reader.module import read_module
from cocl.transpiler.segment import build_segment

Pass = Callable[[Kernel], None]


def _following_pointers(*passes: Callable[[Kernel, PointsTo], None]) -> Pass:
    """Passes that share one analysis, so only the last may change a pointer."""

    def run_all(kernel: Kernel) -> None:
        points_to = PointsTo(kernel)
        for run in passes:
            run(kernel, points_to)

    return run_all


PASSES: list[Pass] = [
    # Calls become instructions, or calls of OpenCL and of the prelude.
    lower_inline_ptx,
    lower_cuda_calls,
    lower_messages,
    lower_runtime_calls,
    prepare_grid_sync,
    lower_integer_intrinsics,
    lower_math_calls,
    expand_block_copies,
    bind_external_calls,
    # Values become scalars, loops natural, and every pointer gets a known origin.
    split_compounds,
    merge_loop_entries,
    place_variables,
    normalize_pointer_casts,
    copy_struct_parameters,
    # What later stages need to know is noted, and then pointers get OpenCL's address spaces.
    _following_pointers(
        note_aliasing,
        mark_stable_loads,
        add_implicit_waits,
        finish_broadcast_reads,
        assign_address_spaces,
    ),
    # Atomics and arithmetic become OpenCL's.
    lower_atomics,
    legalize_integer_widths,
    lower_wide_integers,
    define_arithmetic,
    contract_products,
    type_pointers,
    restore_aligned_indices,
    mark_unsigned_indices,
    remove_dead_code,
]


@room_to_recurse()
def translate(units: Sequence[bytes], *, fast_math: bool = False) -> module_format.Module:
    """Link and translate the unoptimised bitcode of clang's device passes."""
    kernels, segment = _lower(units, fast_math)
    described = []
    for entry, kernel in kernels.items():
        sources = {form: print_program({entry: each}) for form, each in _forms(kernel)}
        if sources.get(Form.NATIVE) == sources.get(Form.UNIFORM):
            sources.pop(Form.NATIVE, None)
        described.append(describe(kernel, entry, sources))
    return module_format.Module(tuple(described), segment)


@room_to_recurse()
def opencl_listing(units: Sequence[bytes], *, fast_math: bool = False) -> str:
    """One OpenCL program with every kernel, in the best of its forms that runs on any device."""
    kernels, _ = _lower(units, fast_math)
    best = {entry: next(_forms(kernel))[1] for entry, kernel in kernels.items()}
    return print_program(best, with_map=False)


def _lower(
    units: Sequence[bytes], fast_math: bool
) -> tuple[dict[str, Kernel], module_format.Segment]:
    """The kernels after all passes, by their names in OpenCL, and their data."""
    module = read_module(optimize(units))
    flatten_calls(module)
    segment, layout = build_segment(module.variables)
    for kernel in module.kernels:
        kernel.fast_math, kernel.layout = fast_math, layout
        for run in PASSES:
            run(kernel)
            _check(kernel)
    entries = Namespace()
    named = {entries.claim(f"{k.display_name.partition('<')[0]}_kernel"): k for k in module.kernels}
    return named, segment


def _forms(kernel: Kernel) -> Iterator[tuple[Form, Kernel]]:
    """Each form that is right for the kernel, starting with the best that runs on any device."""
    if not kernel.find(Sync):
        yield Form.UNIFORM, _for_nvidia(kernel)
        return
    portable = without_native_code(kernel)
    cut = portable.clone()
    if lockstep := find_lockstep(cut, isolate_syncs(cut)):
        if lockstep.is_uniform:
            yield Form.UNIFORM, _finished(uniform_form(portable))
        yield Form.LINEAR, _finished(linear_form(cut, lockstep))
    yield Form.RESUMABLE, _finished(resumable_form(portable))
    yield Form.NATIVE, _for_nvidia(native_form(kernel))


def _for_nvidia(kernel: Kernel) -> Kernel:
    """This comes last, as the forms' analyses would take its false dependences for true ones."""
    keep_loads_early(kernel)
    return _finished(kernel)


def _finished(kernel: Kernel) -> Kernel:
    remove_dead_code(kernel)
    _check(kernel)
    return FinishedKernel(kernel)


def _check(kernel: Kernel) -> None:
    if os.environ.get("COCL_VERIFY"):
        verify(kernel)
