"""The reference: runs a block's threads as Python generators, by CUDA's documented rules.

A thread yields a `Meeting` and is sent the values of all who met, by lane (by thread at a barrier).
"""

from dataclasses import dataclass

WARP = 32


@dataclass(frozen=True)
class Meeting:
    operation: str
    mask: int | None  # None for the whole block
    value: int = 0


class Leave(Exception):
    """break, continue or return."""

    def __init__(self, how):
        self.how = how


def run_block(threads):
    waiting = {}

    def resume(rank, values):
        try:
            waiting[rank] = threads[rank].send(values)
        except (StopIteration, Leave):
            waiting.pop(rank, None)

    for rank in range(len(threads)):
        resume(rank, None)
    while waiting:
        group = next(filter(None, (_complete_group(waiting, rank) for rank in waiting)))
        values = {key: waiting[rank].value for key, rank in group.items()}
        for rank in group.values():
            resume(rank, values)


def _complete_group(waiting, rank):
    """The live threads that `rank` waits for, if all of them wait for the same."""
    own = waiting[rank]
    if own.mask is None:
        group = {each: each for each in waiting}
    else:
        first = rank - rank % WARP
        lanes = (lane for lane in range(WARP) if own.mask >> lane & 1)
        group = {lane: first + lane for lane in lanes if first + lane in waiting}
    others = (waiting[each] for each in group.values())
    return (
        group if all((m.operation, m.mask) == (own.operation, own.mask) for m in others) else None
    )
