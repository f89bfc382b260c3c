"""Adapts a kernel's source, from a module of any version, to being checked on Oclgrind."""

import hashlib
import re

from cocl.runtime import source_map
from cocl.runtime.checking import journal
from cocl.runtime.checking.addresses import SWAPPED
from cocl.runtime.module_format import Form, Kernel, Role

_CONVERSIONS = {
    "cocl_pointer(address)": "((__global void *)COCL_SWAPPED(address))",
    "cocl_address(pointer)": "COCL_SWAPPED(pointer)",
}
# Oclgrind shows no callers. An atomic that is inlined and has no lines gets those of its call.
_ATOMIC = re.compile(r"^(?=\w+ cocl_atomic_\w+\()", re.MULTILINE)
_INLINED = "static __attribute__((always_inline, nodebug)) "


def checked_source(kernel: Kernel, form: Form) -> str:
    """The source to build, in which each line keeps its number. The journal gets its map."""
    source = kernel.sources[form]
    key = hashlib.sha256(source.encode()).hexdigest()[:16]
    code = source_map.code_of(source)
    body = code[code.index("__kernel ") :]
    reuses_memory = any(each.role is Role.MALLOC for each in kernel.arguments)
    journal.note(
        journal.Built(
            key,
            kernel.display_name,
            source_map.sites_of(source),
            orders_blocks=reuses_memory or bool(re.search(r"cocl_fence(_system)?\(", code)),
            orders_threads=reuses_memory or ("cocl_fence" in code and "COCL_YIELD" in body),
        )
    )
    for macro, value in _CONVERSIONS.items():
        code = re.sub(f"#define {re.escape(macro)}.*", f"#define {macro} {value}", code)
    offsets = (each.name for each in kernel.arguments if each.role is Role.OFFSET)
    prologue = "".join(f" {each} = COCL_SWAPPED({each});" for each in offsets)
    head = (
        f'#define COCL_SWAPPED(address) {SWAPPED}\n#define COCL_PROLOGUE{prologue}\n#line 1 "{key}"'
    )
    return f"{head}\n{_ATOMIC.sub(_INLINED, code)}"
