"""What can be told from a mangled symbol."""

import re

_LENGTH = re.compile(r"\d+")
_LOCAL_SUFFIX = re.compile(r"E(\d+)(\w+?)(?:_\d)?$")


def is_virtual_table(symbol: str) -> bool:
    """Whether it names a class's tables, or those in use while it is constructed as a base."""
    return symbol.startswith(("_ZTV", "_ZTC"))


def source_name(symbol: str) -> str:
    """The unqualified name of a variable or function, as far as a glance at `symbol` can tell."""
    symbol = symbol.partition(".")[0] or symbol
    if symbol.startswith("_ZZ"):  # a function's static variable: its name comes last
        for start in reversed([match.start() for match in re.finditer("E", symbol)]):
            local = _LOCAL_SUFFIX.match(symbol, start)
            if local and len(local[2]) == int(local[1]):
                return local[2]
    if not symbol.startswith("_Z"):
        return symbol
    name, rest = symbol, symbol[2:].lstrip("NLK")
    while length := _LENGTH.match(rest):
        end = length.end() + int(length[0])
        name, rest = rest[length.end() : end], rest[end:].removeprefix("L")
        if not symbol.startswith("_ZN"):
            break
    return name
