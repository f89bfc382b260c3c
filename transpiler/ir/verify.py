"""Checks the invariants that every pass must keep. Tests run it between passes."""

from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.graph import Dominators
from cocl.transpiler.ir.instructions import Block, Instruction, Phi
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import BOOL, Int, Pointer, Space, Type, generic, space_of
from cocl.transpiler.ir.values import Value


class InvalidIR(Exception):
    """A pass has a bug."""


def verify(kernel: Kernel) -> None:
    tree = kernel.dominators()
    for block in tree.order:
        _check_block_shape(block, tree.predecessors[block])
        for instruction in block:
            if not _is_well_typed(instruction):
                raise InvalidIR(f"{instruction} has ill-typed operands {instruction.operands}")
    _check_definitions_dominate_uses(tree)


def _check_block_shape(block: Block, predecessors: list[Block]) -> None:
    *body, last = block.instructions[len(block.phis) :]
    if not isinstance(last, ins.Terminator):
        raise InvalidIR(f"{block} has no terminator")
    if any(isinstance(each, Phi | ins.Terminator) for each in body):
        raise InvalidIR(f"{block} has a phi or a terminator in its middle")
    for phi in block.phis:
        if set(phi.sources) != set(predecessors) or len(phi.operands) != len(predecessors):
            raise InvalidIR(f"{phi} does not have one value for each predecessor of {block}")


def _check_definitions_dominate_uses(tree: Dominators[Block]) -> None:
    places: dict[Value, tuple[Block, int]] = {
        each: (block, position) for block in tree.order for position, each in enumerate(block)
    }

    def is_available(value: Value, block: Block, position: int) -> bool:
        if value not in places:
            return not isinstance(value, Instruction)
        home, defined_at = places[value]
        return defined_at < position if home is block else tree.dominates(home, block)

    for block in tree.order:
        for position, user in enumerate(block):
            for index, operand in enumerate(user.operands):
                source = user.sources[index] if isinstance(user, Phi) else None
                use = (source, len(source.instructions)) if source else (block, position)
                if not is_available(operand, *use):
                    raise InvalidIR(f"{operand} does not dominate its use by {user} in {block}")


def _is_well_typed(instruction: Instruction) -> bool:
    types = [operand.type for operand in instruction.operands]
    match instruction:
        case ins.Binary() | ins.Negate() | Phi():
            return _agree(instruction.type, *types)
        case ins.Compare():
            return _agree(*map(generic, types))
        case ins.Select():
            return types[0] == BOOL and _agree(instruction.type, *types[1:])
        case ins.Offset():
            return _agree(instruction.type, types[0]) and isinstance(types[1], Int)
        case ins.Access():
            return isinstance(types[0], Pointer)
        case ins.Assign():
            return _agree(instruction.variable.type, *types)
        case ins.Branch():
            return types == [BOOL]
    return True


def _agree(*types: Type) -> bool:
    """Whether the types are one type. Pointers may differ in element, and may still be generic."""
    if all(isinstance(each, Pointer) for each in types):
        spaces = set(map(space_of, types))
        return len(spaces) == 1 or Space.GENERIC in spaces
    return len(set(types)) == 1
