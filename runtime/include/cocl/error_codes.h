/* The runtime API's status codes. The comment of each is what cudaGetErrorString returns. */
#ifndef COCL_ERROR_CODES_H
#define COCL_ERROR_CODES_H

typedef enum cudaError {
  cudaSuccess = 0, /**< no error */

  /* Arguments */
  cudaErrorInvalidValue = 1, /**< invalid argument */
  cudaErrorInvalidPitchValue = 2, /**< invalid pitch */
  cudaErrorInvalidSymbol = 3, /**< invalid device symbol */
  cudaErrorInvalidHostPointer = 4, /**< invalid host pointer */
  cudaErrorInvalidDevicePointer = 5, /**< invalid device pointer */
  cudaErrorInvalidMemcpyDirection = 6, /**< invalid direction for a copy */
  cudaErrorInvalidResourceHandle = 7, /**< invalid resource handle */
  cudaErrorUnsupportedLimit = 8, /**< the device does not have this limit */
  cudaErrorNotSupported = 9, /**< operation not supported */
  cudaErrorNotPermitted = 10, /**< operation not permitted */
  cudaErrorNotReady = 11, /**< the work has not finished yet */
  cudaErrorIllegalState = 12, /**< the operation is not allowed in this state */
  cudaErrorTimeout = 13, /**< the wait timed out */

  /* Start, end and devices */
  cudaErrorInitializationError = 100, /**< the runtime could not start */
  cudaErrorCudartUnloading = 101, /**< the runtime is shutting down */
  cudaErrorNoDevice = 102, /**< no usable device was found */
  cudaErrorInvalidDevice = 103, /**< invalid device ordinal */
  cudaErrorDevicesUnavailable = 104, /**< all devices are busy or unavailable */
  cudaErrorDeviceAlreadyInUse = 105, /**< another thread has the device for itself */
  cudaErrorDeviceUninitialized = 106, /**< the device has no context */
  cudaErrorContextIsDestroyed = 107, /**< the context was destroyed */
  cudaErrorIncompatibleDriverContext = 108, /**< the current context does not suit the runtime */
  cudaErrorSetOnActiveProcess = 109, /**< the device is already in use by this process */
  cudaErrorInsufficientDriver = 110, /**< the driver is too old */
  cudaErrorCallRequiresNewerDriver = 111, /**< the call needs a newer driver */
  cudaErrorStubLibrary = 112, /**< the driver is only a stub */
  cudaErrorSystemNotReady = 113, /**< the system is not ready */
  cudaErrorSystemDriverMismatch = 114, /**< the parts of the driver do not match */
  cudaErrorCompatNotSupportedOnDevice = 115, /**< the device has no forward compatibility */
  cudaErrorDeviceNotLicensed = 116, /**< the device is not licensed */
  cudaErrorOperatingSystem = 117, /**< a call to the operating system failed */

  /* Memory */
  cudaErrorMemoryAllocation = 200, /**< out of memory */
  cudaErrorHostMemoryAlreadyRegistered = 201, /**< the host memory is already registered */
  cudaErrorHostMemoryNotRegistered = 202, /**< the host memory is not registered */
  cudaErrorMapBufferObjectFailed = 203, /**< the buffer could not be mapped */
  cudaErrorUnmapBufferObjectFailed = 204, /**< the buffer could not be unmapped */
  cudaErrorAlreadyMapped = 205, /**< the resource is already mapped */
  cudaErrorAlreadyAcquired = 206, /**< the resource is already acquired */
  cudaErrorNotMapped = 207, /**< the resource is not mapped */
  cudaErrorNotMappedAsArray = 208, /**< the resource is not mapped as an array */
  cudaErrorNotMappedAsPointer = 209, /**< the resource is not mapped as a pointer */
  cudaErrorArrayIsMapped = 210, /**< the array is mapped */
  cudaErrorInvalidGraphicsContext = 211, /**< invalid graphics context */
  cudaErrorPeerAccessUnsupported = 212, /**< these devices cannot access each other */
  cudaErrorPeerAccessAlreadyEnabled = 213, /**< peer access is already enabled */
  cudaErrorPeerAccessNotEnabled = 214, /**< peer access is not enabled */
  cudaErrorTooManyPeers = 215, /**< too many peers */

  /* Device code */
  cudaErrorInvalidDeviceFunction = 300, /**< invalid device function */
  cudaErrorInvalidKernelImage = 301, /**< the device code is invalid */
  cudaErrorNoKernelImageForDevice = 302, /**< the device cannot run this kernel */
  cudaErrorInvalidSource = 303, /**< the kernel's source is invalid */
  cudaErrorInvalidPtx = 304, /**< the PTX did not compile */
  cudaErrorUnsupportedPtxVersion = 305, /**< unsupported PTX version */
  cudaErrorJitCompilerNotFound = 306, /**< no run-time compiler was found */
  cudaErrorJitCompilationDisabled = 307, /**< run-time compilation is turned off */
  cudaErrorFileNotFound = 308, /**< file not found */
  cudaErrorSymbolNotFound = 309, /**< symbol not found */
  cudaErrorSharedObjectSymbolNotFound = 310, /**< a shared object lacks a symbol */
  cudaErrorSharedObjectInitFailed = 311, /**< a shared object failed to start */
  cudaErrorDuplicateVariableName = 312, /**< two variables have the same name */
  cudaErrorDuplicateTextureName = 313, /**< two textures have the same name */
  cudaErrorDuplicateSurfaceName = 314, /**< two surfaces have the same name */

  /* Launches */
  cudaErrorInvalidConfiguration = 400, /**< invalid configuration argument */
  cudaErrorMissingConfiguration = 401, /**< the launch has no configuration */
  cudaErrorLaunchOutOfResources = 402, /**< the launch needs more resources than the device has */
  cudaErrorCooperativeLaunchTooLarge = 403, /**< too many blocks for a cooperative launch */
  cudaErrorInvalidClusterSize = 404, /**< invalid cluster size */
  cudaErrorLaunchIncompatibleTexturing = 405, /**< the launch uses an incompatible texturing mode */
  cudaErrorLaunchMaxDepthExceeded = 406, /**< launches are nested too deeply */
  cudaErrorLaunchPendingCountExceeded = 407, /**< too many launches are pending */
  cudaErrorLaunchFileScopedTex = 408, /**< a nested launch uses a texture reference */
  cudaErrorLaunchFileScopedSurf = 409, /**< a nested launch uses a surface reference */
  cudaErrorSyncDepthExceeded = 410, /**< synchronisations are nested too deeply */

  /* Faults of a running kernel, which last until the device is reset */
  cudaErrorLaunchFailure = 500, /**< unspecified launch failure */
  cudaErrorAssert = 501, /**< device-side assert triggered */
  cudaErrorIllegalAddress = 502, /**< a kernel accessed an illegal address */
  cudaErrorMisalignedAddress = 503, /**< a kernel accessed a misaligned address */
  cudaErrorInvalidAddressSpace = 504, /**< a kernel used an address in the wrong space */
  cudaErrorIllegalInstruction = 505, /**< a kernel ran an illegal instruction */
  cudaErrorInvalidPc = 506, /**< a kernel jumped to an invalid address */
  cudaErrorHardwareStackError = 507, /**< a kernel's stack is corrupt or too small */
  cudaErrorLaunchTimeout = 508, /**< a kernel ran for too long */
  cudaErrorECCUncorrectable = 509, /**< uncorrectable memory error */
  cudaErrorNvlinkUncorrectable = 510, /**< uncorrectable error on a link between devices */
  cudaErrorExternalDevice = 511, /**< an external device failed */

  /* Textures and surfaces */
  cudaErrorInvalidTexture = 600, /**< invalid texture */
  cudaErrorInvalidTextureBinding = 601, /**< the texture is not bound */
  cudaErrorInvalidChannelDescriptor = 602, /**< invalid channel descriptor */
  cudaErrorInvalidFilterSetting = 603, /**< this filter mode does not suit the texture's type */
  cudaErrorInvalidNormSetting = 604, /**< this read mode does not suit the texture's type */
  cudaErrorInvalidSurface = 605, /**< invalid surface */

  /* Graphs */
  cudaErrorStreamCaptureUnsupported = 700, /**< the operation is not allowed during capture */
  cudaErrorStreamCaptureInvalidated = 701, /**< an earlier error ended the capture */
  cudaErrorStreamCaptureMerge = 702, /**< the operation would merge two captures */
  cudaErrorStreamCaptureUnmatched = 703, /**< the capture did not begin in this stream */
  cudaErrorStreamCaptureUnjoined = 704, /**< the capture has work that was never joined */
  cudaErrorStreamCaptureIsolation = 705, /**< the dependency would cross the capture's boundary */
  cudaErrorStreamCaptureImplicit = 706, /**< the legacy stream would depend on a capture */
  cudaErrorStreamCaptureWrongThread = 707, /**< the capture began in another thread */
  cudaErrorCapturedEvent = 708, /**< the event was last recorded during a capture */
  cudaErrorGraphExecUpdateFailure = 709, /**< the graph cannot be updated in this way */

  /* Never returned, but named by older programs */
  cudaErrorPriorLaunchFailure = 800, /**< an earlier launch failed */
  cudaErrorAddressOfConstant = 801, /**< the address of a constant cannot be taken */
  cudaErrorTextureFetchFailed = 802, /**< a texture fetch failed */
  cudaErrorTextureNotBound = 803, /**< a fetch used a texture that is not bound */
  cudaErrorSynchronizationError = 804, /**< wrong use of a barrier */
  cudaErrorMixedDeviceExecution = 805, /**< device and emulation code are mixed */
  cudaErrorNotYetImplemented = 806, /**< the function is not implemented */
  cudaErrorMemoryValueTooLarge = 807, /**< a size or pointer is too large */
  cudaErrorProfilerDisabled = 808, /**< the profiler is turned off */
  cudaErrorProfilerNotInitialized = 809, /**< the profiler is not set up */
  cudaErrorProfilerAlreadyStarted = 810, /**< the profiler has already started */
  cudaErrorProfilerAlreadyStopped = 811, /**< the profiler has already stopped */
  cudaErrorStartupFailure = 812, /**< the runtime failed at start-up */

  cudaErrorUnknown = 9000, /**< unknown error */
  cudaErrorApiFailureBase = 9001 /**< the driver failed */
} cudaError_t;

#endif
