"""What the linear and resumable forms share: they cut a kernel at each `Sync`, and rejoin it.

Both put each stretch between two barriers in a loop over the threads that a work-item carries.
That is one thread, or with COCL_SERIAL the whole block, and then no barrier is left.
"""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from cocl.transpiler.forms.saved_values import save_values
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import Builder, rewrite
from cocl.transpiler.ir.instructions import Block, Instruction, Sync, Wait
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I32, I64, VOID, Pointer, Space
from cocl.transpiler.ir.values import Scratch, Symbol, Value, Variable, integer

# The local memory of the prelude's uniform.cl.
VOTES, SHUFFLES, OPERANDS = (
    Scratch(Pointer(Space.SHARED), name=f"cocl_{name}")
    for name in ("votes", "shuffles", "operands")
)


def isolate_syncs(kernel: Kernel) -> dict[Block, Sync]:
    """Give each `Sync` a block of its own, between two ordinary blocks, and return those sites."""
    sites: dict[Block, Sync] = {}

    def isolate(builder: Builder, sync: Instruction) -> Value | None:
        if not isinstance(sync, Sync):
            return None
        builder.continue_in(Block(sync.wait.value))
        sites[builder.block] = builder.add(sync)
        builder.continue_in(Block(f"after_{sync.wait.value}"))
        return sync

    rewrite(kernel, isolate)
    return sites


class Carrier:
    """Builds the code with which a work-item runs its threads."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.slot = Variable(I32, name="slot")
        self._column, self._row = Variable(I32, name="column"), Variable(I32, name="row")
        self.variables: dict[Value, Variable] = {}  # by the value that each stands for

    @contextmanager
    def each_thread(self, builder: Builder) -> Iterator[None]:
        """Two loops, so that a driver sees threadIdx.x rise by one, and the other indices stay.

        Intel's compiler would unroll them first, and then vectorise with gathers.
        """
        builder.continue_in(rows := Block("each_row"))
        builder.continue_in(columns := Block("each_thread"))
        yield
        builder.assign(self.slot, builder.binary("add", self.slot, 1, "nsw"))
        for counter, limit, top in ((self._column, "COLUMNS", columns), (self._row, "ROWS", rows)):
            builder.assign(counter, builder.binary("add", counter, 1, "nsw"))
            more = builder.compare("slt", counter, Symbol(I32, name=f"COCL_{limit}"))
            builder.branch(more, top, after := Block("after_threads"))
            builder.block.terminator.unroll = False
            builder.block = after
            builder.assign(counter, 0)
        builder.assign(self.slot, 0)

    def rank(self, builder: Builder) -> Value:
        """The current thread's rank in its block."""
        return builder.apply("cocl_rank", I32, self.slot)

    def give_result(self, builder: Builder, sync: Sync, result: Value) -> None:
        self.variables[sync] = Variable(sync.type, name=sync.name)
        builder.assign(self.variables[sync], result)

    def finish(self, entry: Block, common: Container[Value] = ()) -> Kernel:
        """The kernel, once all of its new control flow is built."""
        self.kernel.entry, self.kernel.slot = entry, self.slot
        self.kernel.counters |= {self.slot, self._column, self._row}
        self.kernel.substitute(self.variables)
        self.variables |= save_values(self.kernel, common)
        rewrite(self.kernel, self._carried_index)
        return self.kernel

    def _carried_index(self, builder: Builder, index: Instruction) -> Value | None:
        if isinstance(index, ins.Index) and index.variable == "threadIdx":
            axis = integer(I32, index.dimension)
            return builder.apply("cocl_thread_index", I32, self._column, self._row, axis)
        return None


@dataclass(frozen=True)
class Request:
    """A `Sync` in the terms of the prelude's warps.cl."""

    sync: Sync

    @property
    def operation(self) -> Value:
        name = self.sync.mode if self.sync.wait is Wait.REDUCE else self.sync.wait.value
        return Symbol(I32, name=f"COCL_{name.upper()}")

    @property
    def mask(self) -> Value:
        return self.sync.operands[0] if self.sync.wait.has_mask else integer(I32, -1)

    def value(self, builder: Builder) -> Value:
        """What the thread contributes, in 64 bits."""
        given = self.sync.operands[self.sync.wait.has_mask :]
        return builder.resize(given[0], I64) if given else integer(I64, 1)

    def source(self, builder: Builder, rank: Value) -> Value:
        """The lane that a shuffle reads."""
        if self.sync.wait is not Wait.SHUFFLE:
            return integer(I32, 0)
        lane = builder.binary("urem", rank, 32)
        return builder.apply(f"cocl_source_{self.sync.mode}", I32, lane, *self.sync.operands[2:])


def barrier(builder: Builder) -> Value:
    return builder.call("cocl_barrier", VOID)
