"""Compiles a source, unless the disk cache has the result.

The key is the preprocessed text, so it covers every header, wherever that is found today.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm

from cocl import transpiler
from cocl.runtime import module_format, settings
from cocl.runtime.cache import Cache
from cocl.transpiler import rtc
from cocl.transpiler.frontend.clang import find_clang


@dataclass(frozen=True)
class Compiled:
    image: str
    symbols: list[str]  # one for each of the instances that were asked for
    ir: str
    warnings: str


def compile_source(
    name: str, text: bytes, options: Sequence[str], instances: Sequence[str]
) -> Compiled:
    addresses = [each if each.startswith("&") or "(" in each else f"&{each}" for each in instances]
    source = rtc.Source(name, text, {}, list(map(os.fsencode, addresses)), keeps_types=True)

    def current_key() -> tuple[str, ...]:
        inputs = hashlib.sha256(rtc.preprocess(source, options) + text).hexdigest()
        return "source", inputs, _compiler(), *options

    store, key = Cache(settings.cache_dir()), current_key()
    if entry := store.get(key):
        return Compiled(**json.loads(zlib.decompress(entry)))
    result = rtc.compile_source(source, options)
    with llvm.create_context() as context, llvm.parse_bitcode(result.bitcode, context) as module:
        compiled = Compiled(result.image.decode(), result.names, str(module), result.warnings)
    if key == current_key():  # no header was edited meanwhile
        store.put(key, zlib.compress(json.dumps(asdict(compiled)).encode()))
    return compiled


@cache
def _compiler() -> str:
    """A digest of all that compiles: clang, LLVM and our own code."""
    clang = Path(find_clang().command[0]).resolve()
    digest = hashlib.sha256(ascii((clang, clang.stat().st_mtime, llvmlite.__version__)).encode())
    folder = Path(transpiler.__file__).parent
    own = [
        *folder.rglob("*.py"),
        *folder.rglob("*.cl"),
        Path(module_format.__file__),
        Path(__file__),
    ]
    for file in sorted(own):
        digest.update(file.read_bytes())
    return digest.hexdigest()
