"""The host's compiler, which compiles C and C++ sources and links programs."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from cocl.cli.driver.options import Language, Options
from cocl.runtime.installation import include_dir, library_dir
from cocl.transpiler.errors import CompileError
from cocl.transpiler.frontend import isolation
from cocl.transpiler.frontend.flags import compiler_macros
from cocl.transpiler.frontend.tools import Command, Runner

# libcocl stands in for all of these. A function that it lacks is then an undefined symbol.
NVIDIA_LIBRARIES = (
    *("cuda", "cudart", "nvrtc", "nvrtc-builtins", "nvJitLink", "nvToolsExt", "nvidia-ml"),
    *("cublas", "cublasLt", "cudnn", "cufft", "cufftw", "curand", "cusolver", "cusparse"),
    *("nvjpeg", "nppc", "npps", "nppial", "nppicc", "nppidei", "nppif", "nppig", "nppim"),
    *("nppist", "nppisu", "nppitc"),
)
_NVIDIA_LIBRARY = re.compile(rf"({'|'.join(NVIDIA_LIBRARIES)})(_static\w*)?|cudadevrt|culibos")
_FOLDER_OPTION = re.compile(r' "?-(?:I|isystem)"? (?:"([^"]*)"|(\S+))')  # as gcc and clang show it


def is_nvidia_library(name: str) -> bool:
    """Whether `name`, as after `-l` or as a file's name, is one of NVIDIA's libraries."""
    file = re.fullmatch(r":?lib(.+?)\.(a|so[.\d]*)", name)
    return _NVIDIA_LIBRARY.fullmatch(file[1] if file else name) is not None


def compiler(options: Options) -> str:
    """The program that `-ccbin` names, or the one in the folder that it names, or the system's."""
    chosen = options.host_compiler
    if chosen and not Path(chosen).is_dir():
        return chosen
    for name in ("g++", "c++", "clang++"):
        if program := shutil.which(name, path=chosen or None):
            return program
    raise CompileError(f"no C++ compiler is in {chosen or 'PATH'}: install g++, or use -ccbin")


def added_folders(options: Options) -> list[str]:
    """The folders of headers that a wrapper such as mpicxx gives the compiler behind it."""
    if not options.host_compiler:
        return []
    try:
        plan = Runner().run([compiler(options), "-###", "-E", "-x", "c++", os.devnull])
    except CompileError:  # the first step that needs the compiler says what is wrong with it
        return []
    return [quoted or plain for quoted, plain in _FOLDER_OPTION.findall(plan)]


def compile_command(options: Options, language: Language) -> list[str]:
    """The command for a C or C++ source, without its goal and its files."""
    standard = options.standard if language is Language.CXX else ""
    return [
        *(compiler(options), "-x", language.value),
        *(f"-D{macro}" for macro in compiler_macros()),
        *([f"-std={standard}"] if standard else []),
        *("-isystem", str(include_dir())),
        *isolation.arguments([*options.macros(), *options.host]),
    ]


def link_command(options: Options, files: Sequence[Path], output: Path) -> Command:
    """The command that links `files` into a program or a shared library."""
    command: list[str | Path] = [
        compiler(options),
        # As under nvcc, the order of objects and libraries does not matter.
        "-Wl,--start-group",
        *_without_nvidia([*options.host, *options.linker]),
        *(file for file in files if not is_nvidia_library(file.name)),
        *(f"-L{folder}" for folder in options.library_paths),
        *(f"-l{name}" for name in options.libraries if not is_nvidia_library(name)),
        *("-Wl,--end-group", "-o", output),
    ]
    if "-r" in options.linker:
        return command
    named = [*options.libraries, *(file.name for file in files)]
    if options.runtime != "none" or any(map(is_nvidia_library, named)):
        command += runtime_arguments()
    return [*command, "-lstdc++", "-lm", "-lpthread", "-ldl", "-lrt"]


def runtime_arguments() -> list[str]:
    """What links libcocl. Unlike an RPATH, a RUNPATH gives way to LD_LIBRARY_PATH."""
    folder = library_dir()
    search = ("--enable-new-dtags", "-rpath", str(folder))
    return [str(folder / "libcocl.so"), *(each for word in search for each in ("-Xlinker", word))]


def _without_nvidia(words: Sequence[str]) -> list[str]:
    kept: list[str] = []
    for word in words:
        if not (word.startswith("-l") and is_nvidia_library(word[2:])):
            kept.append(word)
        elif kept[-1:] == ["-Xlinker"]:
            kept.pop()
    return kept
