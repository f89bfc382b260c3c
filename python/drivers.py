"""Copes with a driver that Python code may have started before the runtime could prepare it."""

import json
import os
import resource
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cocl.runtime import discovery
from cocl.runtime.backend import Backend
from cocl.runtime.builder import Build, Builder
from cocl.runtime.cache import Cache
from cocl.runtime.capabilities import MIB, Capabilities
from cocl.runtime.errors import CudaError, PlatformError, Status
from cocl.runtime.opencl import Program, cl
from cocl.runtime.settings import Tuning

_UNLIMITED_STACK = 2 * MIB  # what the C library then gives a thread


def shared_backend(capabilities: Capabilities, context: cl.Context | None) -> Backend:
    if capabilities.private_memory:  # the driver's threads may have ordinary stacks
        limit, _ = resource.getrlimit(resource.RLIMIT_STACK)
        stack = _UNLIMITED_STACK if limit == resource.RLIM_INFINITY else limit
        room = min(stack // 2, capabilities.private_memory)
        capabilities = replace(capabilities, private_memory=room)
    backend = Backend(capabilities, context)
    if capabilities.environment:
        backend.builder = _ChildBuilder(backend.context, capabilities, backend.cache)
    if capabilities.profiles_queues:  # the caller's may not, and the tuner needs times
        backend.tuning = Tuning.OFF
    return backend


class _ChildBuilder(Builder):
    """Builds in a new process, as only a driver's first context gets the settings that keep its
    compiler from going wrong."""

    def _run_compiler(self, name: str, source: str, flags: str) -> Build:
        device, path = self._capabilities, os.pathsep.join(map(str, sys.path))
        with TemporaryDirectory(prefix="cocl-") as scratch:
            answer = Path(scratch, "answer")
            child = subprocess.run(
                [sys.executable, "-P", "-c", f"import {__name__} as module; module.serve()"],
                input=json.dumps([str(device), device.versions, name, source, flags, str(answer)]),
                env={**os.environ, "PYTHONPATH": path, "COCL_PROFILE_RECORDS": ""},
                capture_output=True,
                text=True,
            )
            if child.returncode:
                reason = child.stderr.strip() or f"the compiler of {device} crashed on {name}"
                raise PlatformError(Status.NO_KERNEL_IMAGE, reason)
            data = answer.read_bytes()
        program = Program(self._context, [device.device], [data[1:]])
        program._build(flags.encode(), [device.device])
        return Build(program, registers=0, is_scalar=bool(data[0]))


def serve() -> None:
    """The other end of `_ChildBuilder`."""
    title, versions, name, source, flags, answer = json.load(sys.stdin)
    devices = {(str(each), each.versions): each for each in discovery.list_devices()}
    try:
        device = devices[title, versions]
        builder = Builder(Backend(device).context, device, Cache(None))
        build = builder.build(name, source, tuple(flags.split()))
    except CudaError as error:
        sys.exit(str(error))
    binaries: Any = build.program.get_info(cl.program_info.BINARIES)
    Path(answer).write_bytes(bytes([build.is_scalar]) + binaries[0])
