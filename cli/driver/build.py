"""Carries out a command line: compiles the sources, links, and only then writes the outputs."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from cocl.cli.driver import device_link, host, interrupts, outputs, toolkit
from cocl.cli.driver.options import Goal, Language, Options
from cocl.runtime import module_format
from cocl.runtime.installation import include_dir
from cocl.transpiler.errors import CompileError
from cocl.transpiler.frontend import TranslationUnit, dependencies, isolation
from cocl.transpiler.frontend.tools import Command, Runner

_LINKED_NAMES = {Goal.PROGRAM: "a.out", Goal.ARCHIVE: "a.a", Goal.DEVICE_LINK: "a_dlink.o"}
_DEVICE_GOALS = (Goal.MODULE, Goal.OPENCL, Goal.LLVM)
_TEXT_GOALS = (Goal.PREPROCESSED, Goal.DEPENDENCIES)


class Build:
    """One run of the compiler."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._runner = Runner(options.verbose)
        self._languages = {file: options.language_of(file) for file in options.inputs}
        self._sources = [file for file, language in self._languages.items() if language]
        self._results: dict[Path, Path] = {}  # each finished file, and where it belongs
        self._headers: list[Path] = []
        self._scratch = Path()

    def run(self) -> int:
        """Build, and with `-run` start the program. Returns the exit status."""
        options = self._options
        if options.verbose or options.dry_run:
            _say(toolkit.settings(options))
        if options.dry_run:
            return 0
        self._check()
        with interrupts.scratch_folder() as self._scratch:
            if options.goal in _LINKED_NAMES:
                self._link()
            else:
                for source, result in self._compile_all().items():
                    self._results[result] = self._destination(source)
            outputs.publish(self._results, [*options.inputs, *self._headers])
        if not options.run:
            return 0
        status = subprocess.call([self._destination().absolute(), *options.run_arguments])
        return status if status >= 0 else 128 - status

    def _check(self) -> None:
        options = self._options
        for file in options.inputs:
            if not host.is_nvidia_library(file.name) or self._languages[file]:
                _check_readable(file)
        for name in (source.name for source in self._sources):
            if name.startswith("@") and Path(name[1:]).exists():  # however its path is spelt
                raise CompileError(f"rename '{name}': compilers would read options from {name[1:]}")
        if options.run and options.goal is not Goal.PROGRAM:
            raise CompileError("-run needs a program, and the other options ask for none")
        if options.goal not in _LINKED_NAMES:
            if not self._sources:
                raise CompileError("no source files to compile")
            if options.output and len(self._sources) > 1:
                raise CompileError("-o names one output, but each of the sources yields its own")
        if options.goal in (*_DEVICE_GOALS, Goal.HOST_SOURCE):
            for source in self._sources:
                if self._languages[source] is not Language.CUDA:
                    raise CompileError(f"'{source}' has no device code; is -x cu missing?")
        if any(options.approximations()) and not all(options.approximations()):
            self._warn(
                "cocl: warning: -ftz=true, -prec-div=false and -prec-sqrt=false apply only all "
                "together; denormals are kept, and division and square root round correctly\n"
            )

    def _destination(self, source: Path | None = None) -> Path:
        """Where the result for `source` belongs, or that of the link."""
        options = self._options
        if options.goal is Goal.DEPENDENCIES and options.dependency_file:
            return Path(options.dependency_file)
        if options.output:
            name = options.output
        elif options.goal in _LINKED_NAMES:
            name = _LINKED_NAMES[options.goal]
        elif source and options.suffix:
            name = source.stem + options.suffix
        else:
            return outputs.STANDARD_OUTPUT
        return Path(options.output_directory, name)

    def _compile_all(self) -> dict[Path, Path]:
        """Compile the sources side by side. The first in order that fails is the one reported."""
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            results = pool.map(self._compile, self._sources)
            if Language.CUDA in self._languages.values() and self._options.goal not in _TEXT_GOALS:
                import_module("cocl.transpiler.pipeline")  # while clang is at work
            return dict(zip(self._sources, results, strict=True))

    def _compile(self, source: Path) -> Path:
        """Take `source` as far as the goal asks, or to an object. Returns the result's file."""
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        result = folder / f"{source.stem}.o"
        language = self._languages[source]
        with _blaming(source):
            if language is Language.C or language is Language.CXX:
                headers = self._compile_host(source, language, result)
            else:
                headers = self._compile_cuda(source, result)
        self._headers += headers
        if self._options.goal is Goal.DEPENDENCIES:
            result.write_bytes(self._rule(source, headers))
        elif self._options.write_dependencies:
            rule = folder / "rule"
            rule.write_bytes(self._rule(source, headers))
            target = self._object_name(source)
            beside_object = target.parent / f"{target.stem}.d"
            self._results[rule] = Path(self._options.dependency_file or beside_object)
        return result

    def _compile_host(self, source: Path, language: Language, result: Path) -> list[Path]:
        only_text = self._options.goal in _TEXT_GOALS
        rule = result.with_name("host.d")
        command = host.compile_command(self._options, language)
        listing: Command = ["-MD", "-MT", "unit", "-MF", rule]
        self._call([*command, *listing, "-E" if only_text else "-c", source, "-o", result])
        headers = dependencies.read(rule)
        isolation.check(source, headers)
        return headers

    def _compile_cuda(self, source: Path, result: Path) -> list[Path]:
        options, goal = self._options, self._options.goal
        fast_math = all(options.approximations())
        flags = options.frontend_flags(host.added_folders(options))
        unit = TranslationUnit(source, flags, result.parent, self._runner)
        try:
            if goal in _DEVICE_GOALS:
                result.write_bytes(_device_output(unit.device_bitcode(), options))
            elif goal is Goal.PREPROCESSED:
                result.write_bytes(unit.preprocess(device=True))
            elif goal is Goal.DEPENDENCIES:
                unit.preprocess(device=True)
                unit.preprocess(device=False)
            elif goal is Goal.HOST_SOURCE:
                result.write_bytes(unit.host_source(lambda code: _module([code], fast_math)))
            else:
                unit.compile(result, lambda code: _module([code], fast_math))
        finally:
            self._warn("".join(unit.warnings))
        return sorted(unit.headers)

    def _object_name(self, source: Path) -> Path:
        if self._options.goal is Goal.DEPENDENCIES or not self._options.output:
            return Path(self._options.output_directory, f"{source.stem}.o")
        return self._destination(source)

    def _rule(self, source: Path, headers: Sequence[Path]) -> bytes:
        options = self._options
        if not options.system_dependencies:
            system = (Path("/usr/include"), Path("/usr/lib"), include_dir())
            headers = [each for each in headers if not any(map(each.is_relative_to, system))]
        target = options.dependency_target or dependencies.escape(self._object_name(source))
        files = list(dict.fromkeys([source, *headers]))
        rule = dependencies.rule(target, files, phony_headers=options.phony_dependencies)
        return os.fsencode(rule)

    def _link(self) -> None:
        options = self._options
        objects = self._compile_all()
        files = [objects.get(file, file) for file in options.inputs]
        result = self._scratch / "linked"
        if options.goal is Goal.ARCHIVE:
            self._call([options.archiver, "qcs", result, *files])
        elif options.goal is Goal.DEVICE_LINK:
            self._device_link(self._gather(files), result)
        else:
            if (code := self._gather(files)).units and options.device_link:
                files.append(self._scratch / "device_link.o")
                self._device_link(code, files[-1])
            self._call(host.link_command(options, files, result))
        self._results[result] = self._destination()

    def _gather(self, files: Sequence[Path]) -> device_link.RelocatableCode:
        options = self._options
        archives = device_link.static_libraries(options.libraries, options.library_paths)
        candidates = (file for file in [*files, *archives] if ".so" not in file.suffixes)
        return device_link.gather(f for f in candidates if not host.is_nvidia_library(f.name))

    def _device_link(self, code: device_link.RelocatableCode, result: Path) -> None:
        stub = self._scratch / "device_link.c"
        stub.touch()  # CMake asks for a device link even when there is nothing to link
        if units := list(code.units.values()):
            with _blaming("the device link"):
                stub.write_text(code.stub(_module(units, code.fast_math)))
        self._call([host.compiler(self._options), "-x", "c", "-fPIC", "-c", stub, "-o", result])

    def _call(self, command: Command) -> None:
        _say(self._runner.run(command))

    def _warn(self, text: str) -> None:
        if "-w" not in self._options.host:
            _say(text)


def explain(error: Exception, subject: Path | str = "") -> CompileError:
    """`error` as a user should see it."""
    if isinstance(error, CompileError):
        return error
    if isinstance(error, module_format.FormatError):
        return CompileError(f"{subject}: {error}")
    if isinstance(error, OSError):
        return CompileError(f"{error.filename or subject}: {error.strerror or error}")
    place = f" in {subject}" if subject else ""
    summary = f"{type(error).__name__}: {error}"[:400]
    return CompileError(f"internal error{place}: {summary} (COCL_TRACEBACK=1 shows more)")


@contextmanager
def _blaming(subject: Path | str) -> Iterator[None]:
    try:
        yield
    except CompileError:
        raise
    except Exception as error:
        raise explain(error, subject) from error


def _check_readable(file: Path) -> None:
    """An input is read several times, and by programs whose standard input is empty."""
    if file.exists() and not file.is_file() and not file.samefile(os.devnull):
        raise CompileError(f"the input '{file}' is not a regular file")
    file.open("rb").close()


def _module(units: Sequence[bytes], fast_math: bool) -> bytes:
    from cocl.transpiler import pipeline  # loads llvmlite, which a plain link does not need

    return module_format.encode(pipeline.translate(units, fast_math=fast_math))


def _device_output(bitcode: bytes, options: Options) -> bytes:
    from cocl.transpiler import images, optimizer, pipeline

    fast_math = all(options.approximations())
    if options.goal is Goal.OPENCL:
        return pipeline.opencl_listing([bitcode], fast_math=fast_math).encode()
    if options.goal is Goal.LLVM:
        return optimizer.optimize([bitcode]).encode()
    return images.make_image(bitcode, fast_math=fast_math, relocatable=options.relocatable)


def _say(text: str) -> None:
    sys.stderr.buffer.write(os.fsencode(text))
    sys.stderr.flush()
