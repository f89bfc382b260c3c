"""Takes values out of SSA form, so that control flow can change freely, and brings them back."""

from collections import defaultdict
from functools import partial

from cocl.transpiler.ir.builder import inserting
from cocl.transpiler.ir.graph import Dominators, reachable
from cocl.transpiler.ir.instructions import Assign, Block, Instruction, Phi
from cocl.transpiler.ir.kernel import Routine
from cocl.transpiler.ir.types import generic
from cocl.transpiler.ir.values import Constant, Value, Variable


def demote_live_values(routine: Routine, blocks: list[Block]) -> dict[Block, list[Variable]]:
    """Put each value that is live on entry to one of `blocks` in a variable, and list them."""
    tree = routine.dominators()
    uses: dict[Value, set[Block]] = defaultdict(set)
    for block in tree.order:
        for user in block:
            for index, value in enumerate(user.operands):
                uses[value].add(user.sources[index] if isinstance(user, Phi) else block)
    live: dict[Block, list[Variable]] = {block: [] for block in blocks}
    variables: dict[Value, Value] = {}
    definitions: list[tuple[Block, Instruction, Variable]] = []
    for home in tree.order:
        for value in home:
            needing = reachable(uses[value], tree.predecessors.__getitem__, {home}.__contains__)
            if places := needing & live.keys():
                variable = variables[value] = Variable(generic(value.type), name=value.name)
                definitions.append((home, value, variable))
                for block in places:
                    live[block].append(variable)
    routine.substitute(variables)
    for home, value, variable in definitions:
        with inserting(home, max(home.instructions.index(value) + 1, len(home.phis))) as builder:
            builder.assign(variable, value)
    return live


def promote_variables(routine: Routine, variables: set[Variable]) -> None:
    """Replace `variables` by the values assigned to them, and by phis."""
    tree = routine.dominators()
    phis = _place_phis(tree, variables)
    held: dict[Block, dict[Value, Value]] = {}  # at the end of each block
    zeros: dict[Value, Value] = {each: Constant(each.type) for each in variables}
    for block in tree.order:
        current = held[block] = held.get(tree.parent[block], zeros) | phis[block]
        kept: list[Instruction] = [*phis[block].values(), *block.phis]
        for each in block.instructions[len(block.phis) :]:
            each.operands = [current.get(operand, operand) for operand in each.operands]
            if isinstance(each, Assign) and each.variable in variables:
                current[each.variable] = each.operands[0]
            else:
                kept.append(each)
        block.instructions = kept
    for phi in routine.find(Phi):
        incoming = zip(phi.sources, phi.operands, strict=True)
        phi.operands = [held[source].get(operand, operand) for source, operand in incoming]


def _place_phis(tree: Dominators[Block], variables: set[Variable]) -> dict[Block, dict[Value, Phi]]:
    """One wherever two assignments meet and may be read. It reads the variable itself, for now."""
    assigning: dict[Value, set[Block]] = {}
    needing: dict[Value, list[Block]] = defaultdict(list)  # may read what earlier blocks assigned
    for block in tree.order:
        passed = [phi.value_from(block) for target in block.successors for phi in target.phis]
        for each in block.instructions[len(block.phis) :]:
            for value in [*each.operands, *(passed if each is block.terminator else ())]:
                if value in variables and block not in assigning.get(value, ()):
                    needing[value].append(block)
            if isinstance(each, Assign) and each.variable in variables:
                assigning.setdefault(each.variable, set()).add(block)
    frontiers = tree.frontiers()
    phis: dict[Block, dict[Value, Phi]] = defaultdict(dict)
    for variable, blocks in assigning.items():
        live = reachable(needing[variable], partial(_sources_outside, tree, blocks))
        first = (join for block in blocks for join in frontiers[block])
        for join in reachable(first, frontiers.__getitem__) & live:
            sources = [*tree.predecessors[join]]
            phi = Phi(variable.type, [variable] * len(sources), sources, name=variable.name)
            phis[join][variable] = phi
    return phis


def _sources_outside(tree: Dominators[Block], blocks: set[Block], block: Block) -> list[Block]:
    return [each for each in tree.predecessors[block] if each not in blocks]
