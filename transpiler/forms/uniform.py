"""The uniform form: the kernel as it stands, where all threads of a block reach each `Sync`.

Warps exchange data through local memory, or through sub-groups.
"""

from cocl.transpiler.forms.emulation import OPERANDS, SHUFFLES, VOTES, Request, barrier
from cocl.transpiler.ir.builder import Builder, rewrite
from cocl.transpiler.ir.instructions import Instruction, Sync, Wait
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I32, VOID
from cocl.transpiler.ir.values import Value, integer
from cocl.transpiler.passes.shared_indices import join_shared_indices


def uniform_form(kernel: Kernel) -> Kernel:
    def lower(builder: Builder, sync: Instruction) -> Value | None:
        if not isinstance(sync, Sync):
            return None
        if sync.type == VOID:
            return barrier(builder)
        request = Request(sync)
        rank = builder.apply("cocl_rank", I32, integer(I32, 0))
        value, mask = request.value(builder), request.mask
        match sync.wait:
            case Wait.COUNT:
                return builder.call("cocl_block_count", I32, VOTES, rank, value)
            case Wait.SHUFFLE:
                source = request.source(builder, rank)
                return builder.call("cocl_warp_shuffle", I32, SHUFFLES, rank, value, source)
            case Wait.BALLOT | Wait.ACTIVE:
                return builder.call("cocl_warp_ballot", I32, VOTES, rank, value, mask)
        return builder.call(
            "cocl_warp_combine", I32, OPERANDS, rank, value, mask, request.operation
        )

    kernel = kernel.clone()
    rewrite(kernel, lower)
    join_shared_indices(kernel)
    return kernel
