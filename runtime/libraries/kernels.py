"""Builds and launches the libraries' own OpenCL C kernels.

A kernel is written `KERNEL(name, int n, Address x) {`, and ends at the next brace in the first
column. It is built alone, after prelude.cl, with the macros of its variant.
"""

import re
import struct
from pathlib import Path
from typing import Any, cast

from cocl.runtime import process, profiling
from cocl.runtime.backend import Backend
from cocl.runtime.capabilities import Kind
from cocl.runtime.checking.addresses import SWAPPED
from cocl.runtime.errors import PlatformError, Status, require
from cocl.runtime.graphs import NodeType
from cocl.runtime.opencl import Program, cl, enqueue_kernel, set_argument_bytes
from cocl.runtime.settings import MemoryMode
from cocl.runtime.shortcuts.table import Launch
from cocl.runtime.streams import Stream

Shape = int | tuple[int, ...]

_FOLDER = Path(__file__).parent
_KERNEL = re.compile(r"^KERNEL\((\w+),([^)]*)\)(.*?^\})", re.MULTILINE | re.DOTALL)
_DEFINITION = r"ENTRY void \1(MEMORY\2)\3"
_SM_90A = b"// sm_90a: "
_INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)

# The parameters that take a Python number. Any other takes bytes.
_NUMBERS = {
    "int": b"i",
    "uint": b"I",
    "long": b"l",
    "ulong": b"L",
    "Address": b"L",
    "float": b"f",
    "double": b"d",
}

# Takes the index, the letter and the value of each argument, all in one tuple.
_set_numbers = vars(cl.Kernel)["_set_arg_buf_pack_multi"]


def _in_three_dimensions(shape: Shape) -> tuple[int, ...]:
    return (shape, 1, 1) if isinstance(shape, int) else (*shape, 1, 1)[:3]


def cooperating(stream: Stream, threads: int) -> int:
    """The size of a group whose threads share their work. On a CPU one does it all."""
    return 1 if stream.scheduler.backend.capabilities.runs_blocks_serially else threads


def check_reach(stream: Stream, *addresses: int) -> None:
    """Refuse pinned memory that kernels cannot use. A launch does so for each `Address`."""
    if not stream.scheduler.backend.maps_host_memory:
        for address in filter(None, addresses):
            found = stream.scheduler.memory.find(address)
            if not (found and found.region):
                reason = f"{address:#x} is host memory, which this device cannot reach"
                raise PlatformError(Status.INVALID_VALUE, reason)


class Kernel:
    """One variant of a kernel, on one device."""

    def __init__(
        self, backend: Backend, kernel: cl.Kernel, types: list[str], group: tuple[int, ...]
    ) -> None:
        self._kernel = kernel
        self._group = group
        self._first = 2 if backend.memory_mode is MemoryMode.HEAP else 0
        self._numbers = [i for i, type in enumerate(types) if type in _NUMBERS]
        self._others = [i for i, type in enumerate(types) if type not in _NUMBERS]
        self._triples = [x for i in self._numbers for x in (self._first + i, _NUMBERS[types[i]], 0)]
        addresses = [i for i, type in enumerate(types) if type == "Address"]
        self._doubtful = [] if backend.maps_host_memory else addresses

    def launch(self, stream: Stream, groups: Shape, *values: Any) -> None:
        """Queue, or capture, a launch of so many work-groups. `values` must not change later."""
        groups = _in_three_dimensions(groups)
        if 0 in groups:
            return
        memory = stream.scheduler.memory
        if self._doubtful:
            check_reach(stream, *(values[index] for index in self._doubtful))
        if stream.capture:
            stream.capture.add(stream, NodeType.KERNEL, lambda on: self.launch(on, groups, *values))
            return
        kernel, triples = self._kernel, self._triples
        with stream.scheduler.lock:
            if memory.heap:
                kernel.set_arg(0, memory.heap.buffer)
                _set_numbers(kernel, (1, b"L", memory.heap.origin))
            if triples:
                triples[2::3] = [values[index] for index in self._numbers]
                _set_numbers(kernel, tuple(triples))
            for index in self._others:
                set_argument_bytes(kernel, self._first + index, values[index])
            after = stream.prerequisites()
            event = enqueue_kernel(
                stream.queue, kernel, groups, self._group, None, after, g_times_l=True
            )
            stream.submit(event)
            if stream.track:
                name = profiling.in_call(kernel.function_name)
                stream.track.add_kernel(event, name, grid=groups, block=self._group)
        stream.pace()

    def describe(self, groups: Shape, *values: Any) -> Launch:
        """The same launch for libcocl to make, outside heap mode."""
        arguments = list(values)
        for index, letter in zip(self._numbers, self._triples[1::3], strict=True):
            arguments[index] = struct.pack(cast(bytes, letter), values[index])
        return Launch(self._kernel.int_ptr, _in_three_dimensions(groups), self._group, arguments)


class Source:
    """A .cl file beside a module, or text that the module made.

    It may `#include` files from the module's folder or from this package's.
    """

    def __init__(self, module_file: str, name: str = "", *, text: str = "") -> None:
        self._folder = Path(module_file).parent
        self._text = f'#include "{name}"\n' if name else text
        self._kernels: dict[object, Kernel] = {}

    def kernel(self, stream: Stream, name: str, group: Shape, **macros: str | int) -> Kernel:
        """The variant for the stream's device, with work-groups of the size `group`.

        It also has the macros GROUP_X, GROUP_Y and GROUP_Z, and on NVIDIA COCL_PTX, the compute
        capability. The macro MAX_REGISTERS limits each thread's registers there.
        """
        backend = stream.scheduler.backend
        key = (backend, name, group, *macros.items())
        if (found := self._kernels.get(key)) is None:
            found = self._build(backend, name, _in_three_dimensions(group), macros)
            self._kernels[key] = found
        return found

    def _build(
        self, backend: Backend, name: str, group: tuple[int, ...], macros: dict[str, str | int]
    ) -> Kernel:
        require(not backend.is_closing, "no kernel can be built during exit", Status.UNLOADING)
        capabilities = backend.capabilities
        if not capabilities.fp64 and {"double", "double2"} & set(macros.values()):
            reason = f"{capabilities} lacks double precision (cl_khr_fp64)"
            raise PlatformError(Status.NOT_SUPPORTED, reason)
        defined = macros | dict(zip(("GROUP_X", "GROUP_Y", "GROUP_Z"), group, strict=True))
        options = ["-cl-fp32-correctly-rounded-divide-sqrt"] if capabilities.rounds_division else []
        if capabilities.kind is Kind.SIMULATOR:  # it cannot run all that its optimiser makes
            options.append("-cl-opt-disable")
            defined["COCL_SIMULATED"] = 1
        if backend.memory_mode is MemoryMode.HEAP:
            defined["COCL_HEAP"] = 1
        if backend.is_checked:
            defined["COCL_SWAPPED(address)"] = SWAPPED
        if capabilities.ptx:
            defined["COCL_PTX"] = capabilities.ptx
            if "MAX_REGISTERS" in macros:
                options.append(f"-cl-nv-maxrregcount={macros['MAX_REGISTERS']}")
        text, parameters = self.text(name, defined)
        program = backend.builder.build(name, text, tuple(options)).program
        if capabilities.ptx == 90:
            program = _retargeted(backend, program, options)
        types = [str(macros.get(each.split()[-2], each.split()[-2])) for each in parameters]
        return Kernel(backend, cl.Kernel(program, name), types, group)

    def text(self, name: str, macros: dict[str, str | int]) -> tuple[str, list[str]]:
        """The program with this kernel and no other, and the kernel's parameters."""
        whole = (_FOLDER / "prelude.cl").read_text() + _expand(self._text, self._folder)
        (parameters,) = (each[2] for each in _KERNEL.finditer(whole) if each[1] == name)
        body = _KERNEL.sub(lambda each: each.expand(_DEFINITION) if each[1] == name else "", whole)
        values = {key: each if isinstance(each, str) else int(each) for key, each in macros.items()}
        head = "".join(f"#define {key} {value}\n" for key, value in values.items())
        return head + body, parameters.split(",")


def _retargeted(backend: Backend, program: Program, options: list[str]) -> Program:
    """NVIDIA's OpenCL compiler has no option for sm_90a, but its binaries are PTX text."""
    (ptx,) = cast(list[bytes], program.get_info(cl.program_info.BINARIES))
    if _SM_90A not in ptx:
        return program
    devices = [backend.capabilities.device]
    text = ptx.replace(_SM_90A, b"").replace(b".target sm_90", b".target sm_90a")
    program = Program(backend.context, devices, [text])
    with process.state_kept():
        program._build(" ".join(options).encode(), devices)
    return program


def _expand(text: str, folder: Path) -> str:
    """`text` with the files that it includes, each of them once."""

    def included(line: re.Match[str]) -> str:
        file = (folder if (folder / line[1]).exists() else _FOLDER) / line[1]
        guard = f"INCLUDED_{file.parent.name}_{file.stem}"
        return f"#ifndef {guard}\n#define {guard}\n{_expand(file.read_text(), file.parent)}#endif"

    return _INCLUDE.sub(included, text)
