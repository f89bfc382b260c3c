"""Works around a fault of clang's with `static __device__` variables in relocatable code.

Such a variable gets a suffix that makes its name unique once host code names it. A kernel that
comes earlier in the source has been emitted by then, and refers to the name without the suffix.
"""

import re

_SUFFIXED = re.compile(r"^(@\w+)(__static__\w+) = ", re.M)


def unite(bitcode: bytes) -> bytes:
    """`bitcode`, with every reference to such a variable under the suffixed name."""
    if b"__static__" not in bitcode:  # bitcode keeps its symbols' names as plain text
        return bitcode
    import llvmlite.binding as llvm

    context = llvm.create_context()
    ir = str(llvm.parse_bitcode(bitcode, context))
    for name, suffix in _SUFFIXED.findall(ir):
        ir = re.sub(rf"^{name} = external .*\n", "", ir, flags=re.M)
        ir = re.sub(rf"{name}(?![\w.$])", name + suffix, ir)
    return bytes(llvm.parse_assembly(ir, context).as_bitcode())
