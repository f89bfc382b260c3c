"""Builds OpenCL programs, through the disk cache."""

import hashlib
import os
import re
import struct
import tempfile
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cocl.runtime import process, profiling
from cocl.runtime.cache import Cache
from cocl.runtime.capabilities import Capabilities
from cocl.runtime.errors import PlatformError, Status
from cocl.runtime.log import logger
from cocl.runtime.opencl import Program, cl, is_exhaustion

_ENTRY_HEADER = struct.Struct("<I?")  # the facts of a `Build`; the driver's binary may follow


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
        self._rejections: dict[tuple[str, str], str] = {}  # by source and flags

    def build(self, name: str, source: str, options: tuple[str, ...] = ()) -> Build:
        """The program for `source`. `name` is for messages."""
        flags, key = self._flags(options), self._key(source, options)
        with process.state_kept():  # which also keeps builds to one at a time
            if key not in self._builds:
                arguments = key, name, source, flags
                self._builds[key] = self._load(*arguments) or self._compile(*arguments)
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

    def _load(self, key: tuple[str, ...], name: str, source: str, flags: str) -> Build | None:
        if (entry := self._cache.get(key)) is None:
            return None
        context, devices = self._context, [self._capabilities.device]
        binary = entry[_ENTRY_HEADER.size :]
        try:
            with profiling.preparation(f"load of {name}"):
                program = (
                    Program(context, devices, [binary]) if binary else Program(context, source)
                )
                program._build(flags.encode(), devices)
        except cl.Error as error:
            logger.info("the driver refused the cached build of %s: %s", name, error)
            return None
        logger.info("loaded %s from the cache", name)
        return Build(program, *_ENTRY_HEADER.unpack_from(entry))

    def _compile(self, key: tuple[str, ...], name: str, source: str, flags: str) -> Build:
        start = time.perf_counter()
        with profiling.preparation(f"build of {name}"):
            build = self._run_compiler(name, source, flags)
            if self._capabilities.ptx and not build.registers:
                # The driver reports no registers for a program that it finds in its own cache.
                unique = f"{source}\nkernel void cocl_{uuid.uuid4().hex}(void) {{}}\n"
                build = self._run_compiler(name, unique, flags)
            self._store(key, build)
        logger.info("built %s in %.2f s", name, time.perf_counter() - start)
        return build

    def _store(self, key: tuple[str, ...], build: Build) -> None:
        header = _ENTRY_HEADER.pack(build.registers, build.is_scalar)
        if self._capabilities.keeps_own_builds:
            self._cache.put(key, header)
            return
        match build.program.get_info(cl.program_info.BINARIES):
            case [bytes(binary)] if binary:
                self._cache.put(key, header + binary)

    def _run_compiler(self, name: str, source: str, flags: str) -> Build:
        if reason := self._rejections.get((source, flags)):
            raise PlatformError(Status.NO_KERNEL_IMAGE, reason)
        program = Program(self._context, source)
        try:
            program._build(flags.encode(), [self._capabilities.device])
        except cl.Error as error:
            reason = (
                f"{self._capabilities} could not build {name} ({error}). Another device may work "
                f"(`cocl devices`). {_saved(source, flags)} "
                f"With the options `{flags}` its compiler said:\n{self._log(program).strip()}"
            )
            if not is_exhaustion(error):  # a program may go on launching the kernel in a loop
                self._rejections[source, flags] = reason
            raise PlatformError(Status.NO_KERNEL_IMAGE, reason) from error
        log = self._log(program)
        counts = re.findall(r"Used (\d+) registers", log)
        return Build(program, max(map(int, counts), default=0), "was not vectorized" in log)

    def _log(self, program: Program) -> str:
        return str(program.get_build_info(self._capabilities.device, cl.program_build_info.LOG))


def _saved(source: str, flags: str) -> str:
    """Put a source in a file that only this user can read, and say where."""
    text = f"{source}\n// Options: {flags}\n".encode()  # at the end, as the log counts lines
    try:
        descriptor, name = tempfile.mkstemp(prefix="cocl-", suffix=".cl")
        with os.fdopen(descriptor, "wb") as file:
            file.write(text)
    except OSError as error:
        return f"The OpenCL C could not be saved ({error}): `cocl-compile --emit-opencl` shows it."
    path = Path(name)
    with suppress(OSError):  # a name that repeats, unless another user has taken it
        path = path.replace(path.with_name(f"cocl-{hashlib.sha256(text).hexdigest()[:12]}.cl"))
    return f"The OpenCL C is in {path}."
