"""Sorts a module's text into its top-level entities, and parses the variables and functions."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import takewhile

from cocl.transpiler.errors import CompileError
from cocl.transpiler.ir.kernel import Definition, Kernel, Module, Routine
from cocl.transpiler.ir.types import POINTER, Space
from cocl.transpiler.ir.values import Function, Global
from cocl.transpiler.reader.function import FunctionReader, Header
from cocl.transpiler.reader.metadata import Metadata
from cocl.transpiler.reader.operands import OperandParser, Scope
from cocl.transpiler.reader.tokens import Unsupported, name_of, number
from cocl.transpiler.symbols import is_virtual_table

_NOT_CALLED = re.compile(r'@(?:[-\w.$]++|"[^"]*")(?!\()')


def read_module(text: str) -> Module:
    """The module that LLVM printed as `text`."""
    return _ModuleReader(iter(text.split("\n"))).read()


class _ModuleReader:
    def __init__(self, lines: Iterator[str]) -> None:
        self._scope = Scope()
        self._nodes: dict[str, str] = {}
        self._attribute_groups: dict[str, str] = {}
        self._variables: dict[Global, str] = {}
        self._functions: dict[Function, tuple[Header, list[str]]] = {}
        self._metadata = Metadata(self._nodes)
        for line in lines:
            if line.startswith(("define ", "declare ")):
                self._add_function(line, lines)
            elif line.startswith(("!", "%", "@", "attributes ")):
                name, _, definition = line.removeprefix("attributes ").partition(" = ")
                self._add_definition(name, definition)

    def _add_function(self, first: str, lines: Iterator[str]) -> None:
        header = Header(first, self._scope)
        symbol = next((token for token in header.items if token.startswith("@")), None)
        if symbol is None:
            raise header.error("a function's name")
        function = Function(POINTER, first.startswith("define"), name=name_of(symbol))
        body = list(takewhile(lambda line: line != "}", lines)) if function.defined else []
        self._scope.symbols[symbol], self._functions[function] = function, (header, body)

    def _add_definition(self, name: str, definition: str) -> None:
        if name.startswith("!"):
            self._nodes[name] = definition
        elif name.startswith("#"):
            self._attribute_groups[name] = definition
        elif name.startswith("%"):
            self._scope.type_definitions[name] = definition.removeprefix("type ")
        elif name == "@llvm.global_ctors" and "zeroinitializer" not in definition:
            raise CompileError("a device variable with a dynamic initialiser is not supported")
        elif not name.startswith(("@llvm.", "@__clang_gpu_used_external")):
            variable = Global(POINTER, name=name_of(name))
            self._scope.symbols[name] = variable
            self._variables[variable] = definition

    def read(self) -> Module:
        for variable, definition in self._variables.items():
            try:
                _read_variable(variable, OperandParser(definition, self._scope))
            except Unsupported as construct:
                message = f"{construct} is not supported in the device variable '{variable.name}'"
                raise CompileError(message) from None
        self._give_addresses()
        module = Module([], list(self._variables), {})
        for function, (header, _) in self._functions.items():
            if "ptx_kernel" in header.items:
                module.kernels += [self._kernel(function)] if function.defined else []
            elif function.defined or function.address:
                with suppress(Unsupported):  # then no call of it can be read either
                    read = partial(self._function, function)
                    module.functions[function] = Definition(header.parse(), read)
        return module

    def _give_addresses(self) -> None:
        """They differ between modules, so that a pointer from another one leads to no function."""
        tables: list[str] = []
        others = [line for _, body in self._functions.values() for line in body]
        for variable, definition in self._variables.items():
            (tables if is_virtual_table(variable.name) else others).append(definition)
        virtual, plain = (set(_NOT_CALLED.findall("\n".join(each))) for each in (tables, others))
        base = (zlib.crc32(ascii(list(self._scope.symbols)).encode()) | 1) << 24
        for index, symbol in enumerate(sorted(virtual | plain)):
            if isinstance(function := self._scope.symbols.get(symbol), Function):
                function.address = base + 2 * index  # an odd pointer to a member is a virtual one
                function.only_virtual = symbol not in plain

    def _kernel(self, function: Function) -> Kernel:
        reader = FunctionReader(*self._functions[function], self._metadata)
        kernel = reader.kernel(self._attribute_groups)
        kernel.address = function.address
        return kernel

    def _function(self, function: Function) -> Routine:
        return FunctionReader(*self._functions[function], self._metadata).function()


def _read_variable(variable: Global, definition: OperandParser) -> None:
    words, space = set(), 0
    while not definition.take_all(("global", "constant")):
        if definition.peek() in ("alias", "ifunc"):
            raise Unsupported("an alias")
        space = definition.address_space() or space
        if definition.peek() not in ("global", "constant"):
            words.add(definition.take())
    type = definition.type()
    if not words & {"external", "extern_weak"}:
        variable.initializer = definition.value(type)
    if space not in (each.value for each in Space) or space == Space.PRIVATE.value:
        raise Unsupported(f"the address space {space}")
    variable.space = Space(space or Space.GLOBAL.value)
    variable.size = type.size
    variable.alignment = number(definition.after("align") or "0") or type.alignment
    variable.visible = "private" not in words and variable.space is not Space.SHARED
