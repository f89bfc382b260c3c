"""Modules, and the kernels and variables in them."""

import ctypes
import operator
import os
import sys
import warnings
import weakref
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyopencl.array

from cocl.python import contexts
from cocl.python.declarations import Declaration, Declarations
from cocl.python.staging import Staging, copy_bytes
from cocl.python.values import Packed
from cocl.runtime import images, linking, module_format
from cocl.runtime.abi import Dim3
from cocl.runtime.errors import CudaError
from cocl.runtime.module_format import MAGIC, TEXT_MAGIC, Role
from cocl.runtime.opencl import cl
from cocl.runtime.streams import Stream

_Path = str | os.PathLike[str]
_Shape = int | Sequence[int]

_ABSENT = {
    "kernel": "An instance of a template has to be among Module's `instances`",
    "variable": "A static variable cannot be reached",
}


class Module:
    """CUDA source, compiled for the device of `queue`, or else for the default device.

    `options` are NVRTC's. `instances` names the instances of templates that are wanted, such as
    "fill<float>". Raises CompileError, whose text is the compiler's.
    """

    def __init__(
        self,
        source: str | bytes,
        *,
        instances: Iterable[str] = (),
        options: Iterable[str] = (),
        include_dirs: Iterable[_Path] = (),
        name: str = "source.cu",
        queue: cl.CommandQueue | None = None,
    ) -> None:
        if not isinstance(source, str | bytes):
            raise TypeError(f"the source is {type(source).__name__}: see Module.from_file")
        wanted = _listed("instances", instances)
        folders = [f"-I{each}" for each in _listed("include_dirs", include_dirs)]
        text = source.encode() if isinstance(source, str) else source
        image, symbols, ir = _translate(
            name, text, [*_listed("options", options), *folders], wanted
        )

        self.queue = queue or contexts.default_queue()
        self._context = contexts.of(self.queue)
        self._image = images.Image(image, None)
        weakref.finalize(self, self._context.unused.append, self._image)
        self._instances = dict(zip(map(_squeezed, wanted), symbols, strict=True))
        declarations = Declarations(ir)
        parts = list(map(module_format.decode, linking.modules_of(image)))
        self._kernels = [declarations.kernel(each) for part in parts for each in part.kernels]
        variables = (each for part in parts for each in part.segment.variables)
        self._variables = list(filter(None, map(declarations.variable, variables)))

    @classmethod
    def from_file(cls, path: _Path, **keywords: Any) -> Self:
        """A source file, or what `cocl-compile -ptx` made of one."""
        return cls(Path(path).read_bytes(), **{"name": os.fspath(path), **keywords})

    def get_function(self, name: str) -> "Kernel":
        """The kernel with this name in C++, or this symbol."""
        return Kernel(self, self._find("kernel", name, self._kernels))

    def get_global(self, name: str) -> "Variable":
        """The `__device__` or `__constant__` variable with this name in C++, or this symbol."""
        return Variable(self, self._find("variable", name, self._variables))

    def _find(self, what: str, name: str, known: Sequence[Declaration]) -> Declaration:
        wanted = _squeezed(name)
        symbol = self._instances.get(wanted, wanted)
        found = (
            [each for each in known if each.symbol == symbol]
            or [each for each in known if _squeezed(each.name) == wanted]
            or [each for each in known if _squeezed(each.name).endswith(f"::{wanted}")]
        )
        if len(found) > 1:
            choices = ", ".join(f"{each.symbol} for {each}" for each in found)
            raise LookupError(f"'{name}' is ambiguous. Use {choices}")
        if not found:
            names = [each.name for each in known]
            raise LookupError(f"there is no {what} '{name}' in {names}. {_ABSENT[what]}")
        return found[0]


class Kernel:
    """A `__global__` function. Call it to launch it."""

    def __init__(self, module: Module, declaration: Declaration) -> None:
        self._module, self._declaration = module, declaration

    def __repr__(self) -> str:
        return f"<Kernel {self._declaration}>"

    def __call__(
        self,
        *arguments: object,
        grid: _Shape,
        block: _Shape,
        shared: int = 0,
        queue: cl.CommandQueue | None = None,
        wait_for: Iterable[cl.Event] | None = None,
    ) -> cl.Event:
        """Launch `grid` blocks of `block` threads, with `shared` bytes of dynamic shared memory.

        This waits for the kernel if an argument is a NumPy array, or if it can print or fail.
        """
        context, declaration = self._module._context, self._declaration
        if len(arguments) != len(declaration.fields):
            count = f"{len(declaration.fields)} arguments, not {len(arguments)}"
            raise TypeError(f"{declaration} takes {count}")
        shape = _dim3("grid", grid), _dim3("block", block)
        if (shared := operator.index(shared)) < 0:
            raise ValueError(f"shared is {shared}, which is no number of bytes")
        packed = Packed(declaration, arguments)
        arrays = [
            each.array for each in packed.pointers if isinstance(each.array, pyopencl.array.Array)
        ]
        earlier = [*(wait_for or ()), *(event for each in arrays for event in each.events)]
        queue = queue or self._module.queue
        with context.working(queue) as stream:
            staging = Staging(context, stream, packed)
            if earlier:
                cl.enqueue_barrier(queue, wait_for=earlier)
            try:
                staging.begin()
                event = self._launch(stream, *shape, packed, shared)
                staging.finish()
            finally:
                staging.release()
            for each in arrays:
                each.add_event(stream.tail() or event)
        return event

    def _launch(
        self, stream: Stream, grid: Dim3, block: Dim3, packed: Packed, shared: int
    ) -> cl.Event:
        context, declaration = self._module._context, self._declaration
        function = context.device.function(self._module._image.kernels[declaration.symbol])
        roles = {each.role for each in function.kernel.arguments}
        if shared > function.max_dynamic_shared:
            function.allow_dynamic_shared(shared)
        values = ctypes.create_string_buffer(bytes(packed.data))
        starts = [ctypes.addressof(values) + each.offset for each in declaration.fields]
        addresses = (ctypes.c_size_t * len(starts))(*starts)
        launch = function.launch_cooperatively if Role.GRID in roles else function.launch
        has_messages = bool(roles & {Role.MESSAGES, Role.LAUNCHES})  # its own, or its children's
        if has_messages and sys.stdout:
            sys.stdout.flush()  # the kernel's output goes past Python's buffer
        try:
            launch(stream, grid, block, ctypes.addressof(addresses), shared)
            if has_messages:
                context.wait(stream)
        except CudaError as error:
            if error.status is stream.scheduler.fault:
                error.args = (f"{declaration.name}: {error} ({error.status})",)
            raise
        assert stream.last_launch
        return stream.last_launch


class Variable:
    """A `__device__` or `__constant__` variable. Its methods wait for the kernels before them."""

    def __init__(self, module: Module, declaration: Declaration) -> None:
        self._module, self._declaration = module, declaration
        self._type = declaration.fields[0].type

    def __repr__(self) -> str:
        return f"<Variable {self._declaration}>"

    def get(self) -> Any:
        """A copy of its value, as a NumPy array or scalar."""
        value = np.empty((), self._type.dtype)
        self._copy(value, to_device=False)
        return value[()]

    def set(self, value: object) -> None:
        """Takes what a kernel's parameter of this type would, but no array for a pointer."""
        packed = Packed(self._declaration, [value])
        if packed.pointers:
            raise TypeError(f"'{packed.pointers[0].label}' would outlive the array's address")
        self._copy(np.frombuffer(packed.data, np.uint8), to_device=True)

    def _copy(self, data: Any, *, to_device: bool) -> None:
        module, context = self._module, self._module._context
        with context.working(module.queue) as stream:
            context.wait_for_all()
            place = context.device.variable(module._image.variables[self._declaration.symbol])
            copy_bytes(stream, place.address, data.ctypes.data, place.size, to_device=to_device)


def _translate(
    name: str, text: bytes, options: Sequence[str], instances: Sequence[str]
) -> tuple[bytes, list[str], str]:
    """The image, the symbols of the instances, and the IR if there is any."""
    if text.startswith((MAGIC, TEXT_MAGIC)):
        if options or instances:
            raise ValueError("the module is compiled already, so it takes no options or instances")
        return text, [], ""
    from cocl.python.compilation import compile_source  # which needs clang and llvmlite

    compiled = compile_source(name, text, options, instances)
    if compiled.warnings:
        warnings.warn(compiled.warnings, stacklevel=3)
    return compiled.image.encode(), compiled.symbols, compiled.ir


def _listed(keyword: str, items: Iterable[_Path]) -> list[str]:
    if isinstance(items, str | os.PathLike):
        raise TypeError(f"{keyword} is a list, such as [{items!r}]")
    return [os.fspath(each) for each in items]


def _squeezed(name: str) -> str:
    return "".join(name.split())


def _dim3(keyword: str, shape: Any) -> Dim3:
    try:
        sizes = list(map(operator.index, shape if np.ndim(shape) else [shape]))
    except TypeError:
        sizes = []
    if not 1 <= len(sizes) <= 3:
        raise TypeError(f"{keyword} is one to three integers, not {shape!r}")
    if min(sizes) < 1:
        raise ValueError(f"{keyword} is {shape!r}, and no size may be below 1")
    x, y, z, *_ = *sizes, 1, 1
    return x, y, z
