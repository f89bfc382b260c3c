"""Lays out a module's variables and literals, and builds their initial image."""

from cocl.runtime import module_format
from cocl.transpiler import limits
from cocl.transpiler.errors import CompileError
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.kernel import Layout
from cocl.transpiler.ir.types import Compound, Space, align_up
from cocl.transpiler.ir.values import Aggregate, Bytes, Constant, Function, Global, Value
from cocl.transpiler.symbols import source_name

_SEGMENT_ALIGNMENT = 256


def build_segment(variables: list[Global]) -> tuple[module_format.Segment, Layout]:
    stored = [v for v in variables if v.initializer is not None and v.space is not Space.SHARED]
    # Zeroed variables go last, so that they take no room in the image.
    stored.sort(key=lambda v: (v.space is not Space.CONSTANT, _is_zero(v.initializer)))
    layout, size = Layout(), 0
    for variable in stored:
        if variable.alignment > _SEGMENT_ALIGNMENT:
            raise _unsupported(variable, f"an alignment above {_SEGMENT_ALIGNMENT} bytes")
        layout.offsets[variable] = align_up(size, variable.alignment)
        size = layout.offsets[variable] + max(variable.size, 1)
        if variable.space is Space.CONSTANT:
            layout.constant_size = size
    if layout.constant_size > limits.CONSTANT_BYTES:
        raise CompileError(
            f"the __constant__ variables take {layout.constant_size} bytes, and CUDA allows "
            f"{limits.CONSTANT_BYTES}"
        )
    image = _Image(layout)
    for variable, offset in layout.offsets.items():
        image.write(variable, variable.initializer, offset)
    named = tuple(
        module_format.Variable(each.name, layout.offsets[each], each.size)
        for each in stored
        if each.visible
    )
    segment = module_format.Segment(
        size, layout.constant_size, bytes(image.data), tuple(image.relocations), named
    )
    return segment, layout


class _Image:
    def __init__(self, layout: Layout) -> None:
        self.data = bytearray()
        self.relocations: list[int] = []
        self._offsets = layout.offsets

    def write(self, owner: Global, value: Value | None, offset: int) -> None:
        if value is None or _is_zero(value):
            return
        if isinstance(value, Aggregate) and isinstance(value.type, Compound):
            for index, member in enumerate(value.members):
                self.write(owner, member, offset + value.type.member(index)[1])
            return
        if isinstance(value, Bytes):
            data = value.data
        elif isinstance(value, Constant):
            data = value.bits.to_bytes(value.type.size, "little")
        elif (number := _absolute(value)) is not None:
            data = number.to_bytes(8, "little")
        else:
            data = (self._address(owner, value) % 2**64).to_bytes(8, "little")
            self.relocations.append(offset)
        if offset + len(data) > limits.INITIALIZED_BYTES:
            raise CompileError(
                f"with '{source_name(owner.name)}', the device variables that have initialisers "
                f"take more than {limits.INITIALIZED_BYTES >> 20} MiB"
            )
        self.data += bytes(offset - len(self.data)) + data

    def _address(self, owner: Global, value: Value) -> int:
        """A constant address, as an offset into the segment."""
        match value:
            case Global() if value in self._offsets:
                return self._offsets[value]
            case ins.Offset(operands=[base, Constant() as index]):
                return self._address(owner, base) + index.signed * value.stride
            case ins.Cast(op="ptrtoint", operands=[pointer]) if value.type.size == 8:
                return self._address(owner, pointer)
        raise _unsupported(owner, "an address that is not that of a device variable")


def _absolute(value: Value) -> int | None:
    """A constant of 64 bits that does not depend on where the segment is."""
    match value:
        case Function(address=number) | Constant(bits=number):
            return number
        case ins.Cast(op="ptrtoint" | "inttoptr", operands=[operand]) if value.type.size == 8:
            return _absolute(operand)
    return None


def _is_zero(value: Value | None) -> bool:
    return isinstance(value, Constant) and value.bits == 0


def _unsupported(variable: Global, construct: str) -> CompileError:
    name = source_name(variable.name)
    return CompileError(f"{construct} is not supported in the device variable '{name}'")
