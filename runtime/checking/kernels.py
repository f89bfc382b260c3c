"""Adapts a kernel's source, from a module of any version, to being checked on Oclgrind."""

import hashlib
import re

from cocl.runtime import source_map
from cocl.runtime.checking import journal
from cocl.runtime.checking.addresses import SWAPPED
from cocl.runtime.module_format import Form, Kernel, Role

_HEAD = """\
#define COCL_SWAPPED(address) {swapped}
#define COCL_PROLOGUE long cocl_ticks = 0; {offsets}
#define __builtin_readcyclecounter() 0
#line 1 "{key}"
"""
# Patterns and their replacements. None moves a line.
_EDITS = {
    r"(#define cocl_pointer\(address\)).*": r"\1 ((__global void *)COCL_SWAPPED(address))",
    r"(#define cocl_address\(pointer\)).*": r"\1 COCL_SWAPPED(pointer)",
    # Oclgrind shows no callers. An atomic that is inlined and has no lines gets those of its call.
    r"(?m)^(?=\w+ cocl_atomic_\w+\()": "static __attribute__((always_inline, nodebug)) ",
}
_CLOCK = re.compile(r"\bcocl_(clock|global_timer)\(\)")
_TICK = "(cocl_ticks += 1 << 16)"  # Oclgrind has no clock, and a wait for one should end soon


def checked_source(kernel: Kernel, form: Form) -> str:
    """The source to build. The journal gets its map."""
    source = kernel.sources[form]
    key = hashlib.sha256(source.encode()).hexdigest()[:16]
    prelude, keyword, body = source_map.code_of(source).partition("\n__kernel ")
    reuses_memory = any(each.role is Role.MALLOC for each in kernel.arguments)
    journal.note(
        journal.Built(
            key,
            kernel.display_name,
            source_map.sites_of(source),
            orders_blocks=reuses_memory or bool(re.search(r"cocl_fence(_system)?\(", prelude)),
            orders_threads=reuses_memory or ("cocl_fence" in prelude and "COCL_YIELD" in body),
        )
    )
    for pattern, replacement in _EDITS.items():
        prelude = re.sub(pattern, replacement, prelude)
    names = (each.name for each in kernel.arguments if each.role is Role.OFFSET)
    offsets = " ".join(f"{each} = COCL_SWAPPED({each});" for each in names)
    head = _HEAD.format(swapped=SWAPPED, offsets=offsets, key=key)
    return head + prelude + keyword + _CLOCK.sub(_TICK, body)
