"""What a command line asks the compiler to do."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from cocl.transpiler.errors import CompileError
from cocl.transpiler.frontend import Flags


class Goal(Enum):
    """What the command produces."""

    PROGRAM = auto()
    OBJECT = auto()
    ARCHIVE = auto()
    DEVICE_LINK = auto()
    PREPROCESSED = auto()
    DEPENDENCIES = auto()
    HOST_SOURCE = auto()
    MODULE = auto()
    OPENCL = auto()
    LLVM = auto()


LINKED_NAMES = {Goal.PROGRAM: "a.out", Goal.ARCHIVE: "a.a", Goal.DEVICE_LINK: "a_dlink.o"}
DEVICE_GOALS = (Goal.MODULE, Goal.OPENCL, Goal.LLVM)
TEXT_GOALS = (Goal.PREPROCESSED, Goal.DEPENDENCIES)


class Language(Enum):
    """A source language, by its name after `-x`."""

    CUDA = "cu"
    C = "c"
    CXX = "c++"


_LANGUAGES = {".cu": Language.CUDA, ".c": Language.C} | dict.fromkeys(
    (".cc", ".cpp", ".cxx", ".c++", ".C", ".ii"), Language.CXX
)
_BINARY = re.compile(r".*\.(o|obj|lo|a|lib|so(\.\d+)*)", re.DOTALL)


@dataclass
class Options:
    """The parsed command line. Lists of options are in gcc's spelling."""

    query: str = ""  # a question such as "version", to answer in place of any work
    goal: Goal = Goal.PROGRAM
    suffix: str = ""  # of the output's default name
    output: str = ""
    output_directory: str = ""
    inputs: list[Path] = field(default_factory=list)
    language: str = ""

    preprocessor: list[str] = field(default_factory=list)
    standard: str = ""
    host_compiler: str = ""
    host: list[str] = field(default_factory=list)
    forward_unknown: bool = False

    fast_math: bool = False
    flush_denormals: bool | None = None  # None leaves these three to `fast_math`
    precise_division: bool | None = None
    precise_square_root: bool | None = None
    contract: bool = True
    device_debug: bool = False
    relocatable: bool = False
    default_stream: str = "legacy"

    linker: list[str] = field(default_factory=list)
    library_paths: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    runtime: str = "static"
    archiver: str = "ar"
    device_link: bool = True

    write_dependencies: bool = False
    system_dependencies: bool = True
    phony_dependencies: bool = False
    dependency_file: str = ""
    dependency_target: str = ""

    run: bool = False
    run_arguments: list[str] = field(default_factory=list)
    verbose: bool = False
    dry_run: bool = False

    def sources(self) -> dict[Path, Language]:
        """The inputs that are not objects or libraries."""
        files = (file for file in self.inputs if not _BINARY.fullmatch(file.name))
        return {file: self._language_of(file) for file in files}

    def _language_of(self, file: Path) -> Language:
        if self.language:
            return Language(self.language)
        if file.suffix not in _LANGUAGES:
            raise CompileError(f"'{file}' is of no known kind: name its language with -x")
        return _LANGUAGES[file.suffix]

    def approximations(self) -> list[bool]:
        """Whether each of -ftz=true, -prec-div=false and -prec-sqrt=false is in force."""
        choices = (
            (self.flush_denormals, True),
            (self.precise_division, False),
            (self.precise_square_root, False),
        )
        return [self.fast_math if choice is None else choice == fast for choice, fast in choices]

    def macros(self) -> list[str]:
        """The preprocessor's options, with those that other options imply."""
        per_thread = self.default_stream == "per-thread"
        return ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"] * per_thread + self.preprocessor

    def frontend_flags(self, folders: Sequence[str]) -> Flags:
        """How to compile the CUDA sources. They may also include from `folders`."""
        # The host's compiler may yet put the code into a library, or add debug information.
        later = ("-fPIC", "-g0") if self.goal is Goal.HOST_SOURCE else ()
        return Flags(
            preprocessor=(*self.macros(), *(f"-I{folder}" for folder in folders)),
            host=(*self.host, *later),
            standard=self.standard.replace("03", "11") or Flags.standard,  # as our headers need
            fast_math=self.fast_math,
            contract=self.contract,
            variable_names=self.device_debug or "-g" in self.host or self.goal is Goal.OPENCL,
            relocatable=self.relocatable,
        )
