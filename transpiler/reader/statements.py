"""Parses one instruction."""

from collections import defaultdict
from dataclasses import dataclass, field

from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.instructions import Block
from cocl.transpiler.ir.types import (
    BOOL,
    I64,
    POINTER,
    VOID,
    Pointer,
    Space,
    Struct,
    Type,
)
from cocl.transpiler.ir.values import Allocation, Constant, Function, Value, integer
from cocl.transpiler.reader.operands import (
    BINARY_OPS,
    CAST_OPS,
    FLAGS,
    Attributes,
    OperandParser,
    Scope,
)
from cocl.transpiler.reader.tokens import Unsupported, name_of, number

_ORDERINGS = frozenset({"unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"})
_CONSTRUCTS = {"indirectbr": "a computed goto", "va_arg": "a variadic function"}


class Forward(Value):
    """Stands for a local value until the whole function has been read."""


@dataclass
class Locals:
    """One function's names."""

    values: dict[str, Value] = field(default_factory=dict)
    blocks: dict[str, Block] = field(default_factory=lambda: defaultdict(lambda: Block("")))
    in_entry: bool = True  # whether the first block is being read


class StatementParser(OperandParser):
    def __init__(self, text: str, scope: Scope, names: Locals) -> None:
        super().__init__(text, scope)
        self.names = names
        self.ordering = "monotonic"  # of an atomic access, for which the caller adds fences

    def local(self, name: str, type: Type) -> Value:
        return self.names.values.get(name) or Forward(type, name=name)

    def instruction(self) -> Value:
        """The statement's value, which for `alloca` and some casts is not a new instruction."""
        self.take_all(("tail", "musttail", "notail"))
        opcode = self.take()
        flags = self.take_all(FLAGS)
        if opcode in BINARY_OPS:
            operands = self._pair()
            return ins.Binary(operands[0].type, operands, opcode, flags)
        if opcode in CAST_OPS:
            return self.cast(opcode, flags)
        parse = getattr(self, f"_parse_{opcode}", None)
        if parse is None:
            raise Unsupported(_CONSTRUCTS.get(opcode, f"the LLVM instruction '{opcode}'"))
        value: Value = parse()
        return value

    def _pair(self) -> list[Value]:
        left = self.typed_value()
        self.expect(",")
        return [left, self.value(left.type)]

    def _operands(self, count: int) -> list[Value]:
        operands = [self.typed_value()]
        while len(operands) < count:
            self.expect(",")
            operands.append(self.typed_value())
        return operands

    def _label(self) -> Block:
        self.accept(",")
        self.expect("label")
        return self.names.blocks[name_of(self.take())]

    def _path(self) -> tuple[int, ...]:
        path = []
        while self.peek() == "," and self.peek(1).isdecimal():
            self.take()
            path.append(self.integer())
        return tuple(path)

    def _alignment(self) -> int:
        """Reads the end of a memory access."""
        self.ordering = next((t for t in self.items if t in _ORDERINGS), self.ordering)
        return number(self.after("align") or "1")

    def _parse_icmp(self) -> Value:
        predicate = self.take()
        return ins.Compare(BOOL, self._pair(), predicate)

    _parse_fcmp = _parse_icmp

    def _parse_fneg(self) -> Value:
        value = self.typed_value()
        return ins.Negate(value.type, [value])

    def _parse_freeze(self) -> Value:
        return self.typed_value()

    def _parse_select(self) -> Value:
        operands = self._operands(3)
        type = operands[1].type
        return ins.Select(POINTER if isinstance(type, Pointer) else type, operands)

    def _parse_phi(self) -> Value:
        type = self.type()
        incoming: dict[Block, Value] = {}
        while self.accept("["):
            value = self.value(type)
            self.expect(",")
            incoming[self.names.blocks[name_of(self.take())]] = value
            self.expect("]")
            self.accept(",")
        return ins.Phi(type, list(incoming.values()), list(incoming))

    def _parse_extractvalue(self) -> Value:
        compound, path = self.typed_value(), self._path()
        type = compound.type
        for index in path:
            type, _ = self.member(type, index)
        return ins.Extract(type, [compound], path)

    def _parse_insertvalue(self) -> Value:
        operands = self._operands(2)
        return ins.Insert(operands[0].type, operands, self._path())

    def _parse_getelementptr(self) -> Value:
        return self.element_pointer()

    def _parse_alloca(self) -> Value:
        size = self.type().size
        counted = self.accept(",") and self.peek() != "align"
        count = self.typed_value() if counted else integer(I64, 1)
        if isinstance(count, Constant) and self.names.in_entry:
            return Allocation(Pointer(Space.PRIVATE), size * count.bits, self._alignment())
        operands = [count, integer(I64, size)]
        return ins.Call(POINTER, operands, "cocl.alloca", alignments=(self._alignment(),))

    def _parse_load(self) -> Value:
        volatile = bool(self.take_all(("atomic", "volatile")))
        type = self.type()
        self.expect(",")
        return ins.Load(type, [self.typed_value()], self._alignment(), volatile)

    def _parse_store(self) -> Value:
        volatile = bool(self.take_all(("atomic", "volatile")))
        value, pointer = self._operands(2)
        return ins.Store(VOID, [pointer, value], self._alignment(), volatile)

    def _parse_atomicrmw(self) -> Value:
        self.accept("volatile")
        op = self.take()
        operands = self._operands(2)
        return ins.Atomic(operands[1].type, operands, self._alignment(), op=op)

    def _parse_cmpxchg(self) -> Value:
        self.take_all(("weak", "volatile"))
        operands = self._operands(3)
        old = ins.Atomic(operands[1].type, operands, self._alignment(), op="cas")
        succeeded = ins.Compare(BOOL, [old, operands[1]], "eq")
        type = Struct((old.type, BOOL))
        first = ins.Insert(type, [Constant(type), old], (0,))
        return ins.Insert(type, [first, succeeded], (1,))

    def _parse_fence(self) -> Value:
        return fence()

    def _parse_call(self) -> Value:
        self.attributes()
        type = self.type()
        if self.peek() == "(":  # the signature of a variadic function
            self.skip()
        if self.accept("asm"):
            return self._assembly(type)
        callee = self.value(POINTER)
        if callee.name.startswith("llvm.experimental.noalias"):
            return Constant(VOID)
        self.expect("(")
        arguments = self.listed(self._argument, ")")
        values = [value for value, _ in arguments]
        if not isinstance(callee, Function) or callee.defined:
            prototype = (type, *(marks.passed(value.type) for value, marks in arguments))
            return ins.Invoke(type, [callee, *values], prototype)
        alignments = tuple(marks.alignment for _, marks in arguments)
        return ins.Call(type, values, callee.name, alignments=alignments)

    def _argument(self) -> tuple[Value, Attributes]:
        type, attributes = self.type(), self.attributes()
        return self.value(type), attributes

    def _assembly(self, type: Type) -> Value:
        self.take_all(("sideeffect", "alignstack", "inteldialect"))
        text = name_of(self.take())
        self.expect(",")
        constraints = tuple(filter(None, name_of(self.take()).split(",")))
        if type == VOID and not text.strip():
            return ins.Call(VOID, [], "llvm.nvvm.membar.cta")  # a barrier to the optimiser
        self.expect("(")
        inputs = [value for value, _ in self.listed(self._argument, ")")]
        return ins.Assembly(type, inputs, "asm", text=text, constraints=constraints)

    def _parse_br(self) -> Value:
        if self.peek() == "label":
            return ins.Jump(VOID, [], [self._label()])
        return ins.Branch(VOID, [self.typed_value()], [self._label(), self._label()])

    def _parse_switch(self) -> Value:
        selector, default = self.typed_value(), self._label()
        self.expect("[")
        cases, targets = [], []
        while not self.accept("]"):
            case = self.typed_value()
            if not isinstance(case, Constant):
                raise self.error("a constant")
            cases.append(case.bits)
            targets.append(self._label())
        return ins.Switch(VOID, [selector], [*targets, default], cases)

    def _parse_ret(self) -> Value:
        return ins.Leave(VOID, [] if self.accept("void") else [self.typed_value()], [])

    def _parse_unreachable(self) -> Value:
        return ins.Return(VOID, [], [])


def fence() -> ins.Call:
    return ins.Call(VOID, [], "llvm.nvvm.membar.sys")
