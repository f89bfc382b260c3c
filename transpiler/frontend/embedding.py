"""Writes bytes, and whole compiled units, into sources that the host's compiler takes."""

_SPELLINGS = {
    **{byte: chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}" for byte in range(256)},
    ord("\n"): r"\n",
    ord("\t"): r"\t",
    ord('"'): r"\"",
    ord("\\"): r"\\",
    ord("?"): r"\077",  # which could start a trigraph
}
_BYTES_IN_A_LINE = 64


def quoted(data: bytes) -> str:
    """A string literal, of C or of the assembler."""
    return f'"{data.decode("latin-1").translate(_SPELLINGS)}"'


def host_source(assembly: bytes, section: str, container: bytes) -> bytes:
    """C++ that compiles to `assembly`, with `container` at the end of `section`."""
    starts = range(0, len(container), _BYTES_IN_A_LINE)
    lines = [
        b".pushsection .text",
        *assembly.split(b"\n"),
        f'.section {section}, "a"'.encode(),
        *(f".ascii {quoted(container[at : at + _BYTES_IN_A_LINE])}".encode() for at in starts),
        b".popsection",
    ]
    literals = (quoted(line + b"\n") for line in lines)
    return "\n".join(["// Written by cocl-compile -cuda.", "__asm__(", *literals, ");\n"]).encode()
