"""Replaces each `asm` statement by what its PTX means.

Registers, braces and the carry flag last from one statement to the next, as they do under nvcc,
which pastes the texts into one function.
"""

import re
from collections import ChainMap
from collections.abc import Sequence
from typing import TypeVar

from cocl.transpiler import limits
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import REMOVED, Builder, forget_unreachable, rewrite
from cocl.transpiler.ir.instructions import Assembly, Block, Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import VOID, Int, Pointer, Struct, Type, width
from cocl.transpiler.ir.values import Constant, Value
from cocl.transpiler.ptx import syntax
from cocl.transpiler.ptx.addresses import resolve_addresses
from cocl.transpiler.ptx.instructions import NAMES, has_effect, meaning_of
from cocl.transpiler.ptx.instructions.matrices import choose_fragment_loads
from cocl.transpiler.ptx.instructions.named_barriers import reset_named_barriers
from cocl.transpiler.ptx.operation import Operation
from cocl.transpiler.ptx.parser import parse
from cocl.transpiler.ptx.registers import Register, Registers
from cocl.transpiler.ptx.special_registers import compute_thread_rank
from cocl.transpiler.ptx.syntax import InvalidPTX, Name
from cocl.transpiler.ptx.terms import Term
from cocl.transpiler.ptx.types import PRED, TYPES

T = TypeVar("T")

_JUMPS = ("bra", "exit", "ret", "trap", "brkpt")
INSTRUCTION_NAMES = NAMES.union(_JUMPS)

_WIDTHS = {"b": 1, "c": 16, "h": 16, "r": 32, "f": 32, "l": 64, "d": 64, "q": 128}
_PLACEHOLDER = re.compile(r"\$(\d+|\$|\{[^}]*\})")


def lower_inline_ptx(kernel: Kernel) -> None:
    choose_fragment_loads(kernel)
    if kernel.find(Assembly):
        lowering = _Lowering(kernel)
        rewrite(kernel, lowering.lower)
        forget_unreachable(kernel)
        lowering.registers.connect(kernel)
        resolve_addresses(kernel)
        reset_named_barriers(kernel)
        compute_thread_rank(kernel)


class _Lowering:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.registers = Registers()
        self.scope: ChainMap[str, Register] = ChainMap()  # replaced, and never changed
        self.entering: dict[Block, ChainMap[str, Register]] = {}
        self.operands: dict[str, Register] = {}
        self.builder = Builder(kernel.entry)

    def lower(self, builder: Builder, statement: Instruction) -> Value | None:
        self.builder = builder
        self.scope = self.entering.pop(builder.block, self.scope)
        if isinstance(statement, ins.Terminator):
            self.entering.update(dict.fromkeys(statement.targets, self.scope))
        if not isinstance(statement, Assembly):
            return None
        try:
            self._run(parse(self._bind(statement)))
        except InvalidPTX as cause:
            raise statement.error(f"in inline PTX: {cause}") from None
        return self._result(statement.type)

    def _bind(self, statement: Assembly) -> str:
        """Give each operand a register, and return the text with their names and the constants."""
        codes = [each.lstrip("=&") for each in statement.constraints if not each.startswith("~")]
        outputs = _outputs(statement.type)
        if len(codes) != len(outputs) + len(statement.operands):
            raise InvalidPTX("an operand in memory is not supported")
        self.operands = {}
        spellings = {"$": "$", "{:uid}": ""}
        values = [*(Constant(Int(width(type))) for type in outputs), *statement.operands]
        for index, (code, value) in enumerate(zip(codes, values, strict=True)):
            spellings[str(index)] = name = f"%{code if code.isdecimal() else index}"
            if code in ("n", "i") and isinstance(value, Constant):
                is_integer = isinstance(value.type, Int) and value.type.bits > 1
                spellings[str(index)] = str(value.signed if is_integer else value.bits)
                continue
            if code in _WIDTHS:
                self.operands[name] = Register(name, Int(_WIDTHS[code]))
            elif name not in self.operands:
                raise InvalidPTX(f"operand {index} does not fit the constraint '{code}'")
            self._write(self.operands[name], self._to_bits(value, self.operands[name].type))

        def spelling(placeholder: re.Match[str]) -> str:
            if placeholder[1] not in spellings:
                raise InvalidPTX("an operand has a modifier; write a register's '%' as '%%'")
            return spellings[placeholder[1]]

        return _PLACEHOLDER.sub(spelling, statement.text)

    def _to_bits(self, value: Value, type: Int) -> Value:
        if isinstance(value.type, Pointer):
            value = self.builder.cast("ptrtoint", value, Int(64))
        return Term(self.builder, value).raw.to(type.bits).value

    def _from_bits(self, index: int, type: Type) -> Value:
        bits = self.registers.read(self.builder.block, self.operands[f"%{index}"])
        term = Term(self.builder, bits).to(width(type))
        if isinstance(type, Pointer):
            return self.builder.cast("inttoptr", term.value, type)
        return term.viewed_as(type).value

    def _result(self, type: Type) -> Value:
        values = [self._from_bits(*each) for each in enumerate(_outputs(type))]
        if not isinstance(type, Struct):
            return values[0] if values else REMOVED
        result: Value = Constant(type)
        for index, value in enumerate(values):
            result = self.builder.add(ins.Insert(type, [result, value], (index,)))
        return result

    def _write(self, register: Register, value: Value) -> None:
        self.registers.write(self.builder.block, register, value)

    def _run(self, statements: Sequence[syntax.Statement]) -> None:
        for statement, labels in _with_labels(statements):
            match statement:
                case syntax.Brace():
                    self.scope = _passing(statement, self.scope)
                case syntax.Declaration():
                    self._declare(statement)
                case syntax.Label():
                    self.builder.continue_in(labels[statement.name])
                case syntax.Instruction(name=name) if name in _JUMPS:
                    self._leave(self._operation(statement), labels)
                case syntax.Instruction():
                    self._execute(self._operation(statement))

    def _declare(self, declaration: syntax.Declaration) -> None:
        if declaration.type not in TYPES:
            raise InvalidPTX(f"a register of the type '.{declaration.type}' is not supported")
        self.scope = self.scope.copy()
        for name in declaration.names:
            self.scope[name] = register = Register(name, Int(TYPES[declaration.type].bits))
            self._write(register, Constant(register.type))

    def _operation(self, instruction: syntax.Instruction) -> Operation:
        scope = self.scope.new_child(self.operands)
        return Operation(instruction, self.kernel, self.builder, self.registers, scope)

    def _leave(self, op: Operation, labels: ChainMap[str, Block]) -> None:
        if op.name == "bra":
            label = op.operand()
            if not isinstance(label, Name) or label.name not in labels:
                raise op.error("needs a label of the same asm statement")
            target = labels[label.name]
        else:
            ending = Builder(target := Block(op.name))
            ending.locate = self.builder.locate
            if op.name in ("trap", "brkpt"):
                ending.call("llvm.trap", VOID)
            ending.ret()
        op.option("uni")
        op.finish()
        following = Block("after")
        if op.instruction.guard:
            self.builder.branch(op.read(op.instruction.guard, PRED).value, target, following)
        else:
            self.builder.jump(target)
        self.registers.carry_over(self.builder.block, following)
        self.builder.block = following

    def _execute(self, op: Operation) -> None:
        builder, start = self.builder, self.builder.block
        meaning = meaning_of(op.instruction)
        guard = op.read(op.instruction.guard, PRED) if op.instruction.guard else None
        if guard and has_effect(op.instruction):
            with builder.when(guard.value):
                meaning(op)
                end = builder.block
            for register, value in op.writes.items():
                phi = ins.Phi(register.type, [op.held(register).value, value], [start, end])
                op.writes[register] = builder.add(phi)
        else:
            meaning(op)
            if guard:
                for register, value in op.writes.items():
                    op.writes[register] = guard.pick(guard.like(value), op.held(register)).value
        op.finish()
        if builder.block is not start:
            self.registers.carry_over(start, builder.block)
        for register, value in op.writes.items():
            self._write(register, value)


def _outputs(type: Type) -> tuple[Type, ...]:
    return type.fields if isinstance(type, Struct) else () if type == VOID else (type,)


def _passing(brace: syntax.Brace, scope: ChainMap[str, T]) -> ChainMap[str, T]:
    """The scope that follows `brace`."""
    if brace.opens and len(scope.maps) > limits.NESTING:
        raise InvalidPTX(f"braces nest more than {limits.NESTING} levels")
    return scope.new_child() if brace.opens else scope.parents


def _with_labels(
    statements: Sequence[syntax.Statement],
) -> list[tuple[syntax.Statement, ChainMap[str, Block]]]:
    """Each statement with the labels that it sees, those further on too."""
    labels: ChainMap[str, Block] = ChainMap()
    pairs = []
    for statement in statements:
        if isinstance(statement, syntax.Brace):
            labels = _passing(statement, labels)
        elif isinstance(statement, syntax.Label):
            if statement.name in labels.maps[0]:
                raise InvalidPTX(f"the label '{statement.name}' is defined twice")
            labels[statement.name] = Block(statement.name)
        pairs.append((statement, labels))
    return pairs
