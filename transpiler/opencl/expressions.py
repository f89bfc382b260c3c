"""Prints values as C expressions. The IR's integers have no sign; casts give C's the right one."""

import re
from dataclasses import replace

from cocl.transpiler.analysis.nesting import nested_instructions
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.instructions import Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import (
    BOOL,
    I8,
    I64,
    Float,
    Int,
    Pointer,
    Space,
    Type,
    space_of,
    width,
)
from cocl.transpiler.ir.values import (
    Allocation,
    Constant,
    Hidden,
    Scratch,
    StructParameter,
    Symbol,
    Value,
    Variable,
    integer,
)
from cocl.transpiler.opencl.signature import Signature
from cocl.transpiler.opencl.sites import Marks
from cocl.transpiler.opencl.spelling import (
    QUALIFIERS,
    Typedefs,
    literal,
    may_be_signed,
    scalar_name,
)
from cocl.transpiler.opencl.syntax import CHOICE, LOGIC, PRIMARY, UNARY, Expression, infix, prefix

_OPERATORS = {
    "add": "+", "sub": "-", "mul": "*", "udiv": "/", "sdiv": "/", "urem": "%", "srem": "%",
    "fadd": "+", "fsub": "-", "fmul": "*", "fdiv": "/",
    "shl": "<<", "lshr": ">>", "ashr": ">>", "and": "&", "or": "|", "xor": "^",
}  # fmt: skip
_RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}
_FLOAT_TESTS = {
    "one": "islessgreater",
    "ueq": "!islessgreater",
    "ord": "isordered",
    "uno": "isunordered",
}


def _is_signed_op(binary: ins.Binary) -> bool | None:
    """None where either will do. A signed operation tells the driver that it cannot overflow."""
    if binary.op in ("sdiv", "srem", "ashr") or "disjoint" in binary.flags:
        return True
    if binary.op == "shl":
        return "nsw" in binary.flags and isinstance(binary.operands[1], Constant)
    return None if binary.op in ("and", "or", "xor") else "nsw" in binary.flags


def _is_held_signed(value: Value) -> bool:
    """The sign of the variable for an integer. Any is right; this one needs the fewest casts."""
    match value:
        case ins.Binary():
            return bool(_is_signed_op(value))
        case ins.Phi():
            sums = (each for each in value.operands if isinstance(each, ins.Binary))
            return all(map(_is_held_signed, sums))
        case ins.Call() if value.signed is not None:
            return value.signed
    return not isinstance(value, Hidden | ins.Index)


class Expressions:
    def __init__(
        self, kernel: Kernel, signature: Signature, typedefs: Typedefs, marks: Marks
    ) -> None:
        self.nested = nested_instructions(kernel)
        self._slot, self._counters = kernel.slot, kernel.counters
        self.typedefs = typedefs
        self._marks = marks
        self._namespace = signature.namespace
        self._names = dict(signature.names)

    def name(self, value: Value) -> str:
        if isinstance(value, Hidden | Symbol):
            return value.name
        if value not in self._names:
            stem = value.name.lstrip(".").partition(".")[0]
            if isinstance(value, Instruction) and not value.declared:
                stem = re.sub(r"\d+$", "", stem)  # LLVM's counter
            self._names[value] = self._namespace.claim(stem)
        return self._names[value]

    def is_per_thread(self, value: Value) -> bool:
        """Whether it is declared as an array, with an element for each thread of a work-item."""
        if self._slot is None or value in self._counters or isinstance(value, StructParameter):
            return False
        is_private = isinstance(value, Allocation) and space_of(value.type) is Space.PRIVATE
        return is_private or isinstance(value, Variable)

    def _place(self, value: Value) -> str:
        own = f"[{self.name(self._slot)}]" if self._slot and self.is_per_thread(value) else ""
        return self.name(value) + own

    def type_of(self, value: Value) -> str:
        """The C type of the variable that holds `value`."""
        if isinstance(value.type, Pointer):
            return self.typedefs.pointer(value.type)
        return scalar_name(value.type, may_be_signed(value.type) and _is_held_signed(value))

    def declarator(self, value: Value) -> str:
        type = self.type_of(value)
        return type + ("" if type.endswith("*") else " ") + self.name(value)

    def use(self, value: Value) -> Expression:
        """The value, in whichever C type it comes."""
        if isinstance(value, Instruction) and value in self.nested:
            return self.compute(value)
        if isinstance(value, Constant):
            return self._constant(value, may_be_signed(value.type))
        if isinstance(value, Scratch | StructParameter):
            return Expression(f"&{self.name(value)}", UNARY)
        is_opaque = isinstance(value, Hidden) and isinstance(value.type, Pointer)
        return Expression(self._place(value), PRIMARY, "" if is_opaque else self.type_of(value))

    def for_variable(self, expression: Expression, variable: Value) -> Expression:
        """C converts numbers on assignment, and does not convert pointers."""
        is_pointer = isinstance(variable.type, Pointer)
        return expression.to(self.type_of(variable)) if is_pointer else expression

    def typed(self, value: Value, signed: bool) -> Expression:
        """An integer with the given sign; any other value in its own type."""
        if isinstance(value.type, Pointer):
            return self.use(value).to(self.typedefs.pointer(value.type))
        if isinstance(value, Constant):
            return self._constant(value, signed)
        return self.use(value).to(scalar_name(value.type, signed))

    def _constant(self, constant: Constant, signed: bool) -> Expression:
        text = literal(constant, signed)
        strength = UNARY if text.startswith(("-", "(ulong2)")) else PRIMARY
        return Expression(text, strength, scalar_name(constant.type, signed))

    def _alike(self, values: list[Value], signed: bool | None = None) -> list[Expression]:
        """The values in one C type: of the given sign, else of the first that is no constant."""
        type = values[0].type
        if isinstance(type, Pointer):
            return [self.use(each).to(self.typedefs.pointer(type)) for each in values]
        used = [None if isinstance(each, Constant) else self.use(each) for each in values]
        if signed is None:
            first = next(filter(None, used), None)
            signed = may_be_signed(type) and (first is None or not first.type.startswith("u"))
        name = scalar_name(type, signed)
        return [
            expression.to(name) if expression else self.typed(value, signed)
            for value, expression in zip(values, used, strict=True)
        ]

    def condition(self, value: Value, holds: bool = True) -> Expression:
        if holds:
            return self.use(value)
        if isinstance(value, ins.Compare) and value in self.nested:
            return self._compare(value, negated=True)
        return prefix("!", self.use(value))

    def compute(self, instruction: Instruction) -> Expression:
        """The expression that gives the instruction's result, or has its effect."""
        match instruction:
            case ins.Binary():
                return self._binary(instruction)
            case ins.Negate(operands=[value]):
                return prefix("-", self.typed(value, True))
            case ins.Compare():
                return self._compare(instruction)
            case ins.Cast(operands=[value]):
                return self._cast(instruction, value)
            case ins.Select():
                return self._select(instruction)
            case ins.Offset():
                return self._offset(instruction)
            case ins.Load():
                place = self._memory(instruction, instruction.type)
                return replace(place, text=self._marks.of(instruction) + place.text)
            case ins.Store(operands=[_, value]):
                place, mark = self._memory(instruction, value.type), self._marks.of(instruction)
                return Expression(f"{place} {mark}= {self.use(value)}", CHOICE)
            case ins.Assign(operands=[value], variable=variable):
                text = f"{self._place(variable)} = {self.for_variable(self.use(value), variable)}"
                return Expression(text, CHOICE)
            case ins.Index():
                call = f"cocl_{instruction.variable}({instruction.dimension})"
                return Expression(call, PRIMARY, "uint")
            case ins.Assembly():
                return self._assembly(instruction)
            case ins.Call():
                return self._call(instruction)
        raise instruction.unsupported(f"this use of a value ({instruction})")

    def _binary(self, binary: ins.Binary) -> Expression:
        operator, operands = _OPERATORS[binary.op], binary.operands
        signed = _is_signed_op(binary) if isinstance(binary.type, Int) else None
        match binary.op, operands[1]:
            case "xor", Constant(signed=-1) if binary.type == BOOL:
                return self.condition(operands[0], holds=False)
            case "xor", Constant(signed=-1):
                return prefix("~", self._alike(operands)[0])
            case "shl", Constant(bits=shift) if signed and shift < width(binary.type) - 1:
                operator, operands = "*", [operands[0], integer(binary.type, 1 << shift)]
            case "or", _ if signed and binary.type != BOOL:
                operator = "+"
            case "add", Constant(signed=step) if -(2**31) < step < 0:
                operator, operands = "-", [operands[0], integer(binary.type, -step)]
        if operator in ("<<", ">>"):
            left, right = self.typed(operands[0], bool(signed)), self.use(operands[1])
        else:
            left, right = self._alike(operands, signed)
        return infix(left, operator, right, left.type)

    def _compare(self, compare: ins.Compare, negated: bool = False) -> Expression:
        predicate, relation = compare.predicate, compare.predicate[-2:]
        if not isinstance(compare.operands[0].type, Float):
            left, right = self._alike(compare.operands, {"s": True, "u": False}.get(predicate[0]))
            return infix(
                left, _RELATIONS[_OPPOSITES[relation] if negated else relation], right, "bool"
            )
        left, right = self._alike(compare.operands)
        if predicate in _FLOAT_TESTS:
            test = Expression(f"{_FLOAT_TESTS[predicate]}({left}, {right})", UNARY, "bool")
        else:
            if predicate[0] == "u" and relation != "ne":  # true of NaN, as no C relation is
                relation, negated = _OPPOSITES[relation], not negated
            test = infix(left, _RELATIONS[relation], right, "bool")
        return prefix("!", test) if negated else test

    def _cast(self, cast: ins.Cast, value: Value) -> Expression:
        target = self.type_of(cast)
        if cast.op == "bitcast" and cast.type != value.type:
            source = self._alike([value])[0]
            return Expression(f"as_{target}({source})", PRIMARY, target)
        if cast.op in ("sext", "sitofp") or ("nneg" in cast.flags and width(value.type) == 32):
            return self.typed(value, signed=True).to(target)
        if cast.op in ("zext", "uitofp"):
            return self.typed(value, signed=False).to(target)
        return self.use(value).to(target)

    def _select(self, select: ins.Select) -> Expression:
        test, *choices = select.operands
        match choices:
            case [other, Constant(bits=0)] if select.type == BOOL:
                return infix(self.use(test), "&&", self.use(other), "bool")
            case [Constant(bits=1), other] if select.type == BOOL:
                return infix(self.use(test), "||", self.use(other), "bool")
        a, b = self._alike(choices)
        return Expression(
            f"{self.use(test).at(LOGIC)} ? {a.at(LOGIC)} : {b.at(LOGIC)}", CHOICE, a.type
        )

    def _element_index(self, offset: ins.Offset, element: Type) -> Expression | None:
        """The offset in elements, if it is a whole number of them."""
        index = offset.operands[1]
        if isinstance(index, Constant):
            count, rest = divmod(index.signed * offset.stride, element.size)
            fits = -(2**31) < count < 2**31
            return None if rest else self._constant(integer(Int(32) if fits else I64, count), True)
        factor, rest = divmod(offset.stride, element.size)
        if rest:
            return None
        steps = self.typed(index, signed=True)
        if offset.unsigned:
            steps = Expression(f"cocl_unsigned({steps})", PRIMARY, "long")
        if factor == 1:
            return steps
        return infix(steps.to("long"), "*", Expression(str(factor), PRIMARY), "long")

    def _offset(self, offset: ins.Offset) -> Expression:
        assert isinstance(offset.type, Pointer)
        for element in (offset.type.element, I8):
            if index := self._element_index(offset, element):
                type = self.typedefs.pointer(Pointer(offset.type.space, element))
                base = self.use(offset.operands[0]).to(type)
                # Intel's compiler follows an index into an array, and not a sum.
                if isinstance(offset.operands[0], Allocation) and base.strength == PRIMARY:
                    return Expression(f"&{base}[{index}]", UNARY, type)
                return infix(base, "+", index, type)
        raise AssertionError("any offset is a whole number of bytes")

    def _memory(self, access: ins.Access, type: Type) -> Expression:
        pointer = access.pointer
        wanted = self.typedefs.pointer(Pointer(space_of(pointer.type), type), access.alignment)
        result = scalar_name(type, may_be_signed(type))
        if access.volatile:
            wanted = f"volatile {wanted}"
        elif (
            isinstance(pointer, ins.Offset)
            and pointer in self.nested
            and access.alignment == type.size
            and (index := self._element_index(pointer, type))
        ):
            base = self.use(pointer.operands[0]).to(wanted)
            return Expression(f"{base.at(PRIMARY)}[{index}]", PRIMARY, result)
        return Expression(f"*{self.use(pointer).to(wanted).at(UNARY)}", UNARY, result)

    def _assembly(self, asm: ins.Assembly) -> Expression:
        is_wide = asm.type.size > 8
        results = ["x_", "y_", "z_", "w_"] if is_wide else ["result_"]
        values = [*results, *(str(self.typed(each, False)) for each in asm.operands)]
        bound = [f'"{code}"({each})' for code, each in zip(asm.constraints, values, strict=True)]
        parts = [
            f'"{asm.text}"',
            ", ".join(bound[: len(results)]),
            ", ".join(bound[len(results) :]),
        ]
        order, clobbers = ("", "") if asm.pure else ("volatile", ' : "memory"')
        macro = "cocl_asm_words(" if is_wide else f"cocl_asm({scalar_name(asm.type)}, "
        return Expression(f"{macro}{order}, ({' : '.join(parts)}{clobbers}))", UNARY)

    def _call(self, call: ins.Call) -> Expression:
        arguments = [str(self._argument(call, each)) for each in call.operands]
        type = scalar_name(call.type) if isinstance(call.type, Float) else ""
        mark = self._marks.of(call) if call.has_effect else ""
        return Expression(f"{mark}{call.callee}({', '.join(arguments)})", PRIMARY, type)

    def _argument(self, call: ins.Call, value: Value) -> Expression:
        """The prelude's prototypes convert an argument; a built-in's overloads do not."""
        if call.signed is None:
            return self.use(value)
        if isinstance(value.type, Pointer):
            qualifier = QUALIFIERS[value.type.space]
            return self.use(value).to(
                f"volatile {qualifier}{scalar_name(call.type, call.signed)} *"
            )
        if isinstance(value.type, Int) and value.type.size < 4:
            return Expression(str(self.use(value)), CHOICE).to(scalar_name(value.type, call.signed))
        return self.typed(value, call.signed)
