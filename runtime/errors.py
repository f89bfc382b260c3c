"""How the runtime fails. The boundary turns a `CudaError` into its status code."""

from enum import StrEnum


class Status(StrEnum):
    """The codes that the runtime returns. Their numbers are in the headers alone."""

    ALREADY_MAPPED = "cudaErrorAlreadyMapped"
    ASSERT = "cudaErrorAssert"
    CAPTURED_EVENT = "cudaErrorCapturedEvent"
    CAPTURE_IMPLICIT = "cudaErrorStreamCaptureImplicit"
    CAPTURE_INVALIDATED = "cudaErrorStreamCaptureInvalidated"
    CAPTURE_ISOLATION = "cudaErrorStreamCaptureIsolation"
    CAPTURE_MERGE = "cudaErrorStreamCaptureMerge"
    CAPTURE_UNJOINED = "cudaErrorStreamCaptureUnjoined"
    CAPTURE_UNMATCHED = "cudaErrorStreamCaptureUnmatched"
    CAPTURE_UNSUPPORTED = "cudaErrorStreamCaptureUnsupported"
    CAPTURE_WRONG_THREAD = "cudaErrorStreamCaptureWrongThread"
    COOPERATIVE_LAUNCH_TOO_LARGE = "cudaErrorCooperativeLaunchTooLarge"
    DEVICES_UNAVAILABLE = "cudaErrorDevicesUnavailable"
    GRAPH_UPDATE_FAILURE = "cudaErrorGraphExecUpdateFailure"
    HOST_MEMORY_ALREADY_REGISTERED = "cudaErrorHostMemoryAlreadyRegistered"
    HOST_MEMORY_NOT_REGISTERED = "cudaErrorHostMemoryNotRegistered"
    ILLEGAL_ADDRESS = "cudaErrorIllegalAddress"
    ILLEGAL_STATE = "cudaErrorIllegalState"
    INITIALIZATION = "cudaErrorInitializationError"
    INVALID_CHANNEL_DESCRIPTOR = "cudaErrorInvalidChannelDescriptor"
    INVALID_CONFIGURATION = "cudaErrorInvalidConfiguration"
    INVALID_DEVICE = "cudaErrorInvalidDevice"
    INVALID_DEVICE_FUNCTION = "cudaErrorInvalidDeviceFunction"
    INVALID_FILTER_SETTING = "cudaErrorInvalidFilterSetting"
    INVALID_GRAPHICS_CONTEXT = "cudaErrorInvalidGraphicsContext"
    INVALID_HANDLE = "cudaErrorInvalidResourceHandle"
    INVALID_KERNEL_IMAGE = "cudaErrorInvalidKernelImage"
    INVALID_MEMCPY_DIRECTION = "cudaErrorInvalidMemcpyDirection"
    INVALID_NORM_SETTING = "cudaErrorInvalidNormSetting"
    INVALID_PC = "cudaErrorInvalidPc"
    INVALID_PITCH = "cudaErrorInvalidPitchValue"
    INVALID_SYMBOL = "cudaErrorInvalidSymbol"
    INVALID_TEXTURE = "cudaErrorInvalidTexture"
    INVALID_VALUE = "cudaErrorInvalidValue"
    LAUNCH_FAILURE = "cudaErrorLaunchFailure"
    LAUNCH_OUT_OF_RESOURCES = "cudaErrorLaunchOutOfResources"
    MEMORY_ALLOCATION = "cudaErrorMemoryAllocation"
    NO_DEVICE = "cudaErrorNoDevice"
    NO_KERNEL_IMAGE = "cudaErrorNoKernelImageForDevice"
    NOT_MAPPED = "cudaErrorNotMapped"
    NOT_MAPPED_AS_ARRAY = "cudaErrorNotMappedAsArray"
    NOT_MAPPED_AS_POINTER = "cudaErrorNotMappedAsPointer"
    NOT_PERMITTED = "cudaErrorNotPermitted"
    NOT_READY = "cudaErrorNotReady"
    NOT_SUPPORTED = "cudaErrorNotSupported"
    OPERATING_SYSTEM = "cudaErrorOperatingSystem"
    PEER_ACCESS_ALREADY_ENABLED = "cudaErrorPeerAccessAlreadyEnabled"
    PEER_ACCESS_NOT_ENABLED = "cudaErrorPeerAccessNotEnabled"
    PEER_ACCESS_UNSUPPORTED = "cudaErrorPeerAccessUnsupported"
    UNKNOWN = "cudaErrorUnknown"
    UNLOADING = "cudaErrorCudartUnloading"
    UNSUPPORTED_LIMIT = "cudaErrorUnsupportedLimit"

    # Only from the driver API
    CONTEXT_IS_DESTROYED = "CUDA_ERROR_CONTEXT_IS_DESTROYED"
    FILE_NOT_FOUND = "CUDA_ERROR_FILE_NOT_FOUND"
    INVALID_CONTEXT = "CUDA_ERROR_INVALID_CONTEXT"
    NOT_FOUND = "CUDA_ERROR_NOT_FOUND"

    # Only from NVRTC
    COMPILATION = "NVRTC_ERROR_COMPILATION"
    INVALID_OPTION = "NVRTC_ERROR_INVALID_OPTION"
    INVALID_PROGRAM = "NVRTC_ERROR_INVALID_PROGRAM"
    NAME_AFTER_COMPILATION = "NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION"
    NAME_BEFORE_COMPILATION = "NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION"
    UNKNOWN_NAME_EXPRESSION = "NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID"


class CudaError(Exception):
    """A call fails as it would on any CUDA device. The reason is logged on request.

    The status is a `Status`, or a member of a library's own enum.
    """

    def __init__(self, status: StrEnum, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class PlatformError(CudaError):
    """A call fails because of this device or installation, so the user is always told why."""


def require(condition: object, reason: str, status: StrEnum = Status.INVALID_VALUE) -> None:
    if not condition:
        raise CudaError(status, reason)
