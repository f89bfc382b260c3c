"""Creating instructions, and the loop with which most passes replace them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from math import gcd
from typing import TypeVar

from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.instructions import Block, Instruction, Locator, Phi
from cocl.transpiler.ir.kernel import Routine
from cocl.transpiler.ir.types import BOOL, I32, I64, VOID, Pointer, Space, Type, width
from cocl.transpiler.ir.values import FALSE, Constant, Value, Variable, integer

T = TypeVar("T", bound=Instruction)


def _like(model: Value, value: Value | int) -> Value:
    return integer(model.type, value) if isinstance(value, int) else value


class Builder:
    """Appends instructions to a block. A Python `int` operand takes its partner's type."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.locate: Locator = ins.nowhere

    def add(self, instruction: T) -> T:
        if instruction.locate is ins.nowhere:
            instruction.locate = self.locate
        self.block.instructions.append(instruction)
        return instruction

    def binary(self, op: str, left: Value, right: Value | int, *flags: str) -> Value:
        return self.add(ins.Binary(left.type, [left, _like(left, right)], op, frozenset(flags)))

    def compare(self, predicate: str, left: Value, right: Value | int) -> Value:
        return self.add(ins.Compare(BOOL, [left, _like(left, right)], predicate))

    def select(self, condition: Value, if_true: Value | int, if_false: Value) -> Value:
        return self.add(ins.Select(if_false.type, [condition, _like(if_false, if_true), if_false]))

    def cast(self, op: str, value: Value, type: Type) -> Value:
        return self.add(ins.Cast(type, [value], op))

    def resize(self, value: Value, type: Type, signed: bool = False) -> Value:
        """Truncate or extend an integer."""
        if value.type == type:
            return value
        if isinstance(value, Constant):
            return integer(type, value.signed if signed else value.bits)
        extension = "sext" if signed else "zext"
        return self.cast("trunc" if width(type) < width(value.type) else extension, value, type)

    def call(self, callee: str, type: Type, *arguments: Value) -> Value:
        """Call a function that has an effect."""
        return self.add(ins.Call(type, list(arguments), callee))

    def apply(
        self, callee: str, type: Type, *arguments: Value, signed: bool | None = None
    ) -> Value:
        """Call a pure function."""
        return self.add(ins.Call(type, list(arguments), callee, pure=True, signed=signed))

    def offset(self, pointer: Value, index: Value | int, stride: int = 1) -> Value:
        if isinstance(index, int):
            if index == 0:
                return pointer
            index = integer(I64, index)
        return self.add(ins.Offset(pointer.type, [pointer, index], stride))

    def address_of(self, pointer: Value) -> Value:
        """A pointer's number, from which no pointer will be made again."""
        return self.cast("ptrtoaddr", pointer, I64)

    def global_pointer(self, address: Value) -> Value:
        return self.apply("cocl_pointer", Pointer(Space.GLOBAL), address)

    def index(self, variable: str, axis: int) -> Value:
        return self.add(ins.Index(I32, [], variable, axis, name=f"{variable}_{'xyz'[axis]}"))

    def load(self, type: Type, pointer: Value, alignment: int, volatile: bool = False) -> Value:
        return self.add(ins.Load(type, [pointer], alignment, volatile))

    def store(self, pointer: Value, value: Value, alignment: int, volatile: bool = False) -> None:
        self.add(ins.Store(VOID, [pointer, value], alignment, volatile))

    def load_part(self, whole: ins.Access, type: Type, offset: int) -> Value:
        """Load from `offset` bytes into what `whole` accesses."""
        pointer = self.offset(whole.pointer, offset)
        return self.load(type, pointer, gcd(whole.alignment, offset), whole.volatile)

    def store_part(self, whole: ins.Access, value: Value, offset: int) -> None:
        pointer = self.offset(whole.pointer, offset)
        self.store(pointer, value, gcd(whole.alignment, offset), whole.volatile)

    def assign(self, variable: Variable, value: Value | int) -> None:
        self.add(ins.Assign(VOID, [_like(variable, value)], variable))

    def jump(self, target: Block) -> None:
        self.add(ins.Jump(VOID, [], [target]))

    def branch(self, condition: Value, if_true: Block, if_false: Block) -> None:
        self.add(ins.Branch(VOID, [condition], [if_true, if_false]))

    def switch(self, selector: Value, cases: dict[int, Block], default: Block) -> None:
        self.add(ins.Switch(VOID, [selector], [*cases.values(), default], list(cases)))

    def ret(self) -> None:
        self.add(ins.Return(VOID, [], []))

    def continue_in(self, block: Block) -> None:
        """End the current block with a jump to `block`, and build on there."""
        self.jump(block)
        self.block = block

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        """What is built inside runs only if `condition` holds."""
        then, after = Block("then"), Block("after")
        self.branch(condition, then, after)
        self.block = then
        yield
        self.continue_in(after)

    def choose(self, selector: Value, cases: dict[int, Callable[[], Value]]) -> Value:
        """Build each case in a block of its own, and merge the results. The last is the default."""
        blocks = {key: Block("case") for key in cases}
        *keys, default = cases
        self.switch(selector, {key: blocks[key] for key in keys}, blocks[default])
        after = Block("after")
        results, sources = [], []
        for key, build in cases.items():
            self.block = blocks[key]
            results.append(build())
            sources.append(self.block)
            self.continue_in(after)
        type = results[0].type
        return results[0] if type == VOID else self.add(Phi(type, results, sources))

    def repeat(self, first: Value, step: Callable[[Value], tuple[Value, Value]]) -> Value:
        """Build a do-while loop over one value. `step` gives the next, and whether to go on."""
        before, after = self.block, Block("after")
        self.continue_in(header := Block("repeat"))
        current = self.add(Phi(first.type, [first], [before], name="step"))
        following, again = step(current)
        current.operands.append(following)
        current.sources.append(self.block)
        self.branch(again, header, after)
        self.block = after
        return following


@contextmanager
def inserting(block: Block, position: int) -> Iterator[Builder]:
    """A builder of straight-line code that goes before `block.instructions[position]`."""
    builder = Builder(Block(block.name))
    yield builder
    block.instructions[position:position] = builder.block.instructions


REMOVED: Value = Constant(VOID)  # what a rule returns for an instruction that has no result
Rule = Callable[[Builder, Instruction], Value | None]


def rewrite(kernel: Routine, rule: Rule) -> None:
    """Offer each instruction to `rule`, after the instructions that define its operands.

    The rule builds what replaces the instruction and returns the new result, or returns None to
    keep it. It may build control flow. It sees operands already replaced, except those of a phi.
    """
    replacements: dict[Value, Value] = {}
    for block in kernel.blocks():
        builder = Builder(block)
        instructions, block.instructions = block.instructions, []
        for instruction in instructions:
            if replacements:
                instruction.operands = [replacements.get(v, v) for v in instruction.operands]
            builder.locate = instruction.locate
            result = rule(builder, instruction)
            if result is None:
                builder.block.instructions.append(instruction)
            else:
                replacements[instruction] = result
                _inherit_name(result, instruction)
        if builder.block is not block:
            for successor in builder.block.successors:
                successor.rename_source(block, builder.block)
    if replacements:
        kernel.substitute(replacements)


def _inherit_name(new: Value, old: Instruction) -> None:
    if isinstance(new, Instruction) and (not new.name or (old.declared and not new.declared)):
        new.name, new.declared = old.name, old.declared


def split_edge(source: Block, target: Block) -> Block:
    """Put an empty block on an edge."""
    middle = Block(target.name)
    Builder(middle).jump(target)
    source.retarget(target, middle)
    target.rename_source(source, middle)
    return middle


def rule_out(kernel: Routine, conditions: Iterable[Value]) -> None:
    """Make `conditions` false, and drop the code that they guard."""
    kernel.substitute(dict.fromkeys(conditions, FALSE))
    for block in kernel.blocks():
        if isinstance(branch := block.terminator, ins.Branch) and branch.operands[0] is FALSE:
            block.instructions.pop()
            Builder(block).jump(branch.targets[1])
    forget_unreachable(kernel)


def forget_unreachable(kernel: Routine) -> None:
    """Take from the phis what came along edges that are gone."""
    blocks = kernel.blocks()
    edges = {(source, target) for source in blocks for target in source.successors}
    for block in blocks:
        for phi in block.phis:
            phi.operands = [phi.value_from(s) for s in phi.sources if (s, block) in edges]
            phi.sources = [source for source in phi.sources if (source, block) in edges]
