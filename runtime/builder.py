"""Builds OpenCL programs, through the disk cache."""

import re
import struct
import time
import uuid
from dataclasses import dataclass

from cocl.runtime import process, profiling
from cocl.runtime.cache import Cache
from cocl.runtime.capabilities import Capabilities
from cocl.runtime.errors import PlatformError, Status
from cocl.runtime.log import logger
from cocl.runtime.opencl import Program, cl

_ENTRY_HEADER = struct.Struct("<I?")  # the facts of a `Build`; the driver's binary follows


@dataclass(frozen=True)
class Build:
    program: Program
    registers: int  # per thread; 0 if the driver does not tell
    is_scalar: bool  # Intel's CPU compiler says that it could not vectorise the kernel


class Builder:
    def __init__(self, context: cl.Context, capabilities: Capabilities, cache: Cache) -> None:
        self._context = context
        self._capabilities = capabilities
        self._cache = cache
        self._builds: dict[tuple[str, ...], Build] = {}

    def build(self, name: str, source: str, options: tuple[str, ...] = ()) -> Build:
        """The program for `source`. `name` is for messages."""
        flags, key = self._flags(options), self._key(source, options)
        with process.state_kept():  # which also keeps builds to one at a time
            if key not in self._builds:
                with profiling.preparation(name):
                    build = self._load(key, name, flags) or self._compile(key, name, source, flags)
                self._builds[key] = build
            return self._builds[key]

    def has(self, source: str, options: tuple[str, ...]) -> bool:
        """Whether `build` would not have to compile."""
        key = self._key(source, options)
        return key in self._builds or self._cache.get(key) is not None

    def _flags(self, options: tuple[str, ...]) -> str:
        return " ".join(["-w", *options, *(["-cl-nv-verbose"] if self._capabilities.ptx else [])])

    def _key(self, source: str, options: tuple[str, ...]) -> tuple[str, ...]:
        device, flags = self._capabilities, self._flags(options)
        return "build", str(device), device.versions, *device.environment.values(), flags, source

    def _load(self, key: tuple[str, ...], name: str, flags: str) -> Build | None:
        if (entry := self._cache.get(key)) is None:
            return None
        devices = [self._capabilities.device]
        try:
            program = Program(self._context, devices, [entry[_ENTRY_HEADER.size :]])
            program._build(flags.encode(), devices)
        except cl.Error as error:
            logger.info("the driver refused the cached build of %s: %s", name, error)
            return None
        logger.info("loaded %s from the cache", name)
        return Build(program, *_ENTRY_HEADER.unpack_from(entry))

    def _compile(self, key: tuple[str, ...], name: str, source: str, flags: str) -> Build:
        start = time.perf_counter()
        build = self._run_compiler(name, source, flags)
        if self._capabilities.ptx and not build.registers:
            # The driver reports no registers for a program that it finds in its own cache.
            unique = f"{source}\nkernel void cocl_{uuid.uuid4().hex}(void) {{}}\n"
            build = self._run_compiler(name, unique, flags)
        match build.program.get_info(cl.program_info.BINARIES):
            case [bytes(binary)] if binary:
                self._cache.put(key, _ENTRY_HEADER.pack(build.registers, build.is_scalar) + binary)
        logger.info("built %s in %.2f s", name, time.perf_counter() - start)
        return build

    def _run_compiler(self, name: str, source: str, flags: str) -> Build:
        program = Program(self._context, source)
        try:
            program._build(flags.encode(), [self._capabilities.device])
        except cl.Error as error:
            raise PlatformError(
                Status.NO_KERNEL_IMAGE,
                f"{self._capabilities} could not build {name} ({error}). Another device may work "
                "(`cocl devices`), and `cocl-compile --emit-opencl` shows the source. "
                f"With the options `{flags}` its compiler said:\n{self._log(program).strip()}",
            ) from error
        log = self._log(program)
        counts = re.findall(r"Used (\d+) registers", log)
        return Build(program, max(map(int, counts), default=0), "was not vectorized" in log)

    def _log(self, program: Program) -> str:
        return str(program.get_build_info(self._capabilities.device, cl.program_build_info.LOG))
