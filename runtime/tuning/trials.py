"""How the variants of a plan have fared, in this process and in earlier ones."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass

from cocl.runtime.cache import Cache
from cocl.runtime.tuning.facts import Fact, Facts

SAMPLES = 3
MOST_VARIANTS = 4  # of one plan: tried by a process, and remembered
_NOISE = 1.01


@dataclass
class Trial:
    """The best times for a block, in nanoseconds, of the plain kernel and of one variant."""

    facts: Facts
    plain: float
    variant: float = math.inf
    samples: int = 0

    @property
    def is_won(self) -> bool:
        return self.samples > 0 and self.variant <= _NOISE * self.plain

    @property
    def is_lost(self) -> bool:
        return self.samples >= SAMPLES and not self.is_won


class Journal:
    """The trials of one plan, the latest first."""

    def __init__(self, cache: Cache, key: tuple[str, ...]) -> None:
        self._cache, self._key = cache, ("journal", *key)
        self._trials = [
            Trial(frozenset(map(Fact._make, facts)), *times)
            for facts, *times in json.loads(cache.get(self._key) or "[]")
        ]

    def __iter__(self) -> Iterator[Trial]:
        return iter(self._trials)

    def find(self, facts: Facts) -> Trial | None:
        return next((each for each in self if each.facts <= facts), None)

    def save(self, trial: Trial) -> None:
        """It replaces any that assumed more, which turned out not to hold."""
        others = (each for each in self if not each.facts >= trial.facts)
        self._trials = [trial, *others][:MOST_VARIANTS]
        rows = [[sorted(each.facts), each.plain, each.variant, each.samples] for each in self]
        self._cache.put(self._key, json.dumps(rows).encode())
