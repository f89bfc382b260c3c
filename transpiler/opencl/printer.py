"""Prints kernels as a whole program: prelude, signatures, declarations and statements."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from textwrap import wrap

from cocl.runtime import source_map
from cocl.runtime.module_format import Argument, Role
from cocl.transpiler.analysis.flow import Flow
from cocl.transpiler.analysis.hidden_joins import has_hidden_join
from cocl.transpiler.analysis.structure import find_structure
from cocl.transpiler.ir.instructions import Assign
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import BOOL, I8, Int, Pointer, Space, align_up
from cocl.transpiler.ir.values import (
    Allocation,
    Parameter,
    Scratch,
    StructParameter,
    Value,
    Variable,
)
from cocl.transpiler.opencl.expressions import Expressions
from cocl.transpiler.opencl.library import prelude_for
from cocl.transpiler.opencl.signature import signature_of
from cocl.transpiler.opencl.sites import Marks, unmarked
from cocl.transpiler.opencl.spelling import QUALIFIERS, Typedefs, scalar_name
from cocl.transpiler.opencl.statements import Statements

_HIDDEN_TYPES = {
    Role.HEAP: "__global uchar *",
    Role.CONSTANTS: "__constant uchar *",
    Role.SHARED: "__local uint4 *",
}


def print_program(kernels: Mapping[str, Kernel], *, with_map: bool = True) -> str:
    """A program that builds on its own, with each kernel under the given name."""
    typedefs, marks = Typedefs(), Marks()
    texts = (_KernelPrinter(each, typedefs, marks).text(name) for name, each in kernels.items())
    code = "\n\n".join(texts)
    parts = prelude_for("COCL_EXTENSIONS"), prelude_for(code), str(typedefs), code
    program = "\n\n".join(filter(None, parts)) + "\n"
    return unmarked(program) + (source_map.comment(marks.sites(program)) if with_map else "")


class _KernelPrinter:
    def __init__(self, kernel: Kernel, typedefs: Typedefs, marks: Marks) -> None:
        self.kernel = kernel
        self.typedefs = typedefs
        self.signature = signature_of(kernel)
        self.expressions = Expressions(kernel, self.signature, typedefs, marks)

    def text(self, entry: str) -> str:
        flow = Flow(self.kernel)
        # Intel's driver has no room for a large stack in each lane of a vector.
        has_stack = any(each.extension for each in self.kernel.operands(Allocation))
        scalar = "COCL_SCALAR " if has_stack or has_hidden_join(self.kernel, flow) else ""
        statements = Statements(find_structure(flow), self.expressions)
        body = statements.lines()
        arguments = [self._argument(entry, each) for each in self.signature.arguments]
        declarations = [
            "COCL_PROLOGUE",
            *self._pointer_parameters(),
            *self._storage(),
            *self._variables(),
            *self._declarations(statements.undeclared),
        ]
        return "\n".join(
            [
                *self._struct_types(entry),
                f"// {self.kernel.display_name}",
                f"__kernel {scalar}COCL_KERNEL_ATTRIBUTES void {entry}(",
                ",\n".join(f"    {each}" for each in arguments) + ")",
                "{",
                "#pragma OPENCL FP_CONTRACT OFF",
                *(f"    {each}" for each in declarations),
                *(body[:-1] if body[-1] == "    return;" else body),
                "}",
            ]
        )

    def _struct_types(self, entry: str) -> Iterator[str]:
        for each in self.kernel.parameters:
            if isinstance(each, StructParameter):
                word = Int(8 * each.word)
                words = f"{self.typedefs.element(word)} words[{max(each.size // word.size, 1)}]"
                tag = f"{entry}_{self.signature.names[each]}"
                yield f"struct {tag} {{ {words}; }};"

    def _argument(self, entry: str, argument: Argument) -> str:
        if argument.parameter is None:
            suffix = "_argument" if argument.role is Role.SHARED else ""
            return _HIDDEN_TYPES.get(argument.role, "ulong ") + argument.name + suffix
        parameter = self.kernel.parameters[argument.parameter]
        if isinstance(parameter, StructParameter):
            return f"struct {entry}_{argument.name} {argument.name}"
        if argument.role is Role.BASE:
            return f"__global uchar *{self._aliasing(parameter)}{argument.name}"
        if argument.role is Role.OFFSET:
            return f"ulong {argument.name}"
        type = scalar_name(I8) if parameter.type == BOOL else self.expressions.type_of(parameter)
        return f"{type} {argument.name}"

    def _aliasing(self, parameter: Parameter) -> str:
        """With `restrict` a driver may keep a value over a barrier, past another's write."""
        if self.kernel.communicates and not parameter.read_only:
            return ""
        if parameter.restrict:
            return "COCL_RESTRICT "
        return "COCL_MAYBE_RESTRICT " if self.kernel.is_closed else ""

    def _pointer_parameters(self) -> Iterator[str]:
        used = set(self.kernel.operands(Parameter))
        arguments = self.signature.arguments
        for base, offset in pairwise(arguments):
            if base.role is Role.BASE and base.parameter is not None:
                pointer = self.kernel.parameters[base.parameter]
                if pointer in used:
                    assert isinstance(pointer, Parameter)
                    address = f"COCL_POINTER({base.name}, {offset.name})"
                    if self._aliasing(pointer) == "COCL_RESTRICT ":
                        address = f"({base.name} + {offset.name})"
                    cast = f"({self.expressions.type_of(pointer)}){address}"
                    yield f"{self.expressions.declarator(pointer)} = {cast};"

    def _storage(self) -> Iterator[str]:
        if Role.CONSTANTS in self.kernel.hidden:
            yield "COCL_ALIGN_CONSTANTS(cocl_constants);"
        if Role.SHARED in self.kernel.hidden:
            yield "COCL_DYNAMIC_SHARED(cocl_shared, cocl_shared_argument);"
        for scratch in self.kernel.operands(Scratch):
            yield f"__local {scratch.name} {self.expressions.name(scratch)};"
        for each in self.kernel.operands(Allocation):
            if isinstance(each.type, Pointer) and not isinstance(each, StructParameter):
                yield self._array(each, each.type)

    def _array(self, memory: Allocation, type: Pointer) -> str:
        alignment = max(memory.alignment, type.element.alignment)
        if type.space is Space.SHARED and memory.size >= 64:
            alignment = max(alignment, 16)  # NVIDIA's driver would start at 4, and merge no loads
        count = str(align_up(max(memory.size, 1), type.element.size) // type.element.size)
        if memory.extension:
            count += f" + {memory.extension} / {type.element.size}"
        qualifier = QUALIFIERS[Space.SHARED] if type.space is Space.SHARED else ""
        slots = "[COCL_SLOTS]" if self.expressions.is_per_thread(memory) else ""
        array = f"{self.typedefs.element(type.element)} {self.expressions.name(memory)}{slots}"
        return f"{qualifier}{array}[{count}] __attribute__((aligned({alignment})));"

    def _declarations(self, values: Iterable[Value]) -> Iterator[str]:
        by_type: dict[str, list[str]] = {}
        for value in values:
            type, star, _ = self.expressions.type_of(value).partition(" *")
            by_type.setdefault(type, []).append(star.strip() + self.expressions.name(value))
        for type, names in by_type.items():
            yield from wrap(
                f"{type} {', '.join(names)};", 96, subsequent_indent="    ", break_long_words=False
            )

    def _variables(self) -> Iterator[str]:
        assigned = (each.variable for each in self.kernel.find(Assign))
        for each in dict.fromkeys([*self.kernel.operands(Variable), *assigned]):
            zero = "[COCL_PADDED_SLOTS] = {0}" if self.expressions.is_per_thread(each) else " = 0"
            yield f"{self.expressions.declarator(each)}{zero};"
