"""Parses the definition of a kernel or of a device function."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from cocl.transpiler import limits
from cocl.transpiler.errors import CompileError
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import Builder, forget_unreachable, inserting
from cocl.transpiler.ir.instructions import Block, Instruction, Locator, Prototype
from cocl.transpiler.ir.kernel import Kernel, Routine
from cocl.transpiler.ir.types import I64, VOID, Pointer, Space, Type
from cocl.transpiler.ir.values import (
    FALSE,
    Aggregate,
    Allocation,
    Parameter,
    StructParameter,
    Value,
    integer,
)
from cocl.transpiler.reader.metadata import Metadata
from cocl.transpiler.reader.operands import Attributes, OperandParser, Scope
from cocl.transpiler.reader.statements import Forward, Locals, StatementParser, fence
from cocl.transpiler.reader.tokens import Tokens, Unsupported, name_of, number, unreadable


@dataclass
class _Formal:
    type: Type
    attributes: Attributes
    token: str  # empty in a declaration


class Header(OperandParser):
    """The line that starts a function."""

    def __init__(self, text: str, scope: Scope) -> None:
        super().__init__(text, scope)
        self.subprogram = self.after("!dbg")

    def parse(self) -> Prototype:
        self.position = 3 if self.items[1] == "!dbg" else 1
        self.attributes()
        self.result, self.name = self.type(), name_of(self.take())
        self.expect("(")
        self.formals = self.listed(self._formal, ")")
        return (self.result, *(each.attributes.passed(each.type) for each in self.formals))

    def _formal(self) -> _Formal:
        if self.peek() == "...":
            raise Unsupported("a variadic function")
        return _Formal(self.type(), self.attributes(), self._name())

    def _name(self) -> str:
        return self.take() if self.peek().startswith("%") else ""


class FunctionReader:
    def __init__(self, header: Header, body: list[str], metadata: Metadata) -> None:
        self._header, self._body, self._metadata = header, body, metadata
        self._names = Locals()
        self._placed: set[Value] = set()
        self._source_names: dict[str, str] = {}
        self._locate_function = metadata.locator(header.subprogram)
        with _reporting(self._locate_function):
            header.parse()
        self._display_name = metadata.name(header.subprogram) or header.name
        self._entry = Block("entry")

    def kernel(self, attribute_groups: dict[str, str]) -> Kernel:
        header = self._header
        attributes = Tokens(" ".join(attribute_groups.get(token, "") for token in header.items))
        threads, blocks = (attributes.after(f'"nvvm.{key}"', 2) for key in ("maxntid", "minctasm"))
        kernel = Kernel(
            header.name,
            self._display_name,
            list(map(self._kernel_parameter, header.formals)),
            self._entry,
            max_threads=number(name_of(threads).split(",")[0]) if threads else None,
            min_blocks=number(name_of(blocks)) if blocks else None,
        )
        size = sum(each.attributes.passed(each.type).size for each in header.formals)
        if size > limits.PARAMETER_BYTES:
            raise CompileError(
                f"the parameters of '{kernel.display_name}' take {size} bytes, and CUDA allows "
                f"{limits.PARAMETER_BYTES}",
                self._locate_function(),
            )
        self._read_body(kernel)
        for block in kernel.exits():
            block.instructions[-1] = ins.Return(VOID, [], [])
        return kernel

    def function(self) -> Routine:
        """One that is only declared gets a body that calls it, for the passes to bind."""
        header, builder = self._header, Builder(self._entry)
        parameters = [self._function_parameter(builder, each) for each in header.formals]
        function = Routine(header.name, self._display_name, [*parameters], self._entry)
        if self._body:
            self._read_body(function)
        else:
            result = builder.call(header.name, header.result, *parameters)
            builder.add(ins.Leave(VOID, [] if result.type == VOID else [result], []))
        return function

    def _kernel_parameter(self, formal: _Formal) -> Parameter | StructParameter:
        type, attributes = formal.type, formal.attributes
        parameter: Parameter | StructParameter
        if attributes.by_value is not None:
            size = attributes.by_value.size
            parameter = StructParameter(Pointer(Space.PRIVATE), size, attributes.alignment)
        elif isinstance(type, Pointer):
            read_only = bool(attributes.words & {"readonly", "readnone"})
            parameter = Parameter(Pointer(Space.GLOBAL), "noalias" in attributes.words, read_only)
        else:
            parameter = Parameter(type)
        parameter.name = name_of(formal.token)
        self._names.values[formal.token] = parameter
        return parameter

    def _function_parameter(self, builder: Builder, formal: _Formal) -> Parameter:
        """A struct arrives as a pointer to the caller's, and the function copies it."""
        parameter = Parameter(formal.type, name=name_of(formal.token))
        self._names.values[formal.token] = parameter
        if (struct := formal.attributes.by_value) is not None:
            alignment = formal.attributes.alignment
            own = Allocation(Pointer(Space.PRIVATE), struct.size, alignment, name=parameter.name)
            operands = [own, parameter, integer(I64, struct.size), FALSE]
            builder.add(ins.Call(VOID, operands, "llvm.memcpy", alignments=(alignment, alignment)))
            self._names.values[formal.token] = own
        return parameter

    def _read_body(self, routine: Routine) -> None:
        unnamed = sum(name[1:].isdecimal() for name in self._names.values)
        self._names.blocks[str(unnamed)] = self._entry
        builder = Builder(self._entry)
        for index, line in enumerate(_statements(self._body)):
            if line[0] != " ":
                builder.block = self._start_block(line, is_entry=index == 0)
            elif line.lstrip().startswith("#dbg_"):
                self._read_debug_record(Tokens(line))
            else:
                statement = StatementParser(line, self._header.scope, self._names)
                self._read_statement(statement, builder)
        self._resolve_names(routine)

    def _start_block(self, line: str, is_entry: bool) -> Block:
        label = name_of(Tokens(line).take())
        if is_entry:
            self._names.blocks[label] = self._entry
        self._names.in_entry = is_entry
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
        builder.locate = self._metadata.locator(reference) if reference else self._locate_function
        name = statement.take() if statement.peek(1) == "=" else None
        statement.accept("=")
        with _reporting(builder.locate):
            value = statement.instruction()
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

    def _resolve_names(self, routine: Routine) -> None:
        for label, block in self._names.blocks.items():
            if not any(isinstance(last, ins.Terminator) for last in block.instructions[-1:]):
                raise unreadable(f"the block '{label}' of '{routine.name}' has no end")
        forget_unreachable(routine)
        for phi in routine.find(ins.Phi):
            for source, operand in zip(phi.sources, phi.operands, strict=True):
                with inserting(source, -1) as builder:
                    self._place(operand, builder)
        routine.substitute({each: self._resolve(each) for each in routine.operands(Forward)})
        for token, name in self._source_names.items():
            value = self._names.values.get(token)
            if isinstance(value, Instruction):
                value.name, value.declared = name, True

    def _resolve(self, value: Value) -> Value:
        """A cast that makes no instruction may lead on to another name."""
        seen = set()
        while isinstance(value, Forward):
            if value in seen or value.name not in self._names.values:
                raise unreadable(f"'{value.name}' is not defined")
            seen.add(value)
            value = self._names.values[value.name]
        return value


def _statements(body: list[str]) -> Iterator[str]:
    """The lines of a body, with the cases of a `switch` joined to it."""
    lines = iter(body)
    for line in lines:
        if line.startswith("  switch "):
            cases = [line]
            while not cases[-1].lstrip().startswith("]"):
                cases.append(next(lines, "]"))
            yield " ".join(cases)
        elif line:
            yield line


@contextmanager
def _reporting(locate: Locator) -> Iterator[None]:
    try:
        yield
    except Unsupported as construct:
        raise CompileError(f"{construct} is not supported in device code", locate()) from None
