"""Barriers and the operations of a warp."""

from cocl.transpiler.ir.instructions import Sync, Wait
from cocl.transpiler.ir.types import I32, VOID, Type
from cocl.transpiler.ptx.instructions.named_barriers import arrive
from cocl.transpiler.ptx.operation import Operation, formula
from cocl.transpiler.ptx.special_registers import thread_rank
from cocl.transpiler.ptx.terms import Term
from cocl.transpiler.ptx.types import PRED, U32, WORDS


def sync(op: Operation, wait: Wait, *terms: Term, mode: str = "", type: Type = I32) -> Term:
    return Term(op.builder, op.builder.add(Sync(type, [t.value for t in terms], wait, mode)))


def _mask(op: Operation) -> Term:
    """The last operand. The forms without `.sync` act on the lanes that are together."""
    return op.source(U32) if op.option("sync") else sync(op, Wait.ACTIVE)


def _barrier(op: Operation) -> None:
    op.option("cta")
    op.option("aligned")
    kind = op.choice("warp", "sync", "arrive", "red")
    if kind == "warp":
        sync(op, Wait.WARP, _mask(op), type=VOID)
    elif kind == "red":
        formula(_reduce_block)(op)
    elif kind == "arrive" or len(op.operands) > 1:
        arrive(op, op.source(U32), op.source(U32), waits=kind == "sync")
    else:
        op.source(U32)  # barriers that wait for all threads need not be told apart
        sync(op, Wait.BARRIER, type=VOID)


def _reduce_block(op: Operation) -> Term:
    mode = op.choice("popc", "and", "or")
    op.type("u32" if mode == "popc" else "pred")
    if len(op.operands) > 2:
        raise op.error("is not supported with a number of threads")
    _, holds = op.sources(U32, PRED)
    count = sync(op, Wait.COUNT, (~holds if mode == "and" else holds).to(32))
    return count if mode == "popc" else count.compare("eq" if mode == "and" else "ne", 0)


def _shuffle(op: Operation) -> None:
    target, in_range = op.pair()
    mode = op.choice("up", "down", "bfly", "idx")
    value, wanted, limits = op.sources(*[op.type("b32")] * 3)
    op.write(target, sync(op, Wait.SHUFFLE, _mask(op), value, wanted, limits, mode=mode))
    lane, wanted = thread_rank(op.builder).with_sign(True) & 31, wanted & 31
    segment = limits >> 8 & 31
    first = lane & segment
    bound = first | limits & 31 & ~segment
    if mode == "up":
        op.write(in_range, lane - wanted >= bound)
    else:
        sources = {"down": lane + wanted, "bfly": lane ^ wanted, "idx": first | wanted & ~segment}
        op.write(in_range, sources[mode] <= bound)


def _vote(op: Operation) -> Term:
    mode = op.choice("all", "any", "uni", "ballot")
    op.type("b32" if mode == "ballot" else "pred")
    holds, mask = op.source(PRED), _mask(op)

    def ballot(predicate: Term) -> Term:
        return sync(op, Wait.BALLOT, mask, predicate.to(32))

    if mode == "ballot":
        return ballot(holds)
    if mode == "any":
        return ballot(holds).compare("ne", 0)
    by_all = ballot(~holds).compare("eq", 0)
    return by_all if mode == "all" else by_all | ballot(holds).compare("eq", 0)


def _match(op: Operation) -> None:
    target, agreed = op.pair()
    value, mask = op.source(op.type("b32", "b64")), _mask(op)
    peers = sync(op, Wait.MATCH, mask, value.to(64))
    if op.choice("any", "all") == "all":
        differ = peers.compare("ne", sync(op, Wait.BALLOT, mask, op.number(1)))
        op.write(agreed, ~differ)
        peers = differ.pick(0, peers)
    op.write(target, peers)


def _reduce_warp(op: Operation) -> Term:
    mode, type = op.choice("add", "min", "max", "and", "or", "xor"), op.type(*WORDS, "b32")
    value = op.source(type)
    prefix = "u" if mode in ("min", "max") and not type.signed else ""
    return sync(op, Wait.REDUCE, _mask(op), value, mode=prefix + mode)


def _active_mask(op: Operation) -> Term:
    op.type("b32")
    return sync(op, Wait.ACTIVE)


def _elect(op: Operation) -> None:
    (leader, is_leader), mask = op.pair(), _mask(op)
    lane = sync(op, Wait.BALLOT, mask, op.number(1)).intrinsic("cttz")
    op.write(leader, lane)
    op.write(is_leader, lane.compare("eq", thread_rank(op.builder) & 31))


def _sleep(op: Operation) -> None:
    op.builder.call("cocl_sleep", VOID, op.source(op.type("u32")).value)


MEANINGS = {
    "bar": _barrier,
    "barrier": _barrier,
    "shfl": _shuffle,
    "vote": formula(_vote),
    "match": _match,
    "redux": formula(_reduce_warp),
    "activemask": formula(_active_mask),
    "elect": _elect,
    "nanosleep": _sleep,
}
