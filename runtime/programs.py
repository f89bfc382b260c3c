"""NVRTC's programs. The compiler is imported only when one is compiled."""

import ctypes
from dataclasses import dataclass, field

from cocl.runtime.errors import CudaError, PlatformError, Status
from cocl.runtime.handles import Handles


@dataclass
class Program:
    name: str
    source: bytes
    headers: dict[str, bytes]
    expressions: list[bytes] = field(default_factory=list)
    log: bytes = b""
    image: bytes = b""  # empty until a compilation succeeds
    lowered_names: dict[bytes, ctypes.Array[ctypes.c_char]] = field(default_factory=dict)

    def compile(self, options: list[str]) -> None:
        from cocl.transpiler import rtc
        from cocl.transpiler.errors import CompileError

        self.image = self.log = b""
        try:
            source = rtc.Source(self.name, self.source, self.headers, self.expressions)
            result = rtc.compile_source(source, options)
        except CompileError as error:
            self.log = f"{error}\n".encode(errors="surrogateescape")
            if isinstance(error, rtc.NoCompilerError):  # few programs show the log
                raise PlatformError(Status.COMPILATION, f"NVRTC: {error.message}") from error
            is_option = isinstance(error, rtc.OptionError)
            status = Status.INVALID_OPTION if is_option else Status.COMPILATION
            raise CudaError(status, str(error)) from error
        self.log = result.warnings.encode(errors="surrogateescape")
        self.image = result.image
        for expression, name in zip(self.expressions, result.names, strict=True):
            self.lowered_names[expression] = ctypes.create_string_buffer(name.encode())


programs = Handles[Program]("program", Status.INVALID_PROGRAM)
