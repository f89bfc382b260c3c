"""Splits struct and array values into scalars: no OpenCL struct mirrors a C++ type."""

from collections.abc import Callable

from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import REMOVED, Builder, rewrite
from cocl.transpiler.ir.instructions import Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I8, Compound, Type
from cocl.transpiler.ir.values import Aggregate, Bytes, Constant, Value

Path = tuple[int, ...]


def split_compounds(kernel: Kernel) -> None:
    phis: dict[Instruction, Path] = {}  # each new phi holds whole compounds until the end

    def split(builder: Builder, instruction: Instruction) -> Value | None:
        def leaf_phi(type: Type, path: Path, _: int) -> Value:
            assert isinstance(instruction, ins.Phi)
            phi = builder.add(ins.Phi(type, instruction.operands[:], instruction.sources[:]))
            phis[phi] = path
            return phi

        if isinstance(instruction, ins.Phi) and isinstance(instruction.type, Compound):
            return _assemble(instruction.type, leaf_phi)
        return _split(builder, instruction)

    rewrite(kernel, split)
    for phi, path in phis.items():
        phi.operands = [_member(each, path) for each in phi.operands]


def _split(builder: Builder, whole: Instruction) -> Value | None:
    match whole:
        case ins.Extract(operands=[compound]):
            return _member(compound, whole.path)
        case ins.Insert(operands=[compound, member]):
            return _with_member(compound, whole.path, member)
        case ins.Load(type=Compound()):
            return _assemble(whole.type, lambda type, _, at: builder.load_part(whole, type, at))
        case ins.Select(type=Compound(), operands=[condition, a, b]):
            return _assemble(
                whole.type,
                lambda _, path, __: builder.select(condition, _member(a, path), _member(b, path)),
            )
        case ins.Store(operands=[_, Value(type=Compound()) as value]):

            def store(_: Type, path: Path, offset: int) -> Value:
                builder.store_part(whole, _member(value, path), offset)
                return REMOVED

            _assemble(value.type, store)
            return REMOVED
    return None


def _assemble(
    type: Type, leaf: Callable[[Type, Path, int], Value], path: Path = (), offset: int = 0
) -> Value:
    """A value of `type`, from what `leaf` gives for each scalar's type, path and byte offset."""
    if not isinstance(type, Compound):
        return leaf(type, path, offset)
    members = enumerate(map(type.member, range(len(type))))
    return Aggregate(type, [_assemble(t, leaf, (*path, i), offset + at) for i, (t, at) in members])


def _member(value: Value, path: Path) -> Value:
    for index in path:
        type = value.type
        assert isinstance(type, Compound)
        if isinstance(value, Aggregate):
            value = value.members[index]
        elif isinstance(value, Bytes):
            value = Constant(I8, value.data[index])
        else:
            assert isinstance(value, Constant), value
            value = Constant(type.member(index)[0])
    return value


def _with_member(compound: Value, path: Path, member: Value) -> Value:
    if not path:
        return member
    assert isinstance(compound.type, Compound)
    members = [_member(compound, (index,)) for index in range(len(compound.type))]
    members[path[0]] = _with_member(members[path[0]], path[1:], member)
    return Aggregate(compound.type, members)
