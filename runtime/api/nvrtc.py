"""Compiling at run time. None of this needs a device."""

import ctypes
import os

from cocl.runtime.abi import Out
from cocl.runtime.c_values import read_pointers, read_string
from cocl.runtime.capabilities import COMPUTE_CAPABILITY
from cocl.runtime.errors import Status, require
from cocl.runtime.programs import Program, programs


def _strings(array: int, count: int) -> list[bytes]:
    return [read_string(address) for address in read_pointers(array, count)]


def nvrtcGetNumSupportedArchs(count: Out) -> None:
    count.set(1)


def nvrtcGetSupportedArchs(architectures: Out) -> None:
    major, minor = COMPUTE_CAPABILITY
    architectures.set(10 * major + minor)


def nvrtcCreateProgram(
    handle: Out, source: bytes, name: int, count: int, headers: int, header_names: int
) -> None:
    names = map(os.fsdecode, _strings(header_names, count))
    texts = dict(zip(names, _strings(headers, count), strict=True))
    title = os.fsdecode(read_string(name)) if name else ""
    handle.set(programs.add(Program(title, source, texts)))


def nvrtcDestroyProgram(handle: Out | None) -> None:
    programs.remove(handle.get() if handle else 0)
    if handle:
        handle.set(0)


def nvrtcAddNameExpression(program: Program, expression: bytes) -> None:
    require(not program.image, "the program is already compiled", Status.NAME_AFTER_COMPILATION)
    program.expressions.append(expression)


def nvrtcCompileProgram(program: Program, count: int, options: int) -> None:
    program.compile([os.fsdecode(option) for option in _strings(options, count)])


def nvrtcGetLoweredName(program: Program, expression: bytes, name: Out) -> None:
    require(program.image, "the program is not compiled", Status.NAME_BEFORE_COMPILATION)
    known = expression in program.lowered_names
    require(known, "this expression was not added", Status.UNKNOWN_NAME_EXPRESSION)
    name.set(ctypes.addressof(program.lowered_names[expression]))


def nvrtcGetProgramLogSize(program: Program, size: Out) -> None:
    size.set(len(program.log) + 1)


def nvrtcGetProgramLog(program: Program, log: Out) -> None:
    log.write(program.log + b"\0")


def _image(program: Program) -> bytes:
    require(program.image, "the program is not compiled", Status.INVALID_PROGRAM)
    return program.image + b"\0"


def nvrtcGetPTXSize(program: Program, size: Out) -> None:
    size.set(len(_image(program)))


def nvrtcGetPTX(program: Program, image: Out) -> None:
    image.write(_image(program))
