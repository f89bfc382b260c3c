"""Turns calls of CUDA's built-ins into instructions of our IR, or into calls of the prelude."""

from functools import partial

from cocl.runtime.module_format import Role
from cocl.transpiler.ir import instructions as ins
from cocl.transpiler.ir.builder import REMOVED, Builder, rewrite
from cocl.transpiler.ir.instructions import Call, Instruction, Wait
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import I32, I64, VOID
from cocl.transpiler.ir.values import Constant, Value
from cocl.transpiler.passes.address_spaces import PRIVATE_TAG, SHARED_TAG, TAG_SHIFT

_INDICES = {"tid": "threadIdx", "ntid": "blockDim", "ctaid": "blockIdx", "nctaid": "gridDim"}
_FENCES = {"cta": "cocl_fence_block", "gl": "cocl_fence", "sys": "cocl_fence_system"}
_HINTS = ("lifetime", "assume", "invariant", "prefetch", "donothing", "sideeffect", "var")


def lower_cuda_calls(kernel: Kernel) -> None:
    rewrite(kernel, partial(_lower, kernel))


def is_fence(instruction: Instruction) -> bool:
    """Whether it is one that this pass has made."""
    return isinstance(instruction, Call) and instruction.callee in _FENCES.values()


def _lower(kernel: Kernel, builder: Builder, call: Instruction) -> Value | None:
    if not isinstance(call, Call):
        return None
    match call.callee.split("."):
        case ["llvm", hint, *_] if hint in _HINTS:
            return REMOVED
        case ["llvm", "nvvm", "read", "ptx", "sreg", register, axis] if register in _INDICES:
            return builder.index(_INDICES[register], "xyz".index(axis))
        case ["llvm", "nvvm", "isspacep", space]:
            return _is_in(kernel, builder, call.operands[0], space)
        case ["llvm", "nvvm", "membar", scope]:
            return builder.call(_FENCES[scope], VOID)
        case ["llvm", "nvvm", *words]:
            return _sync(builder, call, words)
        case ["cocl", "atomic", op]:
            return builder.add(ins.Atomic(call.type, call.operands, call.type.size, op=op))
    return None


def _is_in(kernel: Kernel, builder: Builder, pointer: Value, space: str) -> Value:
    address = builder.address_of(pointer)
    tag = builder.binary("lshr", address, TAG_SHIFT)
    if space in ("shared", "local"):
        return builder.compare("eq", tag, SHARED_TAG if space == "shared" else PRIVATE_TAG)
    offset = builder.binary("sub", address, kernel.argument(Role.DATA))
    constant = builder.compare("ult", offset, kernel.layout.constant_size)
    if space == "const":
        return constant
    return builder.select(constant, 0, builder.compare("eq", tag, 0))


def _sync(builder: Builder, call: Call, words: list[str]) -> Value | None:
    def sync(wait: Wait, *operands: Value, mode: str = "") -> Value:
        return builder.add(ins.Sync(call.type, list(operands), wait, mode))

    match words, call.operands:
        case ["barrier", "cta", "sync", *_, "all"], [Constant(bits=0)]:
            return sync(Wait.BARRIER)
        case ["bar", "warp", "sync"], [mask]:
            return sync(Wait.WARP, mask)
        case ["shfl", "sync", mode, "i32"], operands:
            return sync(Wait.SHUFFLE, *operands, mode=mode)
        case ["vote", "ballot", "sync"], [mask, predicate]:
            return sync(Wait.BALLOT, mask, builder.resize(predicate, I32))
        case ["match", "any", "sync", _], [mask, value]:
            return sync(Wait.MATCH, mask, builder.resize(value, I64))
        case ["redux", "sync", mode], [value, mask] if call.type == I32:
            return sync(Wait.REDUCE, mask, value, mode=mode)
        case ["activemask"], []:
            return sync(Wait.ACTIVE)
        case ["barrier0", "popc"], [predicate]:
            return sync(Wait.COUNT, predicate)
        case ["barrier", "cta", "red", "popc", *_, "all"], [Constant(bits=0), predicate]:
            return sync(Wait.COUNT, builder.resize(predicate, I32))
    return None
