"""The uniform form: all threads of a block reach every OpenCL barrier together.

Most kernels are like that as they stand. Those with early exits, or with warp operations inside
branches, are linearised if the analysis allows. Warps exchange data through local memory.
"""

from cocl.transpiler.analysis.divergence import Divergence, differs_by_thread
from cocl.transpiler.analysis.flow import Flow
from cocl.transpiler.analysis.lockstep import allows_lockstep
from cocl.transpiler.analysis.schedule import blocks_of, schedule
from cocl.transpiler.forms.emulation import isolate_syncs, keep_in_variables, request_for
from cocl.transpiler.forms.linearize import linearize
from cocl.transpiler.ir.builder import Builder, rewrite
from cocl.transpiler.ir.instructions import Instruction, Sync, Wait
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I32, VOID, Pointer, Space
from cocl.transpiler.ir.values import TRUE, Scratch, Value


def uniform_form(kernel: Kernel) -> Kernel | None:
    """The form, or None if this kernel's threads cannot move in lock-step."""
    cut = kernel.clone()
    sites = isolate_syncs(cut)
    flow = Flow(cut)
    divergence = Divergence(cut, flow, filter(differs_by_thread, cut.instructions()))
    steps = schedule(flow, sites)
    if not allows_lockstep(flow, divergence, sites, list(blocks_of(steps))):
        return None
    if divergence.blocks.isdisjoint(sites):
        kernel = kernel.clone()
        _lower_syncs(kernel, {})
        return kernel
    taking_part = linearize(cut, steps, sites, divergence)
    _lower_syncs(cut, taking_part)
    keep_in_variables(cut)
    return cut


def _lower_syncs(kernel: Kernel, taking_part: dict[Sync, Value]) -> None:
    exchange = Scratch(Pointer(Space.SHARED), name="cocl_exchange")

    def lower(builder: Builder, sync: Instruction) -> Value | None:
        if not isinstance(sync, Sync):
            return None
        if sync.type == VOID:
            return builder.call("cocl_barrier", VOID)
        active = taking_part.get(sync, TRUE)
        if sync.wait is Wait.COUNT:
            return builder.call("cocl_block_count", I32, exchange, active, *sync.operands)
        request = request_for(builder, sync)
        if sync.wait is Wait.SHUFFLE:
            return builder.call("cocl_warp_shuffle", I32, exchange, request.value, request.source)
        operands = exchange, active, request.mask, request.value
        if sync.wait in (Wait.BALLOT, Wait.ACTIVE):
            return builder.call("cocl_warp_ballot", I32, *operands)
        return builder.call("cocl_warp_combine", I32, *operands, request.operation)

    rewrite(kernel, lower)
