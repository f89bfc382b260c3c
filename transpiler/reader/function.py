"""Parses the definition of a kernel."""

from collections.abc import Iterator

from cocl.transpiler.errors import CompileError
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import Builder, inserting
from cocl.transpiler.ir.instructions import Block, Instruction, Locator
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import Pointer, Space
from cocl.transpiler.ir.values import Aggregate, Allocation, Parameter, StructParameter, Value
from cocl.transpiler.reader.metadata import Metadata
from cocl.transpiler.reader.operands import Scope
from cocl.transpiler.reader.statements import Forward, Locals, StatementParser, fence
from cocl.transpiler.reader.tokens import Tokens, Unsupported, name_of


class KernelReader:
    def __init__(self, scope: Scope, metadata: Metadata, attribute_groups: dict[str, str]) -> None:
        self._scope = scope
        self._metadata = metadata
        self._attribute_groups = attribute_groups
        self._names = Locals()
        self._placed: set[Value] = set()
        self._source_names: dict[str, str] = {}
        self._locate_kernel: Locator = ins.nowhere

    def read(self, header: str, body: list[str]) -> Kernel:
        try:
            kernel = self._read_header(StatementParser(header, self._scope, self._names))
        except Unsupported as construct:
            raise _error(construct, self._locate_kernel) from None
        builder = Builder(kernel.entry)
        for line in _statements(body):
            if line[0] != " ":
                builder.block = self._start_block(line, kernel)
            elif line.lstrip().startswith("#dbg_"):
                self._read_debug_record(Tokens(line))
            else:
                self._read_statement(StatementParser(line, self._scope, self._names), builder)
        self._resolve_names(kernel)
        return kernel

    def _read_header(self, header: StatementParser) -> Kernel:
        subprogram = header.after("!dbg")
        self._locate_kernel = self._metadata.locator(subprogram)
        while not (symbol := header.take()).startswith("@"):
            pass
        header.expect("(")
        parameters = header.listed(lambda: self._read_parameter(header), ")")
        groups = (self._attribute_groups.get(token, "") for token in header.items)
        attributes = Tokens(" ".join(groups))
        threads, blocks = (attributes.after(f'"nvvm.{key}"', 2) for key in ("maxntid", "minctasm"))
        unnamed = sum(name[1:].isdecimal() for name in self._names.values)
        entry = self._names.blocks[str(unnamed)] = Block("entry")
        return Kernel(
            name_of(symbol),
            self._metadata.name(subprogram) or name_of(symbol),
            parameters,
            entry,
            max_threads=int(name_of(threads).split(",")[0]) if threads else None,
            min_blocks=int(name_of(blocks)) if blocks else None,
        )

    def _read_parameter(self, header: StatementParser) -> Parameter | StructParameter:
        type, attributes, name = header.type(), header.attributes(), header.take()
        parameter: Parameter | StructParameter
        if attributes.by_value is not None:
            size = attributes.by_value.size
            parameter = StructParameter(Pointer(Space.PRIVATE), size, attributes.alignment)
        elif isinstance(type, Pointer):
            read_only = bool(attributes.words & {"readonly", "readnone"})
            parameter = Parameter(Pointer(Space.GLOBAL), "noalias" in attributes.words, read_only)
        else:
            parameter = Parameter(type)
        parameter.name = name_of(name)
        self._names.values[name] = parameter
        return parameter

    def _start_block(self, line: str, kernel: Kernel) -> Block:
        label = name_of(Tokens(line).take())
        if not kernel.entry.instructions:
            self._names.blocks[label] = kernel.entry
        block = self._names.blocks[label]
        block.name = label
        return block

    def _read_debug_record(self, record: Tokens) -> None:
        """Note the variable that holds a value: `#dbg_value(i32 %x, !1, !DIExpression(), ...`."""
        match record.items[2:10]:
            case [_, value, ",", variable, ",", "!DIExpression", "(", ")"] if value[0] == "%":
                if value not in self._source_names:
                    name = self._metadata.name(variable)
                    if name and not name.startswith("_") and name != "this":
                        self._source_names[value] = name

    def _read_statement(self, statement: StatementParser, builder: Builder) -> None:
        reference = statement.after("!dbg")
        builder.locate = self._metadata.locator(reference) if reference else self._locate_kernel
        name = statement.take() if statement.peek(1) == "=" else None
        statement.accept("=")
        try:
            value = statement.instruction()
        except Unsupported as construct:
            raise _error(construct, builder.locate) from None
        if isinstance(value, ins.Terminator):
            value.unroll = not self._metadata.forbids_unrolling(statement.after("!llvm.loop"))
        if statement.ordering in ("release", "acq_rel", "seq_cst"):
            builder.add(fence())
        self._place(value, builder)
        if statement.ordering in ("acquire", "acq_rel", "seq_cst"):
            builder.add(fence())
        if name:
            self._names.values[name] = value
            if isinstance(value, Instruction | Allocation) and not value.name:
                value.name = name_of(name)

    def _place(self, value: Value, builder: Builder) -> None:
        """Add a new instruction to the block, after the new instructions that it is made from."""
        if isinstance(value, Aggregate):
            for member in value.members:
                self._place(member, builder)
        elif isinstance(value, Instruction) and value not in self._placed:
            self._placed.add(value)
            if not isinstance(value, ins.Phi):
                for operand in value.operands:
                    self._place(operand, builder)
            builder.add(value)

    def _resolve_names(self, kernel: Kernel) -> None:
        blocks = kernel.blocks()
        live = set(blocks)
        for phi in (phi for block in blocks for phi in block.phis):
            incoming = [
                pair for pair in zip(phi.sources, phi.operands, strict=True) if pair[0] in live
            ]
            phi.sources = [source for source, _ in incoming]
            phi.operands = [operand for _, operand in incoming]
            for source, operand in incoming:
                with inserting(source, -1) as builder:
                    self._place(operand, builder)
        kernel.substitute({each: self._resolve(each) for each in kernel.operands(Forward)})
        for token, name in self._source_names.items():
            value = self._names.values.get(token)
            if isinstance(value, Instruction):
                value.name, value.declared = name, True

    def _resolve(self, value: Value) -> Value:
        while isinstance(value, Forward):
            value = self._names.values[value.name]
        return value


def _statements(body: list[str]) -> Iterator[str]:
    """The lines of a body, with the cases of a `switch` joined to it."""
    lines = iter(body)
    for line in lines:
        if line.startswith("  switch "):
            cases = [line]
            while not cases[-1].lstrip().startswith("]"):
                cases.append(next(lines))
            yield " ".join(cases)
        elif line:
            yield line


def _error(construct: Unsupported, locate: Locator) -> CompileError:
    return CompileError(f"{construct} is not supported in device code", locate())
