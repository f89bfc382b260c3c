"""Keeps `static texture<...>` variables, which the host binds behind the optimiser's back.

clang gives one internal linkage and no value, so that every fetch through it would fold away.
"""

import re

_TEXTURE = re.compile(r'^!\d+ = !\{ptr addrspace\(1\) (@\S+), !"texture", i32 1\}', re.M)


def expose(bitcode: bytes) -> bytes:
    """`bitcode`, with such variables like those that are not static."""
    if b"texture" not in bitcode:  # bitcode keeps its annotations as plain text
        return bitcode
    import llvmlite.binding as llvm

    context = llvm.create_context()
    ir = str(llvm.parse_bitcode(bitcode, context))
    for name in _TEXTURE.findall(ir):
        hidden = f"\n{name} = internal addrspace(1) global"
        ir = ir.replace(hidden, f"\n{name} = addrspace(1) externally_initialized global")
    return bytes(llvm.parse_assembly(ir, context).as_bitcode())
