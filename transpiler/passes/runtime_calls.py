"""Binds the device's part of the CUDA runtime to the memory that the host keeps for it.

`malloc` and `free` are in the prelude. Launches are in cuda_device_runtime_api.h, which only needs
to find the launch queue, and a place for the thread's last error.
"""

from cocl.runtime.module_format import Role
from cocl.transpiler.ir.builder import Builder, inserting, rewrite
from cocl.transpiler.ir.instructions import Call, Instruction
from cocl.transpiler.ir.kernel import Kernel
from cocl.transpiler.ir.types import BOOL, I32, I64, Pointer, Space
from cocl.transpiler.ir.values import Allocation, Value, integer


def lower_runtime_calls(kernel: Kernel) -> None:
    last_error = Allocation(Pointer(Space.PRIVATE), 4, 4, name="last_error")

    def heap(builder: Builder) -> list[Value]:
        address = kernel.argument(Role.MALLOC)
        return [builder.global_pointer(address), address]

    def lower(builder: Builder, call: Instruction) -> Value | None:
        match call:
            case Call(callee="cocl.malloc"):
                address = builder.call("cocl_allocate", I64, *heap(builder), *call.operands)
                return builder.global_pointer(address)
            case Call(callee="cocl.free", operands=[block]):
                address = builder.address_of(block)
                return builder.call("cocl_deallocate", BOOL, *heap(builder), address)
            case Call(callee="cocl.launch_queue"):
                return builder.global_pointer(kernel.argument(Role.LAUNCHES))
            case Call(callee="cocl.last_error"):
                return last_error
        return None

    rewrite(kernel, lower)
    if last_error in kernel.operands(Allocation):
        with inserting(kernel.entry, 0) as builder:
            builder.store(last_error, integer(I32, 0), 4)
