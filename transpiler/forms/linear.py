"""The linear form: the uniform form, with the control flow around `Sync`s turned into predicates.

The schedule is cut at its sites into stretches, which all threads pass in order. A variable holds
the number of the block that a thread has left its last stretch for; the thread idles until it comes
to that block's stretch, or to that site. A loop goes round while any thread wants it to.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby

from cocl.transpiler.analysis.lockstep import Lockstep
from cocl.transpiler.analysis.schedule import Repeat, Step
from cocl.transpiler.forms.common_values import Span, common_values, share_variables
from cocl.transpiler.forms.emulation import OPERANDS, SHUFFLES, VOTES, Carrier, Request, barrier
from cocl.transpiler.forms.interchange import interchanged
from cocl.transpiler.ir.builder import Builder, inserting, split_edge
from cocl.transpiler.ir.instructions import Block, Branch, Return, Sync, Wait
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import BOOL, I32, VOID
from cocl.transpiler.ir.values import TRUE, Value, Variable

_ENDED = -1


def linear_form(kernel: Kernel, lockstep: Lockstep) -> Kernel:
    """Rewrites `kernel` itself, which must be the one that `lockstep` is about."""
    return _Linearizer(kernel, lockstep).build()


@dataclass(eq=False)
class _Stretch:
    entrances: dict[int, Block] = field(default_factory=dict)  # by the number of the goal
    exits: dict[Block, int] = field(default_factory=dict)  # blocks that have yet to be ended
    is_in_step: bool = True  # all threads come through one entrance, or none comes


class _Linearizer(Carrier):
    def __init__(self, kernel: Kernel, lockstep: Lockstep) -> None:
        super().__init__(kernel)
        self.lockstep = lockstep
        self.sites, self.divergence = lockstep.sites, lockstep.divergence
        self.goal = Variable(I32, name="goal")
        self.common_goal = Variable(I32, name="common_goal")
        kernel.counters |= {self.common_goal}
        self.common = common_values(kernel, self.divergence)
        self.numbers = {kernel.entry: 0}  # of the goals
        self.uneven: set[int] = set()  # the goals in stretches that are not in step
        self.inputs: dict[Value, Variable] = {}  # for the phis of the goals
        self.stretch: dict[Block, _Stretch] = {}
        self.headers: set[Block] = set()  # of the loops that are in the schedule
        self.loops_in_step: list[Span] = []
        self.builder = Builder(Block("entry"))

    def build(self) -> Kernel:
        steps = interchanged(self.lockstep)
        self._cut(steps)
        self.stretch[self.kernel.entry].entrances[0] = self.kernel.entry
        for block in self.stretch:
            self._reroute(block)
        for goal in self.numbers:
            self._replace_copies(goal)
        for stretch in set(self.stretch.values()):
            self.uneven.update(() if stretch.is_in_step else stretch.entrances)
        entry = self.builder.block
        self._emit(steps)
        self.builder.ret()
        self.finish(entry, self.common)
        self.common |= {each for value, each in self.variables.items() if value in self.common}
        share_variables(self.kernel, self.common, self.loops_in_step)
        return self.kernel

    def _cut(self, steps: list[Step]) -> None:
        for _, run in groupby(steps, lambda step: isinstance(step, Repeat) or step in self.sites):
            stretch = _Stretch()
            for step in run:
                if isinstance(step, Repeat):
                    self.headers.add(step.loop.header)
                    self._cut(step.steps)
                elif step not in self.sites:
                    self.stretch[step] = stretch

    def _reroute(self, block: Block) -> None:
        """Send the edges that leave the block's stretch to the end of that stretch."""
        own = self.stretch[block]
        if isinstance(block.terminator, Return):
            block.instructions.pop()
            own.exits[block] = _ENDED
            return
        for target in block.successors:
            if self.stretch.get(target) is own and target not in self.headers:
                continue
            landing = target.successors[0] if target in self.sites else target
            if target not in self.numbers:
                self.numbers[target] = len(self.numbers)
                self.stretch[landing].entrances[self.numbers[target]] = self._entrance(landing)
            if block in self.divergence.blocks or block in self.divergence.regions:
                self.stretch[landing].is_in_step = False
            edge = split_edge(block, target)
            self._pass_values(block, edge, target)
            edge.instructions.pop()
            own.exits[edge] = self.numbers[target]

    def _entrance(self, target: Block) -> Block:
        """Leads into `target` from other stretches, which leave its phis' values in variables."""
        Builder(entrance := Block(target.name)).jump(target)
        for phi in target.phis:
            self.inputs[phi] = Variable(phi.type, name=phi.name)
            phi.operands, phi.sources = [*phi.operands, self.inputs[phi]], [*phi.sources, entrance]
            if phi in self.common:
                self.common.add(self.inputs[phi])
        return entrance

    def _pass_values(self, source: Block, edge: Block, target: Block) -> None:
        """Where it can, this goes before the branch: drivers do not vectorise stores in its arms.

        Only a thread that comes from within `target`'s loop may still need the old values.
        """
        branch = source.terminator
        place = source if isinstance(branch, Branch) and len(source.successors) == 2 else edge
        with inserting(place, -1) as builder:
            values: dict[Variable, Value] = {}
            for phi in target.phis:
                old, new = self.inputs[phi], phi.operands.pop(phi.sources.index(edge))
                phi.sources.remove(edge)
                if place is source and self.lockstep.flow.is_retreating(source, target):
                    arms = (new, old) if branch.targets[0] is edge else (old, new)
                    values[old] = builder.select(branch.operands[0], *arms)
                else:
                    values[old] = builder.cast("bitcast", new, new.type)
            if values and place is source:
                branch.operands = [builder.cast("bitcast", branch.operands[0], BOOL)]
            for variable, value in values.items():  # after all reads of them
                builder.assign(variable, value)

    def _replace_copies(self, block: Block) -> None:
        """A phi that is left with only its variable need not be saved in a second one."""
        for phi in block.phis:
            if len(phi.sources) == 1:
                block.instructions.remove(phi)
                self.variables[phi] = self.inputs[phi]

    def _emit(self, steps: list[Step]) -> None:
        emitted = None
        for step in steps:
            if isinstance(step, Repeat):
                self._emit_loop(step)
            elif step in self.sites:
                self._emit_site(step, self.sites[step])
            elif self.stretch[step] is not emitted:
                emitted = self.stretch[step]
                self._emit_stretch(emitted)

    def _emit_stretch(self, stretch: _Stretch) -> None:
        """As long as threads stay in step, only the first one's goal is kept up."""
        builder, rejoin = self.builder, Block("rejoin")
        stays_in_step = stretch.is_in_step and self.uneven.isdisjoint(stretch.exits.values())
        for block, number in stretch.exits.items():
            Builder(block).assign(self.common_goal if stays_in_step else self.goal, number)
            Builder(block).jump(rejoin)
        first = builder.cast("bitcast", self.goal, I32)
        with self._if_in_step_at(stretch.entrances):
            with self.each_thread(builder):
                if stretch.is_in_step:
                    *cases, (_, last) = stretch.entrances.items()
                    builder.switch(first, dict(cases), last)
                else:
                    builder.switch(self.goal, stretch.entrances, rejoin)
                builder.block = rejoin
            if stays_in_step:
                builder.assign(self.goal, self.common_goal)

    @contextmanager
    def _if_in_step_at(self, goals: Collection[int]) -> Iterator[None]:
        """If threads come to these goals in step, what is built inside runs only when they do."""
        builder, start, end = self.builder, Block("in_step"), Block("after_step")
        if self.uneven.isdisjoint(goals):
            builder.switch(self.goal, dict.fromkeys(goals, start), end)
            builder.block = start
            self.loops_in_step.append((start, end))
        yield
        builder.continue_in(end)

    def _emit_loop(self, repeat: Repeat) -> None:
        builder, header = self.builder, repeat.loop.header
        builder.continue_in(top := Block(header.name))
        self._emit(repeat.steps)
        if header in self.divergence.blocks:
            with self.each_thread(builder):
                builder.call("cocl_vote", VOID, VOTES, self.rank(builder), self._is_at(header))
            barrier(builder)
            again = builder.compare("ne", builder.call("cocl_tally", I32, VOTES), 0)
        else:
            again = self._is_at(header)
        builder.branch(again, top, after := Block("after_loop"))
        builder.block = after

    def _is_at(self, goal: Block) -> Value:
        return self.builder.compare("eq", self.goal, self.numbers[goal])

    def _emit_site(self, site: Block, sync: Sync) -> None:
        builder, request, number = self.builder, Request(sync), self.numbers[site]

        def takes_part() -> Value:
            return self._is_at(site) if number in self.uneven else TRUE

        if sync.type != VOID:
            with self._if_in_step_at([number]), self.each_thread(builder):
                self._post(request, takes_part())
            if sync.wait is Wait.SHUFFLE:
                builder.call("cocl_deliver", VOID, SHUFFLES)
            else:
                barrier(builder)
            count = builder.call("cocl_tally", I32, VOTES) if sync.wait.spans_block else None
            present = self._if_in_step_at([number])
            with present, self.each_thread(builder), builder.when(takes_part()):
                self.give_result(builder, sync, count or self._collect(request))
        barrier(builder)

    def _post(self, request: Request, takes_part: Value) -> None:
        """A thread shows the others what it contributes."""
        builder = self.builder
        rank, value = self.rank(builder), request.value(builder)
        match request.sync.wait:
            case Wait.SHUFFLE:
                source = request.source(builder, rank)
                builder.call("cocl_offer", VOID, SHUFFLES, rank, value, source)
            case Wait.MATCH | Wait.REDUCE:
                builder.call("cocl_post", VOID, OPERANDS, rank, value)
                builder.call("cocl_vote", VOID, VOTES, rank, takes_part)
            case _:
                aye = builder.binary("and", takes_part, builder.compare("ne", value, 0))
                builder.call("cocl_vote", VOID, VOTES, rank, aye)

    def _collect(self, request: Request) -> Value:
        builder = self.builder
        rank = self.rank(builder)
        if request.sync.wait is Wait.SHUFFLE:
            return builder.call("cocl_shuffled", I32, SHUFFLES, rank)
        lanes = builder.call("cocl_ayes", I32, VOTES, rank, request.mask)
        if request.sync.wait in (Wait.MATCH, Wait.REDUCE):
            return builder.call("cocl_combined", I32, OPERANDS, rank, lanes, request.operation)
        return lanes
