"""Mends the linkage that clang's device pass gives to two kinds of `static` variable."""

import re

_SUFFIXED = re.compile(r"^(@\w+)(__static__\w+) = ", re.M)
_TEXTURE = re.compile(r'^!\d+ = !\{ptr addrspace\(1\) (@\S+), !"texture", i32 1\}', re.M)


def mended(bitcode: bytes) -> bytes:
    # Bitcode keeps its symbols' names and its annotations as plain text.
    if b"__static__" not in bitcode and b"texture" not in bitcode:
        return bitcode
    import llvmlite.binding as llvm  # slow to load, and a plain link needs none of it

    context = llvm.create_context()
    ir = _expose_textures(_unite_statics(str(llvm.parse_bitcode(bitcode, context))))
    return bytes(llvm.parse_assembly(ir, context).as_bitcode())


def _unite_statics(ir: str) -> str:
    """In relocatable code, a `static __device__` variable gets a unique suffix once host code
    names it. A kernel that comes earlier in the source refers to the name without the suffix."""
    for name, suffix in _SUFFIXED.findall(ir):
        ir = re.sub(rf"^{name} = external .*\n", "", ir, flags=re.M)
        ir = re.sub(rf"{name}(?![\w.$])", name + suffix, ir)
    return ir


def _expose_textures(ir: str) -> str:
    """The host binds a `static texture<...>` behind the optimiser's back. With internal linkage
    and no value, every fetch through it would fold away."""
    for name in _TEXTURE.findall(ir):
        hidden = f"\n{name} = internal addrspace(1) global"
        ir = ir.replace(hidden, f"\n{name} = addrspace(1) externally_initialized global")
    return ir
