"""Compiles source that is held in memory, under NVRTC's options."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import llvmlite.binding as llvm

from cocl.transpiler.errors import CompileError
from cocl.transpiler.frontend import Flags, TranslationUnit
from cocl.transpiler.frontend.clang import find_clang
from cocl.transpiler.frontend.flags import frontend_options
from cocl.transpiler.frontend.tools import ToolError
from cocl.transpiler.images import make_image


class OptionError(CompileError):
    """An option is unknown, or asks for what cocl cannot do."""


class NoCompilerError(CompileError):
    """This machine has no clang."""


@dataclass(frozen=True)
class Source:
    name: str
    text: bytes
    headers: Mapping[str, bytes]  # by the names under which they are included
    expressions: Sequence[bytes]  # each the address of a kernel or of a variable
    keeps_types: bool = False  # the result's bitcode is to have full debug information


@dataclass(frozen=True)
class Result:
    image: bytes
    names: list[str]  # the symbol that each expression refers to
    warnings: str
    bitcode: bytes


_PREPROCESSOR = {
    "D": "-D",
    "define-macro": "-D",
    "U": "-U",
    "undefine-macro": "-U",
    "I": "-I",
    "include-path": "-I",
    "include": "-include",
    "pre-include": "-include",
}
_WITH_VALUE = {
    *_PREPROCESSOR,
    *("std", "fmad", "ftz", "prec-div", "prec-sqrt", "rdc", "relocatable-device-code"),
    # These change no result.
    *("arch", "gpu-architecture", "maxrregcount", "dopt"),
    *("Xptxas", "ptxas-options", "diag-suppress", "diag-warn", "split-compile"),
    *("builtin-move-forward", "builtin-initializer-list"),
}
_SWITCHES = {
    *("use_fast_math", "default-device", "device-as-default-execution-space"),
    *("w", "disable-warnings", "dc", "device-c"),
    # Nor do these.
    *("G", "device-debug", "lineinfo", "generate-line-info", "restrict", "dw"),
    *("device-w", "extra-device-vectorization", "device-int128", "minimal", "ewp"),
    *("extensible-whole-program", "err-no", "display-error-number"),
}
_APPROXIMATIONS = {"ftz": True, "prec-div": False, "prec-sqrt": False}

_MARKER = "__cocl_name_expression_"
# The name in the line that clang quotes, from a system header, after such an error.
_REDEFINED_TYPE = re.compile(r"note: previous definition is here\n.*\btypedef .*\b(\w+_t);")


class _Options:
    def __init__(self, options: Sequence[str]) -> None:
        parsed = list(_parse(options))
        self._values = dict(parsed)
        self.preprocessor = [
            word for name, value in parsed if name in _PREPROCESSOR
            for word in (_PREPROCESSOR[name], value)
        ]  # fmt: skip
        self.intrinsics = self._has("use_fast_math")
        self.fast_math = all(
            self._truth(name, fast == self.intrinsics) == fast
            for name, fast in _APPROXIMATIONS.items()
        )
        self.contract = self._truth("fmad", True)
        self.relocatable = self._has("dc", "device-c") or any(
            self._truth(name, False) for name in ("rdc", "relocatable-device-code")
        )
        self.default_device = self._has("default-device", "device-as-default-execution-space")
        self.quiet = self._has("w", "disable-warnings")
        self.standard = self._values.get("std", "c++17").replace("03", "11")
        if self.standard not in ("c++11", "c++14", "c++17", "c++20"):
            raise OptionError(f"'{self.standard}' is no value for --std")

    def _has(self, *names: str) -> bool:
        return any(name in self._values for name in names)

    def _truth(self, name: str, default: bool) -> bool:
        value = self._values.get(name)
        if value not in (None, "true", "false", "1", "0"):
            raise OptionError(f"--{name} is true or false, not '{value}'")
        return default if value is None else value in ("true", "1")


def _parse(options: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The name and the value of each option. A value may be joined to its name, or follow it."""
    words = filter(None, map(str.strip, options))
    for word in words:
        match = re.fullmatch(r"(?:-([DUI])|--?([\w-]+))[=\s]*(.*)", word, re.DOTALL)
        name, value = (match[1] or match[2], match[3]) if match else ("", "")
        if name in _WITH_VALUE:
            if not (value := value or next(words, "")):
                raise OptionError(f"the option '{word}' needs a value")
        elif name not in _SWITCHES or value:
            raise OptionError(f"the option '{word}' is unknown or not supported")
        yield name, value


def compile_source(source: Source, options: Sequence[str]) -> Result:
    """Raises CompileError, whose text is the log."""
    chosen = _Options(options)
    try:
        return _compile(source, chosen, own_types=set())
    except CompileError as error:
        if own_types := set(_REDEFINED_TYPE.findall(error.message)):
            return _compile(source, chosen, own_types)
        raise


def preprocess(source: Source, options: Sequence[str]) -> bytes:
    """The source with all that it includes. It is the same as long as they are."""
    with _unit(source, _Options(options), own_types=set()) as (unit, tidy):
        return os.fsencode(tidy(os.fsdecode(unit.preprocess(device=True))))


def _compile(source: Source, options: _Options, own_types: set[str]) -> Result:
    with _unit(source, options, own_types) as (unit, tidy):
        bitcode, names = _resolve_markers(unit.device_bitcode(), source.expressions)
        image = make_image(bitcode, fast_math=options.fast_math, relocatable=options.relocatable)
        return Result(image, names, "" if options.quiet else tidy("".join(unit.warnings)), bitcode)


@contextmanager
def _unit(
    source: Source, options: _Options, own_types: set[str]
) -> Iterator[tuple[TranslationUnit, Callable[[str], str]]]:
    """The source in a scratch folder, and a function that takes that folder out of a text."""
    try:
        find_clang()
    except CompileError as error:
        raise NoCompilerError(error.message) from error
    with tempfile.TemporaryDirectory(prefix="cocl-") as scratch:
        tidy = partial(re.compile(rf"{re.escape(scratch)}/(source/|headers/)?").sub, "")
        try:
            yield _lay_out(source, options, _preamble(options, own_types), Path(scratch)), tidy
        except (CompileError, OSError) as error:
            raise ToolError(tidy(str(error))) from None


def _preamble(options: _Options, own_types: set[str]) -> bytes:
    """NVRTC has `assert` built in. It has no C library, so a source may define its types anew."""
    lines = ["#include <assert.h>", *(f"#define {name} __cocl_own_{name}" for name in own_types)]
    if options.default_device:
        lines.append("#pragma clang force_cuda_host_device begin")
    return "\n".join(lines).encode()


def _lay_out(source: Source, options: _Options, preamble: bytes, scratch: Path) -> TranslationUnit:
    """Give clang files to read."""
    name = Path(source.name).name.strip(".") or "default_program"
    main = _write(scratch / "source" / name, source.text + _markers(source.expressions))
    headers = scratch / "headers"
    headers.mkdir()
    words = ["-D__CUDACC_RTC__", "-I", str(headers), "-iquote", str(Path(source.name).parent)]
    words += [f"-ffile-prefix-map={folder}/=" for folder in (main.parent, headers)]
    for index, (header, text) in enumerate(source.headers.items()):
        if Path(header).is_absolute() or ".." in Path(header).parts:  # no place for us to write
            copy = _write(scratch / f"header{index}", text)
            words += frontend_options("-remap-file", f"{headers / header};{copy}")
        else:
            _write(headers / header, text)
    words += ["-include", str(_write(scratch / "preamble.h", preamble))]
    flags = Flags(
        preprocessor=(*words, *options.preprocessor),
        standard=options.standard.replace("c++", "gnu++"),
        fast_math=options.intrinsics,
        contract=options.contract,
        variable_names=source.keeps_types,
        relocatable=options.relocatable,
    )
    return TranslationUnit(main, flags, scratch)


def _write(file: Path, content: bytes) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    return file


def _markers(expressions: Sequence[bytes]) -> bytes:
    """A variable for each expression. It instantiates a template, and points at the symbol."""
    return b"".join(
        b'\n\n#line 1 "name expression"\n__device__ auto *%s%d = %s;'
        % (_MARKER.encode(), index, expression)
        for index, expression in enumerate(expressions)
    )


def _resolve_markers(bitcode: bytes, expressions: Sequence[bytes]) -> tuple[bytes, list[str]]:
    """`bitcode` with markers that the optimiser will drop, and what each of them points at."""
    if not expressions:
        return bitcode, []
    names = []
    with llvm.create_context() as context, llvm.parse_bitcode(bitcode, context) as module:
        for index, expression in enumerate(expressions):
            marker = module.get_global_variable(f"{_MARKER}{index}")
            target = re.search(r' = [^@]*@"?([^\s,")]+)', str(marker))
            if target is None:
                raise CompileError(f"'{os.fsdecode(expression)}' names no kernel or variable")
            names.append(target[1])
            marker.linkage = "internal"
        return bytes(module.as_bitcode()), names
