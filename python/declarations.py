"""What the kernels and variables of a module are called, and their types.

The manifest has little more than sizes. LLVM's debug information has the rest, where there is any.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cocl.python.c_types import VOID, Field, Kind, Type
from cocl.runtime import module_format
from cocl.runtime.managed_variables import declared_name
from cocl.transpiler.reader.metadata import Metadata
from cocl.transpiler.reader.tokens import name_of
from cocl.transpiler.symbols import source_name

_NODE = re.compile(r"^(!\d+) = (.*)", re.MULTILINE)
_SYMBOL = re.compile(r'^(?:define [^@\n]*)?(@"[^"]*"|@[-\w.$]+).* !dbg (!\d+)', re.MULTILINE)

_ENCODINGS = {"boolean": Kind.BOOL, "float": Kind.FLOAT, "signed": Kind.SIGNED}
_POINTER_SIZE = 8


@dataclass(frozen=True)
class Declaration:
    symbol: str
    name: str  # with its namespaces and template arguments
    fields: tuple[Field, ...]  # a kernel's parameters as if in a struct, or the variable alone
    text: str  # as it might stand in the source

    def __str__(self) -> str:
        return self.text


class Declarations:
    def __init__(self, ir: str) -> None:
        self._metadata = Metadata(dict(_NODE.findall(ir)))
        self._nodes = {name_of(symbol): node for symbol, node in _SYMBOL.findall(ir)}

    def kernel(self, kernel: module_format.Kernel) -> Declaration:
        metadata, node = self._metadata, self._nodes.get(kernel.name)
        declared = {
            metadata.field(each, "arg"): self._type(metadata.field(each, "type"))
            for each in metadata.items(metadata.field(node, "retainedNodes"))
            if metadata.has(each, "arg")
        }
        fields = []
        for index, offset in enumerate(kernel.packed_parameters()[0]):
            parameter, type = kernel.parameters[index], declared.get(str(index + 1), VOID)
            is_known = type.size == parameter.size
            fields.append(Field(parameter.name, offset, type if is_known else _guess(parameter)))
        name = self._qualified(node) if node else kernel.display_name
        parameters = ", ".join(each.type.declare(each.name) for each in fields)
        return Declaration(kernel.name, name, tuple(fields), f"{name}({parameters})")

    def variable(self, variable: module_format.Variable) -> Declaration | None:
        """None for a static one, as the optimiser assumes that it sees every use."""
        node = self._metadata.field(self._nodes.get(variable.name), "var")
        if self._metadata.field(node, "isLocal") == "true":
            return None
        type = self._type(self._metadata.field(node, "type"))
        if type.size != variable.size:
            type = Type(f"{variable.size} bytes", Kind.OPAQUE, variable.size)
        symbol = declared_name(variable.name)
        name = self._qualified(node) if node else source_name(symbol)
        return Declaration(symbol, name, (Field(name, 0, type),), type.declare(name))

    def _qualified(self, node: str | None) -> str:
        names = []
        while node:
            names.append(declared_name(self._metadata.name(node)))
            node = self._metadata.field(node, "scope")
        return "::".join(filter(None, reversed(names)))

    def _bytes(self, node: str | None, key: str) -> int:
        return int(self._metadata.field(node, key) or 0) // 8

    def _type(self, node: str | None, depth: int = 0) -> Type:
        """`depth` counts the pointers that lead here."""
        metadata = self._metadata
        if node in (None, "null"):
            return VOID
        name, size = metadata.name(node), self._bytes(node, "size")
        tag = (metadata.field(node, "tag") or "").removeprefix("DW_TAG_").removesuffix("_type")
        if encoding := metadata.field(node, "encoding"):
            kind = _ENCODINGS.get(encoding.split("_")[2], Kind.UNSIGNED)
            return Type(name, Kind.INTEGER if name == "char" else kind, size, size)
        if tag in ("structure", "class", "union"):
            return self._record(node, depth)
        base_node = metadata.field(node, "baseType")
        if tag in ("pointer", "reference"):
            return _pointer(self._type(base_node, depth + 1))
        base = self._type(base_node, depth)
        if tag == "array":
            return self._array(node, base)
        if tag in ("const", "volatile", "restrict"):
            return replace(base, is_const=base.is_const or tag == "const")
        if tag in ("typedef", "enumeration"):
            is_shown = name and base.kind is not Kind.POINTER
            return replace(base, spelling=name) if is_shown else base
        return Type(name or tag or "function", Kind.OPAQUE, size)

    def _array(self, node: str | None, element: Type) -> Type:
        metadata, spelling, extents = self._metadata, element.spelling, ""
        for extent in reversed(metadata.items(metadata.field(node, "elements"))):
            count = metadata.field(extent, "count") or ""
            if not count.isdecimal() or not int(count) * element.size:
                return Type(f"{spelling}[]", Kind.OPAQUE, 0)
            extents = f"[{count}]{extents}"
            size, alignment = int(count) * element.size, element.alignment
            element = Type(
                spelling + extents, Kind.ARRAY, size, alignment, element.is_const, element
            )
        return element

    def _record(self, node: str | None, depth: int) -> Type:
        metadata = self._metadata
        name, size = metadata.name(node) or "struct", self._bytes(node, "size")
        if name == "__half":
            return Type(name, Kind.FLOAT, size, size)
        if depth > 1:  # which also ends a list of nodes that point to each other
            return Type(name, Kind.OPAQUE, size)
        members = list(self._members(node))
        fields: list[Field] = []
        for member in members:
            type = self._type(metadata.field(member, "baseType"), depth)
            if type.fields or type.kind is not Kind.STRUCT:
                label = metadata.name(member) or f"_{len(fields)}"
                fields.append(Field(label, self._bytes(member, "offset"), type))
        natural = min(max((each.type.alignment for each in fields), default=1), size & -size)
        alignment = self._bytes(node, "align") or natural or 1
        is_opaque = (
            metadata.has(node, "DW_TAG_union_type", "DIFlagFwdDecl", "vtableHolder")
            or any(metadata.has(each, "DIFlagBitField", "DIFlagVirtual") for each in members)
            or any(each.type.kind is Kind.OPAQUE for each in fields)
        )
        if is_opaque:
            return Type(name, Kind.OPAQUE, size, alignment)
        return Type(name, Kind.STRUCT, size, alignment, fields=tuple(fields))

    def _members(self, node: str | None) -> Iterator[str]:
        """The base classes and the data members."""
        metadata = self._metadata
        for each in metadata.items(metadata.field(node, "elements")):
            is_static = metadata.has(each, "DIFlagStaticMember")
            if metadata.has(each, "DW_TAG_member", "DW_TAG_inheritance") and not is_static:
                yield each


def _pointer(target: Type) -> Type:
    spelling = f"{target}*" if target.kind is Kind.POINTER else f"{target} *"
    return Type(spelling, Kind.POINTER, _POINTER_SIZE, _POINTER_SIZE, element=target)


def _guess(parameter: module_format.Parameter) -> Type:
    if parameter.type == "pointer":
        return _pointer(VOID)
    if parameter.type == "bytes":
        return Type(f"{parameter.size} bytes", Kind.OPAQUE, parameter.size)
    kind = Kind.FLOAT if parameter.type.startswith("f") else Kind.INTEGER
    return Type(parameter.type, kind, parameter.size)
