"""The compiled form of device code: all that the compiler and the runtime know of each other.

Users keep these bytes inside their objects and executables, so a released version never changes
its meaning. `docs/module-format.md` is the specification.
"""

import base64
import json
import struct
import zlib
from dataclasses import asdict, dataclass
from enum import IntEnum, StrEnum

from cocl.runtime import typed_json

VERSION = 2
MAGIC = b"\x7fCOCLBIN"
TEXT_MAGIC, TEXT_END = b"//COCLTXT", b"."  # around a container in base64
HEADER = struct.Struct("<8sHHIQ")  # magic, version, content, CRC-32 and size of the payload
MOST_BYTES = 1 << 30  # of a payload, compressed or not
_TOO_LARGE = f"the device code exceeds the limit of {MOST_BYTES >> 30} GiB"


class FormatError(Exception):
    """The bytes are not a container that this release can read."""


class Content(IntEnum):
    """What a container holds."""

    MODULE = 1  # translated kernels, as JSON
    RELOCATABLE = 2  # LLVM bitcode, translated at device link


class Form(StrEnum):
    """How a kernel's source carries out barriers and warp operations."""

    NATIVE = "native"  # with NVIDIA's instructions; needs COCL_PTX
    UNIFORM = "uniform"  # all threads of a block reach each OpenCL barrier together
    LINEAR = "linear"  # the same, after control flow around barriers has become predicates
    RESUMABLE = "resumable"  # threads are coroutines under a scheduler; right for any kernel


class Feature(StrEnum):
    """Something optional that a kernel uses."""

    FP64 = "fp64"
    ATOMICS64 = "atomics64"
    SYSTEM_ATOMICS = "system_atomics"  # the host may use atomics on the same memory
    WARPS = "warps"
    STACK = "stack"  # COCL_STACK_BYTES more bytes of private memory


class Fault(IntEnum):
    """Why a thread has ended its kernel, as the message buffer records it."""

    ASSERTION = 1
    TRAP = 2
    STACK_OVERFLOW = 3
    BAD_CALL = 4  # through a pointer that leads to no function of the right type
    BAD_FREE = 5


class Role(StrEnum):
    """What the runtime passes for one argument of the OpenCL kernel."""

    VALUE = "value"  # the bytes of a CUDA parameter
    BASE = "base"  # a buffer, or NULL, and ...
    OFFSET = "offset"  # ... the ulong that, added to it, gives a CUDA pointer parameter
    HEAP = "heap"  # the heap buffer; NULL outside heap mode
    ORIGIN = "origin"  # ulong: the address of the heap's first byte; 0 outside heap mode
    DATA = "data"  # ulong: the address of the module's data segment
    CONSTANTS = "constants"  # a buffer over the segment's first `constant_size` bytes
    MESSAGES = "messages"  # ulong: the address of the stream's message buffer
    SHARED = "shared"  # local memory of the launch's dynamic shared size, at least one byte
    GRID = "grid"  # ulong: the address of the launch's grid control block
    MALLOC = "malloc"  # ulong: the address of the device's malloc heap
    LAUNCHES = "launches"  # ulong: the address of the device's launch queue


@dataclass(frozen=True)
class Parameter:
    """A parameter of the CUDA kernel."""

    name: str
    size: int
    alignment: int
    type: str  # "pointer", "bytes", "f32", "f64", or "i8" to "i128"


@dataclass(frozen=True)
class Argument:
    """An argument of the OpenCL kernel."""

    name: str
    role: Role
    parameter: int | None = None  # for VALUE, BASE and OFFSET


@dataclass(frozen=True)
class Kernel:
    """One `__global__` function. Every source is a whole program with the same arguments."""

    name: str  # the symbol that the host registers
    display_name: str
    entry: str  # the kernel's name in the sources
    parameters: tuple[Parameter, ...]
    arguments: tuple[Argument, ...]
    sources: dict[Form, str]
    features: frozenset[Feature] = frozenset()
    shared_size: int = 0  # bytes of static `__shared__` variables
    private_size: int = 0  # bytes of per-thread arrays
    max_threads: int | None = None  # the two figures of `__launch_bounds__`
    min_blocks: int | None = None
    fast_math: bool = False
    address: int = 0  # the value of a pointer to it, if device code has one

    def packed_parameters(self) -> tuple[list[int], int]:
        """Where each parameter starts, and where the last ends, if they are a struct's fields."""
        offsets, end = [], 0
        for parameter in self.parameters:
            offsets.append(end + -end % parameter.alignment)
            end = offsets[-1] + parameter.size
        return offsets, end


@dataclass(frozen=True)
class Variable:
    """A `__device__` or `__constant__` variable that the host can name."""

    name: str
    offset: int
    size: int


@dataclass(frozen=True)
class Segment:
    """The memory that holds a module's variables and literals, aligned to 256 bytes."""

    size: int = 0
    constant_size: int = 0  # `__constant__` variables come first
    image: bytes = b""  # the leading bytes; the rest are zero
    relocations: tuple[int, ...] = ()  # offsets of ulongs to which the segment's address is added
    variables: tuple[Variable, ...] = ()


@dataclass(frozen=True)
class Module:
    """The device code of one translation unit, or of one device link."""

    kernels: tuple[Kernel, ...] = ()
    segment: Segment = Segment()


def pack(content: Content, payload: bytes) -> bytes:
    """Compress `payload` into a container."""
    if len(payload) > MOST_BYTES:
        raise FormatError(_TOO_LARGE)
    body = zlib.compress(payload)
    return HEADER.pack(MAGIC, VERSION, content, zlib.crc32(body), len(body)) + body


def container_size(data: bytes) -> int:
    """The size of the container that starts with `data`, of which the header suffices."""
    if not data.startswith(MAGIC):
        raise FormatError("this is not device code from cocl: rebuild it with cocl-compile")
    if len(data) < HEADER.size:
        raise FormatError("the device code is truncated")
    _, version, content, _, size = HEADER.unpack_from(data)
    if version > VERSION:
        raise FormatError(
            f"the device code has format version {version}, and this cocl reads up to "
            f"{VERSION}: upgrade cocl"
        )
    if not version or content not in tuple(Content) or size > MOST_BYTES:
        raise FormatError("the device code is corrupt: its header is not valid")
    return HEADER.size + int(size)


def first_container(data: bytes) -> bytes:
    """The container that `data` starts with, which is checked to be whole."""
    size = container_size(data)
    if len(data) < size:
        raise FormatError("the device code is truncated")
    if zlib.crc32(data[HEADER.size : size]) != HEADER.unpack_from(data)[3]:
        raise FormatError("the device code is corrupt: its checksum does not match")
    return data[:size]


def content_of(container: bytes) -> Content:
    return Content(HEADER.unpack_from(container)[2])


def unpack(data: bytes, content: Content) -> bytes:
    """The payload of the container that `data` starts with."""
    container, stream = first_container(data), zlib.decompressobj()
    if content_of(container) is not content:
        raise FormatError(f"the device code is not of the kind '{content.name.lower()}'")
    try:
        payload = stream.decompress(container[HEADER.size :], MOST_BYTES + 1)
    except zlib.error as error:
        raise FormatError(f"the device code is corrupt: {error}") from error
    if len(payload) > MOST_BYTES:
        raise FormatError(_TOO_LARGE)
    if not stream.eof:
        raise FormatError("the device code is truncated")
    return payload


def to_text(container: bytes) -> bytes:
    """The form of a container that survives being handled as PTX is, as a string or by lines."""
    return TEXT_MAGIC + b"\n" + base64.encodebytes(container) + TEXT_END + b"\n"


def from_text(data: bytes) -> bytes:
    """The container that `data` holds as text; `data` itself if it is not that form."""
    if not data.startswith(TEXT_MAGIC):
        return data
    try:
        return base64.b64decode(data.removeprefix(TEXT_MAGIC).partition(TEXT_END)[0])
    except ValueError as error:
        raise FormatError("the device code is truncated") from error


def encode(module: Module) -> bytes:
    """The container for `module`."""
    return pack(Content.MODULE, json.dumps(asdict(module), default=_to_json).encode())


def decode(data: bytes) -> Module:
    """The module in the container that `data` starts with, in either form."""
    payload = unpack(from_text(data), Content.MODULE)
    try:
        module: Module = typed_json.convert(json.loads(payload), Module)
        _check_ranges(module)
    except (RecursionError, ValueError) as error:
        raise FormatError(f"the device code's manifest is malformed: {error}") from error
    return module


def _to_json(value: bytes | frozenset[Feature]) -> str | list[Feature]:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else sorted(value)


def _check_ranges(module: Module) -> None:
    segment = module.segment
    ends = [
        *(segment.constant_size, len(segment.image)),
        *(place + 8 for place in segment.relocations),
        *(each.offset + each.size for each in segment.variables),
    ]
    if max(ends) > segment.size:
        raise ValueError("a part of the data segment lies outside it")
    for kernel in module.kernels:
        if not kernel.sources or not all(each.alignment for each in kernel.parameters):
            raise ValueError(f"the kernel '{kernel.name}' lacks a source or an alignment")
        for argument in kernel.arguments:
            is_given = argument.role in (Role.VALUE, Role.BASE, Role.OFFSET)
            if argument.parameter not in (range(len(kernel.parameters)) if is_given else [None]):
                raise ValueError(f"the argument '{argument.name}' names a wrong parameter")
