"""Shows each call to whoever watches: the log at the level `debug`, and the profile.

The log has a line when a call starts, so that one that hangs or crashes is seen, and another with
its results. `shim/log.c` writes the same for the calls that never reach Python.
"""

import inspect
import logging
import os
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, get_args

from cocl.runtime import abi, interfaces, profiling
from cocl.runtime.abi import CONSTANTS, HOST, Dim3, Out
from cocl.runtime.c_values import read_string
from cocl.runtime.demangling import demangle
from cocl.runtime.errors import CudaError
from cocl.runtime.functions import Function
from cocl.runtime.log import logger
from cocl.runtime.modules import Variable
from cocl.runtime.records import DIM3
from cocl.runtime.state import runtime

_LONGEST_STRING = 60

Speller = Callable[[Any], str]


def observed(name: str, call: Callable[..., int]) -> Callable[..., int]:
    """The entry point `name`, which is `call` itself if nobody watches."""
    if profiling.IS_ON:
        call = profiling.recorded(name, call, _enumerator_speller(abi.RESULTS[name]))
    return _logged(name, call) if logger.isEnabledFor(logging.DEBUG) else call


def _logged(name: str, call: Callable[..., int]) -> Callable[..., int]:
    signature = inspect.signature(interfaces.entry_point(interfaces.implementation(name)))
    annotations = [each.annotation for each in signature.parameters.values()]
    parameters = list(zip(abi.FUNCTIONS[name], annotations, strict=True))
    inputs = [(parameter["name"], _speller(parameter, type)) for parameter, type in parameters]
    outputs = [
        (index, parameter["name"], parameter["pointee"])
        for index, (parameter, type) in enumerate(parameters)
        if Out in (type, *get_args(type)) and parameter.get("pointee", "c") != "c"
    ]
    spell_result = _enumerator_speller(abi.RESULTS[name])

    def logged_call(*values: int) -> int:
        shown = (f"{key}={spell(each)}" for (key, spell), each in zip(inputs, values, strict=True))
        _say(f"-> {name}({', '.join(shown)})")
        result = call(*values)
        written = (
            f", *{key}={_number(*struct.unpack_from(code, HOST, values[index]))}"
            for index, key, code in outputs
            if values[index] and not result
        )
        _say(f"<- {name} = {spell_result(result)}{''.join(written)}")
        return result

    return logged_call


def _say(text: str) -> None:
    thread = threading.get_native_id()
    logger.debug("%s", text if thread == os.getpid() else f"[thread {thread}] {text}")


def _speller(parameter: abi.Parameter, annotation: Any) -> Speller:
    if annotation == Dim3:
        return lambda address: str(DIM3.unpack_from(HOST, address))
    if annotation in (Function, Variable):
        return partial(_contents, _symbol)
    if bytes in (annotation, *get_args(annotation)):
        return partial(_contents, _string)
    return _enumerator_speller(parameter.get("enum", ""))


def _enumerator_speller(enum: str) -> Speller:
    names = {CONSTANTS[name]: name for name in reversed(abi.ENUMS.get(enum, []))}
    return lambda value: names.get(value) or _number(value)


def _number(value: float) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    return hex(value) if value >= 1 << 32 else str(value)


def _contents(read: Callable[[int], str | None], address: int) -> str:
    with suppress(CudaError):  # the call will say what is wrong
        return read(address) or hex(address)
    return hex(address)


def _symbol(address: int) -> str | None:
    symbol = runtime.find_symbol(address)
    return demangle(symbol.name.decode()) if symbol else None


def _string(address: int) -> str:
    text = read_string(address).decode(errors="replace")
    return repr(text[:_LONGEST_STRING]) + "..." * (len(text) > _LONGEST_STRING)
