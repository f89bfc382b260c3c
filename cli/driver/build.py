"""Carries out a command line: compiles the sources, links, and only then writes the outputs."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

from cocl.cli.driver import checks, device_link, host, interrupts, outputs, toolkit
from cocl.cli.driver.messages import blaming, relay, say
from cocl.cli.driver.options import LINKED_NAMES, TEXT_GOALS, Goal, Language, Options
from cocl.cli.driver.sources import compile_source, translate
from cocl.runtime.installation import include_dir
from cocl.transpiler.frontend import dependencies


class Build:
    """One run of the compiler."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._sources = options.sources()
        self._results: dict[Path, Path] = {}  # each finished file, and where it belongs
        self._headers: list[Path] = []
        self._scratch = Path()

    def run(self) -> int:
        """Build, and with `-run` start the program. Returns the exit status."""
        options = self._options
        if options.verbose or options.dry_run:
            say(toolkit.settings(options))
        if options.dry_run:
            return 0
        checks.check(options)
        with interrupts.scratch_folder() as self._scratch:
            if options.goal in LINKED_NAMES:
                self._link()
            else:
                for source, result in self._compile_all().items():
                    self._results[result] = self._destination(source)
            outputs.publish(self._results, [*options.inputs, *self._headers])
        if not options.run:
            return 0
        status = subprocess.call([self._destination().absolute(), *options.run_arguments])
        return status if status >= 0 else 128 - status

    def _destination(self, source: Path | None = None) -> Path:
        """Where the result for `source` belongs, or that of the link."""
        options = self._options
        if options.goal is Goal.DEPENDENCIES and options.dependency_file:
            return Path(options.dependency_file)
        if options.output:
            name = options.output
        elif options.goal in LINKED_NAMES:
            name = LINKED_NAMES[options.goal]
        elif source and options.suffix:
            name = source.stem + options.suffix
        else:
            return outputs.STANDARD_OUTPUT
        return Path(options.output_directory, name)

    def _compile_all(self) -> dict[Path, Path]:
        """Compile the sources side by side. The first in order that fails is the one reported."""
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            results = pool.map(self._compile, self._sources)
            if Language.CUDA in self._sources.values() and self._options.goal not in TEXT_GOALS:
                import_module("cocl.transpiler.pipeline")  # while clang is at work
            return dict(zip(self._sources, results, strict=True))

    def _compile(self, source: Path) -> Path:
        """Returns the result's file."""
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        result = folder / f"{source.stem}.o"
        headers = compile_source(self._options, source, self._sources[source], result)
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
            relay(options, [options.archiver, "qcs", result, *files])
        elif options.goal is Goal.DEVICE_LINK:
            self._device_link(self._gather(files), result)
        else:
            if (code := self._gather(files)).units and options.device_link:
                files.append(self._scratch / "device_link.o")
                self._device_link(code, files[-1])
            relay(options, host.link_command(options, files, result))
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
            with blaming("the device link"):
                stub.write_text(code.stub(translate(units, code.fast_math)))
        compiler = host.compiler(self._options)
        relay(self._options, [compiler, "-x", "c", "-fPIC", "-c", stub, "-o", result])
