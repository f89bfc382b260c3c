"""Builds programs in a new process, for a driver that this one has started without our settings."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cocl.runtime import discovery, process
from cocl.runtime.builder import Build, Builder
from cocl.runtime.cache import Cache
from cocl.runtime.errors import CudaError, PlatformError, Status
from cocl.runtime.opencl import Program, cl


class ChildBuilder(Builder):
    def _run_compiler(self, name: str, source: str, flags: str) -> Build:
        device = self._capabilities
        with TemporaryDirectory(prefix="cocl-") as scratch:
            answer = Path(scratch, "answer")
            child = process.run_python(
                f"from {__name__} import serve; serve()",
                input=json.dumps([str(device), device.versions, name, source, flags, str(answer)]),
                capture_output=True,
            )
            if child.returncode or not answer.exists():
                reason = child.stderr.strip() or f"the compiler of {device} crashed on {name}"
                raise PlatformError(Status.NO_KERNEL_IMAGE, reason)
            data = answer.read_bytes()
        program = Program(self._context, [device.device], [data[1:]])
        program._build(flags.encode(), [device.device])
        return Build(program, registers=0, is_scalar=bool(data[0]))


def serve() -> None:
    """The child's end of it."""
    title, versions, name, source, flags, answer = json.load(sys.stdin)
    device = {(str(each), each.versions): each for each in discovery.list_devices()}[
        title, versions
    ]
    with process.environment(**device.environment):
        builder = Builder(cl.Context([device.device]), device, Cache(None))
    try:
        build = builder.build(name, source, tuple(flags.split()))
    except CudaError as error:
        sys.exit(str(error))
    binaries: Any = build.program.get_info(cl.program_info.BINARIES)
    Path(answer).write_bytes(bytes([build.is_scalar]) + binaries[0])
