"""The graph algorithms against their definitions, and the verifier against broken IR."""

from random import Random

import pytest

from cocl.transpiler.ir.builder import Builder
from cocl.transpiler.ir.graph import Dominators, reachable
from cocl.transpiler.ir.instructions import Block, Phi
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I32, I64
from cocl.transpiler.ir.values import TRUE, integer
from cocl.transpiler.ir.verify import InvalidIR, verify


@pytest.mark.parametrize("seed", range(3))
def test_a_dominator_is_on_every_path(seed):
    random = Random(seed)
    for _ in range(100):
        graph = {node: random.sample(range(12), random.randint(1, 2)) for node in range(12)}
        tree = Dominators(0, graph.__getitem__)
        for first in tree.order:
            around = reachable([0], graph.__getitem__, first.__eq__)
            dominated = {second for second in tree.order if tree.dominates(first, second)}
            assert dominated == set(tree.order) - around


def diamond(finish):
    """A kernel with one side that computes a value, and a join that `finish` fills."""
    entry, side, join = map(Block, ("entry", "side", "join"))
    Builder(entry).branch(TRUE, side, join)
    builder = Builder(side)
    value = builder.binary("add", integer(I32, 1), 2)
    builder.continue_in(join)
    finish(builder, value, [entry, side])
    builder.ret()
    return Kernel("k", "k", [], entry)


def test_verifier_accepts_a_phi():
    def finish(builder, value, sources):
        builder.add(Phi(I32, [integer(I32, 0), value], sources))

    assert verify(diamond(finish)) is None


@pytest.mark.parametrize(
    ("finish", "fault"),
    [
        (lambda b, value, _: b.binary("add", value, 1), "does not dominate"),
        (lambda b, value, sources: b.add(Phi(I32, [value], sources[1:])), "each predecessor"),
        (lambda b, *_: b.binary("add", integer(I32, 1), integer(I64, 1)), "ill-typed"),
        (lambda b, *_: b.ret(), "in its middle"),
    ],
)
def test_verifier_rejects(finish, fault):
    with pytest.raises(InvalidIR, match=fault):
        verify(diamond(finish))
