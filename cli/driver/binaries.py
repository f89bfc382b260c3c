"""Reads sections out of ELF objects and of the static libraries that hold them."""

import os
import struct
from collections.abc import Iterator
from pathlib import Path

from cocl.transpiler.errors import CompileError

_ELF64 = b"\x7fELF\x02\x01"
_ELF_HEADER = struct.Struct("<16xH22xQ12xHH")  # type, section table, its length, index of names
_SECTION_HEADER = struct.Struct("<I20xQQI20x")  # name, offset, size, link
_OBJECT_TYPE = 1
_INDEX_ELSEWHERE = 0xFFFF

_ARCHIVE, _THIN_ARCHIVE = b"!<arch>\n", b"!<thin>\n"
_MEMBER_HEADER = struct.Struct("16s32x10s2x")  # name, size


def sections(file: Path, prefix: str) -> Iterator[tuple[str, bytes]]:
    """The name and content of each section in `file` whose name starts with `prefix`."""
    try:
        for image in _objects(file):
            if image.startswith(_ELF64) and prefix.encode() in image:
                yield from _sections(image, prefix)
    except (IndexError, OverflowError, ValueError, struct.error) as error:
        raise CompileError(f"'{file}' is truncated or corrupt") from error


def _objects(file: Path) -> Iterator[bytes]:
    data = file.read_bytes()
    if not data.startswith((_ARCHIVE, _THIN_ARCHIVE)):
        yield data
        return
    position, long_names = len(_ARCHIVE), b""
    while position < len(data):
        name, size = _MEMBER_HEADER.unpack_from(data, position)
        position += _MEMBER_HEADER.size
        if int(size) < 0:  # which would lead back to this member for ever
            raise ValueError(size)
        if data.startswith(_THIN_ARCHIVE) and name[1:2].isdigit():
            path = long_names[int(name[1:].strip(b" /")) :].partition(b"/\n")[0]
            yield (file.parent / os.fsdecode(path)).read_bytes()
            continue
        member = data[position : position + int(size)]
        position += int(size) + int(size) % 2
        if name.startswith(b"//"):
            long_names = member
        else:
            yield member


def _sections(image: bytes, prefix: str) -> Iterator[tuple[str, bytes]]:
    kind, table, count, names_index = _ELF_HEADER.unpack_from(image)
    if kind != _OBJECT_TYPE:
        return

    def header(index: int) -> tuple[int, ...]:
        return _SECTION_HEADER.unpack_from(image, table + index * _SECTION_HEADER.size)

    _, _, large_count, large_index = header(0)  # where the two go that overflow 16 bits
    names = header(large_index if names_index == _INDEX_ELSEWHERE else names_index)[1]
    for name, offset, size, _ in map(header, range(count or large_count)):
        if image.startswith(prefix.encode(), start := names + name):
            yield image[start : image.index(0, start)].decode(), image[offset : offset + size]
