"""Handles and their modes, and versions."""

from collections.abc import Callable
from enum import StrEnum

from cocl.runtime.abi import CONSTANTS, Out
from cocl.runtime.errors import require
from cocl.runtime.libraries.cublas import Status
from cocl.runtime.libraries.cublas.arguments import routine
from cocl.runtime.libraries.numbers import Scalar, Type
from cocl.runtime.libraries.objects import Context
from cocl.runtime.libraries.versions import Property
from cocl.runtime.shortcuts.repeats import Offer, Work, repeats
from cocl.runtime.shortcuts.table import Launch
from cocl.runtime.state import runtime


class PointerMode(StrEnum):
    HOST = "CUBLAS_POINTER_MODE_HOST"
    DEVICE = "CUBLAS_POINTER_MODE_DEVICE"


class Handle(Context):
    """Also serves cuBLASLt, as programs pass one library's handle to the other."""

    STALE = Status.NOT_INITIALIZED
    scalars_on_device = False
    math_mode = CONSTANTS["CUBLAS_DEFAULT_MATH"]
    # Hints that change nothing.
    atomics_mode = "CUBLAS_ATOMICS_NOT_ALLOWED"
    sm_count_target = 0

    def scalar(self, type: Type, pointer: int) -> Scalar:
        return Scalar.read(type, pointer, on_device=self.scalars_on_device)

    def offer(self, launch: Callable[[], Launch], type: Type, *scalars: int) -> None:
        """Let libcocl repeat this call, which has read these scalars and made one launch."""
        read = [] if self.scalars_on_device else [(each, type.size) for each in scalars]
        repeats.offer = Offer(self.stream_handle, lambda: Work([launch()]), read)

    def __setattr__(self, name: str, value: object) -> None:
        if value != getattr(self, name):
            repeats.forget()
        super().__setattr__(name, value)

    def destroy(self) -> None:
        repeats.forget()
        super().destroy()


def plain_math_mode(mode: int) -> int:
    """Without the one flag, which asks for what is always so."""
    return mode & ~CONSTANTS["CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION"]


@routine("GetProperty")
@routine("LtGetProperty")
def get_property(part: Property, value: Out) -> None:
    value.set(part.of("CUBLAS_VER_"))


def cublasGetCudartVersion() -> int:
    return CONSTANTS["CUDART_VERSION"]


cublasLtGetCudartVersion = cublasGetCudartVersion


def cublasLtGetVersion() -> int:
    return CONSTANTS["CUBLAS_VERSION"]


def cublasGetVersion_v2(handle: Handle | None, version: Out) -> None:
    version.set(cublasLtGetVersion())


@routine("Create")
@routine("LtCreate")
def create(handle: Out) -> None:
    runtime.current()
    handle.set(Handle().publish())


@routine("Destroy")
@routine("LtDestroy")
def destroy(handle: Handle) -> None:
    handle.destroy()


def cublasSetStream_v2(handle: Handle, stream: int) -> None:
    handle.set_stream(stream)


def cublasGetStream_v2(handle: Handle, stream: Out) -> None:
    stream.set(handle.stream_handle)


def cublasSetPointerMode_v2(handle: Handle, mode: PointerMode) -> None:
    handle.scalars_on_device = mode is PointerMode.DEVICE


def cublasGetPointerMode_v2(handle: Handle, mode: Out) -> None:
    mode.set(CONSTANTS[PointerMode.DEVICE if handle.scalars_on_device else PointerMode.HOST])


def cublasSetWorkspace_v2(handle: Handle, workspace: int, size: int) -> None:
    """The routines keep to scratch memory of their own, which graphs can capture."""
    require(workspace % 256 == 0, "the workspace is not aligned to 256 bytes")


def cublasSetMathMode(handle: Handle, mode: int) -> None:
    require(
        0 <= plain_math_mode(mode) <= CONSTANTS["CUBLAS_TF32_TENSOR_OP_MATH"], "unknown math mode"
    )
    handle.math_mode = mode


def cublasGetMathMode(handle: Handle, mode: Out) -> None:
    mode.set(handle.math_mode)


def cublasSetAtomicsMode(handle: Handle, mode: str) -> None:
    require(mode, "unknown atomics mode")
    handle.atomics_mode = mode


def cublasGetAtomicsMode(handle: Handle, mode: Out) -> None:
    mode.set(CONSTANTS[handle.atomics_mode])


def cublasSetSmCountTarget(handle: Handle, count: int) -> None:
    require(count >= 0, "the count is negative")
    handle.sm_count_target = count


def cublasGetSmCountTarget(handle: Handle, count: Out) -> None:
    count.set(handle.sm_count_target)
