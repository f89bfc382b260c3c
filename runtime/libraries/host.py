"""What the host itself does in a stream's order: copies, and actions that a graph repeats."""

import ctypes
from collections.abc import Callable

from cocl.runtime import transfers
from cocl.runtime.graphs import NodeType
from cocl.runtime.libraries.scratch import Block, keep
from cocl.runtime.streams import Stream


def now_or_replayed(stream: Stream, action: Callable[[Stream], None]) -> None:
    """Run `action` now, or under capture at each launch of the graph, where it may wait."""
    if stream.capture:
        stream.capture.add(stream, NodeType.KERNEL, lambda on: now_or_replayed(on, action))
    else:
        action(stream)


def copy(stream: Stream, target: int, source: int, size: int) -> None:
    """cudaMemcpyAsync."""
    memory = stream.scheduler.memory
    ends = transfers.rows(memory, target, size), transfers.rows(memory, source, size)
    transfers.copy(stream, *ends, asynchronous=True)


def check_range(stream: Stream, address: int, size: int) -> None:
    """Refuse a range that leaves its allocation."""
    transfers.rows(stream.scheduler.memory, address, size)


def read(stream: Stream, address: int, size: int) -> bytes:
    """Wait for the stream's work so far, and read memory of any kind."""
    data = ctypes.create_string_buffer(size)
    copy(stream, ctypes.addressof(data), address, size)
    return data.raw


def write(stream: Stream, address: int, data: bytes) -> None:
    """Write memory of any kind, in the stream's order."""
    held = ctypes.create_string_buffer(data)
    now_or_replayed(stream, lambda on: copy(on, address, ctypes.addressof(held), len(data)))


def upload(stream: Stream, data: bytes) -> Block:
    """Device memory that holds `data`, for later work on `stream`."""
    block = Block(stream, len(data))
    write(stream, block.address, data)
    keep(stream, block)
    return block
