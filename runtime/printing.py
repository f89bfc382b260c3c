"""Turns the records of device printf and assert into text. docs/module-format.md has the layout."""

import ctypes
import re
import struct
from collections.abc import Iterator

from cocl.runtime.process import libc

_RECORD_HEADER = struct.Struct("<II")
_PRINTF, _ASSERTION = 1, 2
_CONVERSION = re.compile(rb"%%|%([-+ #0-9.*hlLjzt]*)([diouxXcpsaAeEfFgG])")
_LENGTH = re.compile(rb"[hlLjzt]")

_STDOUT = ctypes.c_void_p.in_dll(libc, "stdout")
_STDERR = ctypes.c_void_p.in_dll(libc, "stderr")


class _Items:
    """Reads a record's items in turn."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._offset = 0

    def number(self) -> bytes:
        self._offset += 8
        return self._data[self._offset - 8 : self._offset].ljust(8, b"\0")

    def integer(self) -> int:
        return int.from_bytes(self.number(), "little")

    def string(self) -> bytes:
        text = self._data[self._offset :].partition(b"\0")[0]
        self._offset += (len(text) + 8) // 8 * 8
        return text


def _convert(match: re.Match[bytes], items: _Items) -> bytes:
    """One conversion, by the C library, so that the text is what the host's printf would give."""
    modifiers, letter = match.groups()
    if letter is None:
        return b"%"
    arguments: list[object] = [ctypes.c_int(items.integer()) for _ in range(modifiers.count(b"*"))]
    # The device has no long double and no wide characters, and no item may be taken for one.
    modifiers = (
        modifiers.replace(b"L", b"ll") if letter in b"diouxX" else _LENGTH.sub(b"", modifiers)
    )
    if letter == b"s":
        arguments.append(items.string())
    elif letter in b"aAeEfFgG":
        arguments.append(ctypes.c_double.from_buffer_copy(items.number()))
    else:
        arguments.append(ctypes.c_uint64(items.integer()))
    specification = b"%" + modifiers + letter
    length = libc.snprintf(None, ctypes.c_size_t(0), specification, *arguments)
    if length < 0:
        return match[0]
    text = ctypes.create_string_buffer(length + 1)
    libc.snprintf(text, ctypes.c_size_t(length + 1), specification, *arguments)
    return text.raw[:length]


def _printf(items: _Items) -> bytes:
    return _CONVERSION.sub(lambda match: _convert(match, items), items.string())


def _assertion(items: _Items) -> bytes:
    expression, file, function = (items.string() for _ in range(3))
    line, *indices = (items.integer() for _ in range(7))
    layout = b"%s:%d: %s: block: [%d,%d,%d], thread: [%d,%d,%d] Assertion `%s` failed.\n"
    return layout % (file, line, function, *indices, expression)


def _records(data: bytes) -> Iterator[tuple[int, _Items]]:
    offset = 0
    while offset + _RECORD_HEADER.size <= len(data):
        size, kind = _RECORD_HEADER.unpack_from(data, offset)
        if size < _RECORD_HEADER.size or offset + size > len(data):
            return
        yield kind, _Items(data[offset + _RECORD_HEADER.size : offset + size])
        offset += size


def render(data: bytes) -> tuple[bytes, bytes]:
    """The text of some records: that for stdout, and that for stderr."""
    output, errors = [], []
    for kind, items in _records(data):
        if kind == _PRINTF:
            output.append(_printf(items))
        elif kind == _ASSERTION:
            errors.append(_assertion(items))
    return b"".join(output), b"".join(errors)


def print_records(data: bytes) -> None:
    """Write through C's streams, which keeps the order with the program's own output."""
    for text, file in zip(render(data), (_STDOUT, _STDERR), strict=True):
        if text:
            libc.fwrite(text, ctypes.c_size_t(1), ctypes.c_size_t(len(text)), file)
            libc.fflush(file)
