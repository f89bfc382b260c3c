"""One CUDA source on its way through clang."""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

from cocl.runtime import module_format
from cocl.transpiler.frontend import (
    dependencies,
    embedding,
    isolation,
    kernel_names,
    linkage,
    openmp,
    registration,
)
from cocl.transpiler.frontend.clang import find_clang
from cocl.transpiler.frontend.dialect import Repairs
from cocl.transpiler.frontend.flags import Flags, frontend_options
from cocl.transpiler.frontend.tools import Command, Runner

Translator = Callable[[bytes], bytes]  # from bitcode to the container of a module
_QUIET = Runner()


class TranslationUnit:
    """Compiles `source`, with its intermediate files in the empty folder `scratch`."""

    def __init__(self, source: Path, flags: Flags, scratch: Path, runner: Runner = _QUIET) -> None:
        self.source = source
        self.headers: set[Path] = set()  # every file that a pass has read
        self.warnings: list[str] = []
        self._flags = flags
        self._scratch = scratch
        self._runner = runner
        self._clang = find_clang().command

    def device_bitcode(self) -> bytes:
        """The device pass: unoptimised bitcode, as the pipeline takes it."""
        bitcode = self._pass("device.bc", [*self._flags.device_arguments(), "-c", "-emit-llvm"])
        return linkage.mended(bitcode)

    def preprocess(self, *, device: bool) -> bytes:
        """The text that one of the passes compiles."""
        if device:
            return self._pass("device.ii", [*self._flags.device_arguments(), "-E"])
        return self._pass("host.ii", [*self._flags.host_arguments(), "-E"])

    def compile(self, output: Path, translate: Translator) -> None:
        """Write the object."""
        with ThreadPoolExecutor(max_workers=1) as background:
            host, bitcode = self._both_passes(background)
            backend = background.submit(self._run_backend, host.ir, ["-c", "-o", output])
            container = self._container(host, bitcode, translate)
            backend.result()
        if container:
            file = self._write("container", container)
            action = "--update-section" if host.has_container else "--add-section"
            self._runner.run(["objcopy", action, f"{self._section()}={file}", output])

    def host_source(self, translate: Translator) -> bytes:
        """C++ from which the host's compiler makes the same object.

        clang cannot write C++ without CUDA's extensions, so the source holds assembly.
        """
        with ThreadPoolExecutor(max_workers=1) as background:
            host, bitcode = self._both_passes(background)
        host.empty_container()
        assembly = self._scratch / "host.s"
        self._run_backend(host.ir, ["-S", "-fno-integrated-as", "-fno-verbose-asm", "-o", assembly])
        container = self._container(host, bitcode, translate)
        return embedding.host_source(assembly.read_bytes(), self._section(), container)

    def _both_passes(self, background: Executor) -> tuple[registration.Registration, bytes]:
        """The host's IR, ready to register the device's bitcode, and that."""
        host_pass = background.submit(self._host_ir)
        bitcode = self.device_bitcode()
        host = registration.Registration(host_pass.result())
        self._connect(host, bitcode)
        return host, bitcode

    def _container(
        self, host: registration.Registration, bitcode: bytes, translate: Translator
    ) -> bytes:
        if self._flags.relocatable:
            return module_format.pack(module_format.Content.RELOCATABLE, bitcode)
        return translate(bitcode) if host.has_container else b""

    def _section(self) -> str:
        if not self._flags.relocatable:
            return registration.MODULE_SECTION
        if self._flags.fast_math:
            return registration.FAST_RELOCATABLE_SECTION
        return registration.RELOCATABLE_SECTION

    def _connect(self, host: registration.Registration, bitcode: bytes) -> None:
        if kernels := host.kernels():
            from cocl.transpiler import optimizer  # loads llvmlite

            defined = optimizer.kernel_names(bitcode)
            host.rename_kernels(kernel_names.pair(self.source, kernels, defined))
        host.run_first()
        host.require_libcocl()
        host.place_container(self._section())
        if self._flags.relocatable:
            host.await_device_link(bitcode)

    def _host_ir(self) -> str:
        placeholder = self._write("placeholder", bytes(8))
        embed = frontend_options("-fcuda-include-gpubinary", str(placeholder))
        arguments = [*self._flags.host_arguments(), *embed, "-S", "-emit-llvm"]
        return os.fsdecode(self._pass("host.ll", arguments))

    def _run_backend(self, ir: str, goal: Command) -> None:
        file = self._write("registered.ll", os.fsencode(ir))
        bridge = openmp.backend_arguments(self.source, ir, self._scratch, self._runner)
        arguments = [*self._flags.backend_arguments(), *bridge]
        self._runner.run([*self._clang, *arguments, file, *goal])

    def _pass(self, name: str, arguments: Command) -> bytes:
        output, rule = self._scratch / name, self._scratch / f"{name}.d"
        identity = f"-cuid={self._identity()}"  # clang 19's driver withholds it from the host pass
        listing = ("-dependency-file", str(rule), "-MT", "unit", "-sys-header-deps")
        frontend = frontend_options(identity, *listing)
        command = [*self._clang, *arguments, identity, *frontend, self.source, "-o", output]
        repairs = Repairs(self._scratch / f"{name}.mended")
        self._note(repairs.run(lambda copies: self._runner.run([*command, *copies])))
        headers = dependencies.read(rule)
        isolation.check(self.source, headers)
        self.headers.update(headers)
        return output.read_bytes()

    def _identity(self) -> str:
        """What sets this unit's static kernels and variables apart from those of other units."""
        facts = (self.source.resolve(), self.source.read_bytes(), self._flags)
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]

    def _note(self, output: str) -> None:
        """Keep each warning once, though both passes may give it."""
        text = re.sub(r"^\d+ warnings? generated.*\n", "", output, flags=re.M)
        for warning in re.split(r"^(?=\S.*: warning: )", text, flags=re.M):
            if warning and warning not in self.warnings:
                self.warnings.append(warning)

    def _write(self, name: str, content: bytes) -> Path:
        file = self._scratch / name
        file.write_bytes(content)
        return file


def device_bitcode(source: Path, flags: Flags | None = None) -> bytes:
    """The device pass alone, for callers that need no host code."""
    with tempfile.TemporaryDirectory(prefix="cocl-") as scratch:
        return TranslationUnit(source, flags or Flags(), Path(scratch)).device_bitcode()
