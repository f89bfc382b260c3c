"""Sorts a module's text into its top-level entities, and parses the variables and kernels."""

from collections.abc import Iterator
from itertools import takewhile

from cocl.transpiler.errors import CompileError
from cocl.transpiler.ir.kernel import Module
from cocl.transpiler.ir.types import POINTER, Space
from cocl.transpiler.ir.values import Function, Global
from cocl.transpiler.reader.function import KernelReader
from cocl.transpiler.reader.metadata import Metadata
from cocl.transpiler.reader.operands import OperandParser, Scope
from cocl.transpiler.reader.tokens import Tokens, Unsupported, name_of


def read_module(text: str) -> Module:
    """The module that LLVM printed as `text`. Only the bodies of kernels are read."""
    return _ModuleReader(iter(text.split("\n"))).read()


class _ModuleReader:
    def __init__(self, lines: Iterator[str]) -> None:
        self._scope = Scope()
        self._nodes: dict[str, str] = {}
        self._attribute_groups: dict[str, str] = {}
        self._variables: dict[Global, str] = {}
        self._kernels: list[tuple[str, list[str]]] = []
        for line in lines:
            if line.startswith(("define ", "declare ")):
                self._add_function(line, lines)
            elif line.startswith(("!", "%", "@", "attributes ")):
                name, _, definition = line.removeprefix("attributes ").partition(" = ")
                self._add_definition(name, definition)

    def _add_function(self, header: str, lines: Iterator[str]) -> None:
        tokens = Tokens(header).items
        symbol = next(token for token in tokens if token.startswith("@"))
        defined = tokens[0] == "define"
        self._scope.symbols[symbol] = Function(POINTER, defined, name=name_of(symbol))
        if defined:
            body = list(takewhile(lambda line: line != "}", lines))
            if "ptx_kernel" in tokens:
                self._kernels.append((header, body))

    def _add_definition(self, name: str, definition: str) -> None:
        if name[0] == "!":
            self._nodes[name] = definition
        elif name[0] == "#":
            self._attribute_groups[name] = definition
        elif name[0] == "%":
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
        metadata = Metadata(self._nodes)
        kernels = [
            KernelReader(self._scope, metadata, self._attribute_groups).read(header, body)
            for header, body in self._kernels
        ]
        return Module(kernels, list(self._variables))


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
    variable.space = Space(space or Space.GLOBAL.value)
    variable.size = type.size
    variable.alignment = int(definition.after("align") or type.alignment)
    variable.visible = "private" not in words and variable.space is not Space.SHARED
