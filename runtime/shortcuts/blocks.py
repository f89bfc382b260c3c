"""The allocations that the shim knows: it may free them, reuse them and tell them apart."""

import threading
from itertools import cycle

from cocl.runtime.memory import Allocation, Memory, Use
from cocl.runtime.shortcuts.table import BLOCKS, table


class Blocks:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._slots: dict[int, int] = {}  # by address
        self._turns = cycle(range(BLOCKS))
        self._lock = threading.Lock()
        for block in table.blocks:
            block.address = block.size = 0
        memory.on_claim = self._remove

    def add(self, address: int) -> None:
        """Show the shim the allocation at this address, in place of the oldest."""
        allocation = self._memory.find(address)
        with self._lock:
            if (
                allocation
                and allocation.use is Use.DEVICE
                and allocation.address not in self._slots
            ):
                slot = next(self._turns)
                block = table.blocks[slot]
                self._slots.pop(block.address, None)
                self._slots[allocation.address] = slot
                block.address, block.size = allocation.address, allocation.size

    def settle(self) -> None:
        """Free those that the program has freed. The shim has waited for the device."""
        while table.freed:
            slot = table.freed.bit_length() - 1
            self._memory.free(self._memory.claim(table.blocks[slot].address, Use.DEVICE))
            table.freed ^= 1 << slot

    def _remove(self, allocation: Allocation) -> None:
        with self._lock:
            if (slot := self._slots.pop(allocation.address, None)) is not None:
                table.blocks[slot].address = table.blocks[slot].size = 0
