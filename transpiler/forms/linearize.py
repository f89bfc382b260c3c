"""Turns control flow around `Sync`s into predicates, so that every thread passes every `Sync`.

The schedule is cut at its sites into stretches, which all threads pass in order. A variable holds
the number of the edge that a thread has taken out of its last stretch; the thread idles until it
comes to the stretch or site that the edge leads to. A loop goes round while any thread wants it to.
"""

from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import groupby

from cocl.transpiler.analysis.divergence import Divergence
from cocl.transpiler.analysis.flow import Loop
from cocl.transpiler.analysis.schedule import Repeat, Sites, Step
from cocl.transpiler.ir.builder import Builder, split_edge
from cocl.transpiler.ir.instructions import Block, Return, Sync, Wait
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I32
from cocl.transpiler.ir.values import Value, Variable

_START, _ENDED = 0, -1


@dataclass(eq=False)
class _Stretch:
    entrances: dict[int, Block] = field(default_factory=dict)
    end: Block = field(default_factory=lambda: Block("rejoin"))


def linearize(
    kernel: Kernel, steps: list[Step], sites: Sites, divergence: Divergence
) -> dict[Sync, Value]:
    """Rewrite `kernel`, and return for each `Sync` whether a thread that passes it takes part.

    Definitions no longer dominate their uses afterwards.
    """
    return _Linearizer(sites, divergence).run(kernel, steps)


class _Linearizer:
    def __init__(self, sites: Sites, divergence: Divergence) -> None:
        self.sites = sites
        self.divergence = divergence
        self.edge = Variable(I32, name="edge")
        self.edges = 0
        self.stretch: dict[Block, _Stretch] = {}
        self.back_edges: dict[Loop, list[int]] = {}
        self.site_edges: dict[Block, int] = {}
        self.taking_part: dict[Sync, Value] = {}

    def run(self, kernel: Kernel, steps: list[Step]) -> dict[Sync, Value]:
        self._cut(steps)
        self.stretch[kernel.entry].entrances[_START] = kernel.entry
        for block in self.stretch:
            self._reroute(block)
        kernel.entry = Block("entry")
        builder = Builder(kernel.entry)
        self._emit(builder, steps)
        builder.ret()
        return self.taking_part

    def _is_ordinary(self, step: Step) -> bool:
        return isinstance(step, Block) and step not in self.sites

    def _cut(self, steps: list[Step]) -> None:
        for _, run in groupby(steps, self._is_ordinary):
            stretch = _Stretch()
            for step in run:
                if isinstance(step, Repeat):
                    self.back_edges[step.loop] = []
                    self._cut(step.steps)
                elif step not in self.sites:
                    self.stretch[step] = stretch

    def _reroute(self, block: Block) -> None:
        """Send the edges that leave the block's stretch to the end of that stretch."""
        own = self.stretch[block]
        if isinstance(block.terminator, Return):
            block.instructions.pop()
            self._leave(block, _ENDED, own)
            return
        for target in block.successors:
            loops = [e for e in self.back_edges if e.header is target and block in e.blocks]
            if self.stretch.get(target) is own and not loops:
                continue
            self.edges += 1
            if target in self.sites:
                self.site_edges[target] = self.edges
                (arrival,) = target.successors
                departure, landing = target, arrival
            else:
                arrival = target
                departure = landing = split_edge(block, target)
            self.stretch[arrival].entrances[self.edges] = landing
            for loop in loops:
                self.back_edges[loop].append(self.edges)
            block.retarget(departure, leaving := Block("leave"))
            self._leave(leaving, self.edges, own)

    def _leave(self, block: Block, edge: int, stretch: _Stretch) -> None:
        builder = Builder(block)
        builder.assign(self.edge, edge)
        builder.jump(stretch.end)

    def _emit(self, builder: Builder, steps: list[Step]) -> None:
        emitted = None
        for step in steps:
            if isinstance(step, Repeat):
                self._emit_loop(builder, step)
            elif sync := self.sites.get(step):
                self.taking_part[sync] = builder.compare("eq", self.edge, self.site_edges[step])
                builder.add(sync)
            elif self.stretch[step] is not emitted:
                emitted = self.stretch[step]
                builder.switch(self.edge, emitted.entrances, emitted.end)
                builder.block = emitted.end

    def _emit_loop(self, builder: Builder, repeat: Repeat) -> None:
        builder.continue_in(top := Block(repeat.loop.header.name))
        self._emit(builder, repeat.steps)
        tests = [builder.compare("eq", self.edge, edge) for edge in self.back_edges[repeat.loop]]
        again = reduce(partial(builder.binary, "or"), tests)
        if repeat.loop.header in self.divergence.blocks:
            votes = builder.add(Sync(I32, [builder.resize(again, I32)], Wait.COUNT))
            again = builder.compare("ne", votes, 0)
        builder.branch(again, top, after := Block("after_loop"))
        builder.block = after
