"""A target takes any bytes, and raises only if its parser neither reads nor refuses them well."""

import os
import re
import shlex
import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import llvmlite.binding as llvm

from cocl.cli.conformance.cases import suite_dir
from cocl.cli.driver import device_link, parser, table, words
from cocl.runtime import linking, module_format
from cocl.runtime.module_format import Content, FormatError
from cocl.transpiler.errors import CompileError
from cocl.transpiler.limits import room_to_recurse
from cocl.transpiler.pipeline import translate
from cocl.transpiler.reader.module import read_module

TOKEN = re.compile(rb"\s*[-.%@]?\w+|\s*\S|\s+")
EXTREMES = [b" 0", b" -1", b" 255", b" 4294967296", b" " + b"9" * 30, b" null", b"\0", b"\xff"]


@dataclass
class Target:
    run: Callable[[bytes], None]
    seeds: list[bytes]

    @cached_property
    def tokens(self):
        return sorted({*EXTREMES, *(token for seed in self.seeds for token in TOKEN.findall(seed))})


def mutated(data, target, random):
    """`data`, with a token or two replaced by their like, by others, or by nothing."""
    tokens = TOKEN.findall(data) or [b""]
    for _ in range(random.randint(1, 2)):
        place = random.randrange(len(tokens))
        alike = [each for each in target.tokens if _shape(each) == _shape(tokens[place])]
        choices = random.choice([alike, alike, alike, target.tokens, [b"", tokens[place] * 2]])
        tokens[place] = random.choice(choices or target.tokens)
    return b"".join(tokens)


def _shape(token):
    return re.sub(rb"\d", b"0", token.lstrip()[:1])


def translated(ir):
    """The module for LLVM's text `ir`."""
    head = 'target triple = "nvptx64-nvidia-cuda"\n'
    with llvm.create_context() as context, llvm.parse_assembly(head + ir, context) as module:
        module.verify()
        bitcode = module.as_bitcode()
    return translate([bitcode])


def ir(data):
    """The reader takes any text, and all that LLVM finds valid goes the whole way."""
    text = data.decode(errors="replace").replace("\0", "")
    with suppress(CompileError), room_to_recurse():
        read_module(text)
    text = text.replace('"nvvm.', '"')  # LLVM exits if one of these attributes is malformed
    try:
        with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
            module.verify()
    except (RuntimeError, UnicodeError):
        return
    with suppress(CompileError):
        module_format.decode(module_format.encode(translated(text)))


REGISTERS = b""".reg .b16 e, h, i, j; .reg .b32 a, b, c, d, f, s, t; .reg .b64 A, B, C, D, F;
    .reg .pred p, q; mov.b32 a, $0; mov.b64 A, $1;"""
ASM_KERNEL = """
define ptx_kernel void @k(ptr %p, i32 %x) "uniform-work-group-size"="true" {{
  %y = call i32 asm sideeffect "{}", "=r,l,0"(ptr %p, i32 %x)
  store i32 %y, ptr %p
  ret void
}}"""
PTX = [
    *re.findall(rb'X\(0x\w+, "(.*?)"', (suite_dir() / "math" / "ptx_instructions.cu").read_bytes()),
    b"l: @!p bra l; { .reg .u32 r<4>; @q exit; } trap; add.u32 d, a, (1 << 2) * -3;",
    b"@p ld.acquire.gpu.shared.v2.u32 {a, b}, [c+8]; st.global.u8 [A], a;",
    b"atom.cas.b32 d, [A], a, b; cp.async.ca.shared.global [a], [A], 8, p;",
    b"shfl.sync.up.b32 d|p, a, 1, 0, -1; bar.sync 1, 64; cvta.to.shared.u64 D, A;",
    b"ldmatrix.sync.aligned.m8n8.x2.shared.b16 {a, b}, [c];",
    b"mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {d, f}, {a, b}, {c}, {s, t};",
]


def translated_ptx(text):
    return translated(ASM_KERNEL.format("".join(f"\\{byte:02X}" for byte in REGISTERS + text)))


def ptx(data):
    try:
        (kernel,) = translated_ptx(data + b" mov.b32 $0, d;").kernels
    except CompileError as error:
        assert error.message.startswith("in inline PTX: ")
    else:
        assert kernel.sources


MANIFEST = b"""{"segment": {"size": 16, "constant_size": 4, "image": "AQIDBA==", "relocations": [8],
    "variables": [{"name": "v", "offset": 0, "size": 4}]}, "kernels": [{"name": "k",
    "display_name": "k", "entry": "k_kernel", "parameters": [{"name": "n", "size": 4,
    "alignment": 4, "type": "i32"}], "arguments": [{"name": "n", "role": "value", "parameter": 0},
    {"name": "cocl_heap", "role": "heap", "parameter": null}], "sources": {"uniform": "text"},
    "features": ["fp64"], "shared_size": 0, "max_threads": 64, "fast_math": false}]}"""
CONTAINERS = (
    module_format.pack(Content.MODULE, MANIFEST),
    module_format.pack(Content.RELOCATABLE, b""),
)


def module(data):
    """As an image, and as a manifest with the right checksum."""
    with suppress(FormatError):
        linking.containers(data)
    for image in (data, module_format.pack(Content.MODULE, data)):
        try:
            found = module_format.decode(image)
        except FormatError:
            continue
        assert module_format.decode(module_format.encode(found)) == found
        assert len(found.segment.image) <= found.segment.size
        for kernel in found.kernels:
            offsets, _ = kernel.packed_parameters()
            assert {each.parameter for each in kernel.arguments} <= {None, *range(len(offsets))}


def _object():
    names, content = b"\0.cocl.relocatable\0", b"".join(CONTAINERS)
    start = 64 + 3 * 64
    head = struct.pack("<16sH22xQ12xHH", b"\x7fELF\x02\x01", 1, 64, 3, 1)
    sections = (0, 0, 0), (0, start, len(names)), (1, start + len(names), len(content))
    return head + b"".join(struct.pack("<I20xQQ24x", *each) for each in sections) + names + content


OBJECT = _object()
ARCHIVES = [
    b"!<arch>\n%-48b%-10d`\n%b" % (b"a.o/", len(OBJECT), OBJECT),
    b"!<thin>\n%-48b%-10d`\nabc/\n\n%-48b%-10d`\n" % (b"//", 6, b"/0", 0),
]


def binary(data):
    """The targets that write files do so in the working folder."""
    Path("input").write_bytes(data)
    Path("abc").write_bytes(OBJECT)
    with suppress(CompileError, FileNotFoundError, IsADirectoryError):
        device_link.gather([Path("input")])


COMMANDS = [
    b"-O3 -arch=sm_80 -std=c++17 -I a,b -DF(a,b)=1 '-DS=\"x y\"' -c a.cu -o a.o @input",
    b'-Xcompiler "-O2 \\"-Wl,a\\",-g" -x cu --options-file input -lm b\\ c.cpp -Werror',
    " ".join(option.names for option in table.OPTIONS if not option.value).encode(),
    *(f"{option.names} true".encode() for option in table.OPTIONS if option.value),
]


def command(data):
    """As arguments, and as a file of them. With no slash, they name no file elsewhere."""
    Path("input").write_bytes(data := data.replace(b"/", b"_"))
    text = os.fsdecode(data).replace("\0", " ")
    try:
        expected = shlex.split(text)
    except ValueError:
        expected = None
    try:
        assert words.split(text) == expected
    except CompileError:
        assert expected is None
    for arguments in (text.split(" "), ["@input"]):
        with suppress(CompileError, OSError):
            options = parser.parse(arguments)
            assert "\0" not in "".join([*options.frontend_flags([]).preprocessor, *options.host])
            assert set(options.sources()) <= set(options.inputs)


TARGETS = {
    "ir": Target(ir, Path(__file__).with_name("seeds.ll").read_bytes().split(b"\n\n")),
    "ptx": Target(ptx, PTX),
    "module": Target(module, [MANIFEST, *CONTAINERS, module_format.to_text(b"".join(CONTAINERS))]),
    "binary": Target(binary, [OBJECT, *ARCHIVES]),
    "command": Target(command, COMMANDS),
}
