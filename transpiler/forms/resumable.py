"""The resumable form, which is right for any kernel: each thread is a coroutine.

A thread runs to its next `Sync`, records what it waits for, and goes to the kernel's only barriers.
Between them a scheduler releases the threads whose wait is over. That repeats until all have ended.
"""

from cocl.transpiler.analysis.flow import Flow
from cocl.transpiler.analysis.schedule import blocks_of, schedule
from cocl.transpiler.forms.emulation import isolate_syncs, keep_in_variables, request_for
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import Builder
from cocl.transpiler.ir.instructions import Block
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import BOOL, I32, VOID, Pointer, Space
from cocl.transpiler.ir.values import Scratch, Variable, integer


def resumable_form(kernel: Kernel) -> Kernel:
    kernel = kernel.clone()
    sites = isolate_syncs(kernel)
    order = list(blocks_of(schedule(Flow(kernel), sites)))
    threads = Scratch(Pointer(Space.SHARED), name="cocl_threads")
    resume_at = Variable(I32, name="resume_at")
    scheduler = Block("schedule")

    resumptions: dict[int, Block] = {}
    for block in order:
        builder = Builder(block)
        if sync := sites.get(block):
            position = len(resumptions) + 1  # the scheduler compares these to see which lane lags
            (after,) = block.successors
            resumptions[position] = after
            block.instructions = []
            request = request_for(builder, sync)
            fields = request.operation, request.mask, request.value, request.source
            builder.call("cocl_wait", VOID, threads, integer(I32, position), *fields)
            builder.assign(resume_at, position)
            builder.jump(scheduler)
            if sync.type != VOID:
                result = ins.Call(sync.type, [threads], "cocl_result", name=sync.name)
                after.instructions[0].operands = [result]
                after.instructions.insert(0, result)
        elif isinstance(block.terminator, ins.Return):
            block.instructions.pop()
            builder.call("cocl_exit", VOID, threads)
            builder.jump(scheduler)

    start, dispatch, resume, end = map(Block, ("entry", "dispatch", "resume", "end"))
    builder = Builder(start)
    builder.call("cocl_start", VOID, threads)
    builder.continue_in(dispatch)
    builder.branch(builder.call("cocl_may_run", BOOL, threads), resume, scheduler)
    Builder(resume).switch(resume_at, resumptions, kernel.entry)
    builder = Builder(scheduler)
    builder.branch(builder.call("cocl_schedule", BOOL, threads), dispatch, end)
    Builder(end).ret()
    kernel.entry = start
    keep_in_variables(kernel)
    return kernel
