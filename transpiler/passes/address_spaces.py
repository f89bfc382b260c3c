"""Gives each of CUDA's generic pointers an OpenCL address space.

A pointer that may lead to several spaces, and any pointer in memory, is instead an *address*: a
64-bit integer whose top two bits tell the space. An access through one branches on those bits.
"""

from collections.abc import Callable
from copy import copy
from functools import partial

from cocl.runtime.module_format import Role
from cocl.transpiler.analysis.points_to import NULL, PointsTo, Roots
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import Builder, inserting, rewrite
from cocl.transpiler.ir.instructions import Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I64, POINTER, Pointer, Space, Type, space_of
from cocl.transpiler.ir.values import Constant, Value
from cocl.transpiler.passes.arena import fill_arena

TAG_SHIFT = 62  # these three are also in the prelude's addresses.cl
SHARED_TAG = 1
PRIVATE_TAG = 2

_TAGS = {Space.SHARED: SHARED_TAG, Space.PRIVATE: PRIVATE_TAG, Space.GLOBAL: 0}
_GLOBAL, _PRIVATE = Pointer(Space.GLOBAL), Pointer(Space.PRIVATE)


def assign_address_spaces(kernel: Kernel, points_to: PointsTo) -> None:
    _Assignment(kernel, points_to).run()


def _spaces(objects: Roots) -> set[Space]:
    """Constant memory is also global memory, so a pointer that may lead to others takes it so."""
    spaces = {space_of(root.type) for root in objects - {NULL}}
    if spaces == {Space.CONSTANT} and NULL not in objects:
        return spaces
    return {Space.GLOBAL if each is Space.CONSTANT else each for each in spaces} or {Space.GLOBAL}


class _Assignment:
    def __init__(self, kernel: Kernel, points_to: PointsTo) -> None:
        self.kernel = kernel
        pointers = (v for v in kernel.users().keys() | kernel.instructions() if _is_pointer(v))
        self.objects = {pointer: points_to.objects(pointer) for pointer in pointers}
        self.arena_offsets = fill_arena(kernel, points_to)

    def run(self) -> None:
        phis = [phi for phi in self.kernel.find(ins.Phi) if phi.type == POINTER]
        rewrite(self.kernel, self._lower)
        for phi in phis:
            for index, source in enumerate(phi.sources):
                with inserting(source, -1) as builder:
                    phi.operands[index] = self._convert(builder, phi.operands[index], phi.type)

    def _representation(self, objects: Roots) -> Type:
        """A pointer into one space, or an address. Only global memory has a null pointer."""
        space, *others = _spaces(objects)
        may_be_null = NULL in objects and space is not Space.GLOBAL
        in_arena = not objects.isdisjoint(self.arena_offsets)
        return I64 if others or may_be_null or in_arena else Pointer(space)

    def _lower(self, builder: Builder, instruction: Instruction) -> Value | None:
        if not _is_pointer(instruction):
            return self._lower_use(builder, instruction)
        objects = self.objects[instruction]
        result = self._lower_pointer(builder, instruction, self._representation(objects))
        if result is not None:
            self.objects[result] = self.objects.get(result, frozenset()) | objects
        return result

    def _lower_pointer(self, builder: Builder, pointer: Instruction, type: Type) -> Value | None:
        convert = partial(self._convert, builder)
        match pointer:
            case ins.Phi():
                pointer.type = type
            case ins.Select(operands=[condition, a, b]):
                return builder.select(condition, convert(a, type), convert(b, type))
            case ins.Offset(operands=[base, index]) if type == I64:
                step = builder.resize(index, I64, signed=True)
                if pointer.stride != 1:
                    step = builder.binary("mul", step, pointer.stride)
                return builder.binary("add", convert(base, I64), step)
            case ins.Offset(operands=[base, index]):
                return builder.offset(convert(base, type), index, pointer.stride)
            case ins.Cast(op="inttoptr", operands=[address]) | ins.Recover(operands=[address]):
                return convert(address, type)
            case ins.Access():
                pointer.type = I64
                return convert(self._access(builder, pointer), type)
        return None

    def _lower_use(self, builder: Builder, user: Instruction) -> Value | None:
        convert = partial(self._convert, builder)
        match user:
            case ins.Access():
                return self._access(builder, user)
            case ins.Cast(op="ptrtoint" | "ptrtoaddr", operands=[pointer]):
                return convert(pointer, I64)
            case ins.Compare(operands=[a, b]) if _is_pointer(a) or _is_pointer(b):
                # A driver may take a global pointer for non-null because it is offset from a base.
                if not a.type == b.type == Pointer(Space.SHARED) or user.predicate[0] == "s":
                    user.operands = [convert(a, I64), convert(b, I64)]
            case ins.Call(callee="cocl_printf"):
                user.operands[-1] = convert(user.operands[-1], _PRIVATE)
        return None

    def _access(self, builder: Builder, access: ins.Access) -> Value:
        values = [
            self._convert(builder, v, I64) if _is_pointer(v) else v for v in access.operands[1:]
        ]
        spaces = _spaces(self.objects[access.pointer])
        if spaces == {Space.CONSTANT} and (access.volatile or not isinstance(access, ins.Load)):
            spaces = {Space.GLOBAL}

        def access_in(space: Space) -> Value:
            specific = copy(access)
            specific.operands = [self._convert(builder, access.pointer, Pointer(space)), *values]
            return builder.add(specific)

        if len(spaces) == 1:
            return access_in(*spaces)
        cases: dict[int, Callable[[], Value]] = {
            tag: partial(access_in, space) for space, tag in _TAGS.items() if space in spaces
        }
        return builder.choose(builder.binary("lshr", access.pointer, TAG_SHIFT), cases)

    def _convert(self, builder: Builder, value: Value, type: Type) -> Value:
        if value.type == type and value not in self.arena_offsets:
            return value
        address = self._address(builder, value)
        if type == I64:
            return address
        if type == _PRIVATE:
            return builder.apply("cocl_private_pointer", type, self.kernel.arena, address)
        if type == _GLOBAL:
            return builder.global_pointer(address)
        return builder.apply("cocl_shared_pointer", type, address)

    def _address(self, builder: Builder, pointer: Value) -> Value:
        match pointer:
            case Value(type=type) if type == I64:
                return pointer
            case Constant():
                return Constant(I64)
            case ins.Call(callee="cocl_pointer", operands=[address]):
                return address
        match space_of(pointer.type):
            case Space.SHARED:
                return builder.apply("cocl_shared_address", I64, pointer)
            case Space.CONSTANT:
                segment = map(self.kernel.argument, (Role.CONSTANTS, Role.DATA))
                return builder.apply("cocl_constant_address", I64, *segment, pointer)
            case Space.PRIVATE:
                return Constant(I64, (PRIVATE_TAG << TAG_SHIFT) + self.arena_offsets[pointer])
        return builder.apply("cocl_address", I64, pointer)


def _is_pointer(value: Value) -> bool:
    return isinstance(value.type, Pointer)
