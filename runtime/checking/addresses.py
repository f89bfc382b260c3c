"""Translates between Oclgrind's addresses and those that a checked program sees.

Oclgrind keeps the number of a buffer in bits 48 to 63, where no host address has any. The program
gets that number in bits 32 to 47, so that pinned memory has one address on both sides.
"""

MAX_SIZE = 1 << 31  # and the furthest that a pointer may lie from the start of its allocation
MAX_BUFFERS = 1 << 14  # the host's own mappings start a little above

# The same as `swapped`, in OpenCL C.
SWAPPED = f"(as_ulong(as_ushort4((ulong)(address) + {MAX_SIZE}).xywz) - {MAX_SIZE})"


def swapped(address: int) -> int:
    """The address of the other kind."""
    biased = (address + MAX_SIZE) % 2**64
    top, middle, low = biased >> 48, biased >> 32 & 0xFFFF, biased & 0xFFFFFFFF
    return ((middle << 48 | top << 32 | low) - MAX_SIZE) % 2**64


def split(address: int, offset_bits: int) -> tuple[int, int]:
    """The nearest start of a buffer, and the signed distance from there."""
    start = (address + (1 << offset_bits - 1)) >> offset_bits << offset_bits
    return start % 2**64, address - start
