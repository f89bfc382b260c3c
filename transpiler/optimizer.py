"""Links LLVM bitcode, inlines every device function into its kernels, and optimises."""

from collections.abc import Sequence
from functools import cache

import llvmlite.binding as llvm

from cocl.transpiler import limits
from cocl.transpiler.errors import CompileError
from cocl.transpiler.ptx import hidden_state

_TRIPLE = "nvptx64-nvidia-cuda"


@cache
def _target_machine() -> llvm.TargetMachine:
    llvm.initialize_all_targets()
    # nvcc is silent about a `#pragma unroll` that it cannot obey.
    llvm.set_option("cocl", "-opt-disable=transform-warning")
    # A loop that is too large to unroll fully would otherwise be unrolled until it is as large.
    llvm.set_option("cocl", "-unroll-max-count=4")
    return llvm.Target.from_triple(_TRIPLE).create_target_machine(cpu="sm_80", features="+ptx80")


def optimize(units: Sequence[bytes]) -> str:
    """The text of one module in which only kernels, and what cannot be inlined, are defined."""
    module = _linked(units)
    unoptimized = str(module)
    limits.check_inlining(unoptimized)
    if (bounded := limits.bound_unrolling(unoptimized)) != unoptimized:
        module = _parsed(bounded)
    text = _optimized(module)
    if not hidden_state.shares_state(text):  # which is much quicker to see afterwards
        return text
    return _optimized(_parsed(hidden_state.pinned(bounded)))


def kernel_names(unit: bytes) -> list[str]:
    """The kernels that `unit` defines."""
    defined = (each for each in _linked([unit]).functions if not each.is_declaration)
    return [function.name for function in defined if _is_kernel(function)]


def _linked(units: Sequence[bytes]) -> llvm.ModuleRef:
    context = llvm.create_context()
    try:
        module, *others = (llvm.parse_bitcode(unit, context) for unit in units)
        for other in others:
            module.link_in(other)
    except RuntimeError as error:
        raise CompileError(f"cannot link device code: {' '.join(str(error).split())}") from None
    return module


def _parsed(text: str) -> llvm.ModuleRef:
    return llvm.parse_assembly(text, llvm.create_context())


def _optimized(module: llvm.ModuleRef) -> str:
    for function in module.functions:
        if not function.is_declaration and not _is_kernel(function):
            function.linkage = llvm.Linkage.internal
            function.add_function_attribute("alwaysinline")  # outranks `noinline`
    # The driver knows the device, so it vectorises and unrolls. We only obey `#pragma unroll`.
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = options.slp_vectorization = False
    options.loop_interleaving = options.loop_unrolling = False
    passes = llvm.create_pass_builder(_target_machine(), options)
    manager = passes.getModulePassManager()
    manager.run(module, passes)
    # llvmlite's own clean-up misses this, and a program may call NVRTC without end.
    llvm.ffi.lib.LLVMPY_DisposeNewModulePassManger(manager)
    manager.detach()
    return str(module)


def _is_kernel(function: llvm.ValueRef) -> bool:
    """llvmlite does not give the calling convention, but clang marks only kernels with this."""
    return any(b'"uniform-work-group-size"="true"' in each for each in function.attributes)
