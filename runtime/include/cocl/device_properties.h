/* What a program can ask about a device. */
#ifndef COCL_DEVICE_PROPERTIES_H
#define COCL_DEVICE_PROPERTIES_H

#include <stddef.h>

/* Programs index tables of names with these values. */
enum cudaComputeMode {
  cudaComputeModeDefault = 0,
  cudaComputeModeExclusive = 1,
  cudaComputeModeProhibited = 2,
  cudaComputeModeExclusiveProcess = 3
};

typedef struct CUuuid_st {
  char bytes[16];
} cudaUUID_t;

/* A feature that is missing, and a figure that OpenCL does not reveal, are 0. */
typedef struct cudaDeviceProp {
  char name[256];
  cudaUUID_t uuid;
  char luid[8];
  unsigned int luidDeviceNodeMask;
  int major, minor;

  /* Sizes, in bytes */
  size_t totalGlobalMem, totalConstMem, memPitch;
  size_t sharedMemPerBlock, sharedMemPerBlockOptin;
  size_t sharedMemPerMultiprocessor, reservedSharedMemPerBlock;
  size_t textureAlignment, texturePitchAlignment, surfaceAlignment;
  int l2CacheSize, persistingL2CacheMaxSize, accessPolicyMaxWindowSize;

  /* Threads */
  int warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
  int multiProcessorCount, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor;
  int regsPerBlock, regsPerMultiprocessor;

  /* Hardware; clock rates are in kHz */
  int clockRate, memoryClockRate, memoryBusWidth, singleToDoublePrecisionPerfRatio;
  int globalL1CacheSupported, localL1CacheSupported, ECCEnabled, integrated;
  int pciDomainID, pciBusID, pciDeviceID, isMultiGpuBoard, multiGpuBoardGroupID;
  int computeMode, kernelExecTimeoutEnabled, tccDriver;

  /* Execution */
  int deviceOverlap, asyncEngineCount, concurrentKernels, streamPrioritiesSupported;
  int computePreemptionSupported, cooperativeLaunch, cooperativeMultiDeviceLaunch, clusterLaunch;
  int ipcEventSupported;

  /* Kinds of memory */
  int unifiedAddressing, canMapHostMemory, hostNativeAtomicSupported;
  int hostRegisterSupported, canUseHostPointerForRegisteredMem;
  int managedMemory, concurrentManagedAccess, directManagedMemAccessFromHost;
  int pageableMemoryAccess, pageableMemoryAccessUsesHostPageTables;
  int memoryPoolsSupported;
  unsigned int memoryPoolSupportedHandleTypes;

  /* Textures and surfaces */
  int maxTexture1D, maxTexture1DMipmap, maxTexture1DLinear, maxTexture1DLayered[2];
  int maxTexture2D[2], maxTexture2DMipmap[2], maxTexture2DLinear[3], maxTexture2DGather[2];
  int maxTexture2DLayered[3], maxTexture3D[3], maxTexture3DAlt[3];
  int maxTextureCubemap, maxTextureCubemapLayered[2];
  int maxSurface1D, maxSurface1DLayered[2], maxSurface2D[2], maxSurface2DLayered[3];
  int maxSurface3D[3], maxSurfaceCubemap, maxSurfaceCubemapLayered[2];

  int reserved[64];
} cudaDeviceProp;

/* The comment of each attribute names the property that cudaDeviceGetAttribute returns for it. */
typedef enum cudaDeviceAttr {
  cudaDevAttrMaxThreadsPerBlock = 1, /**< maxThreadsPerBlock */
  cudaDevAttrMaxBlockDimX = 2, /**< maxThreadsDim[0] */
  cudaDevAttrMaxBlockDimY = 3, /**< maxThreadsDim[1] */
  cudaDevAttrMaxBlockDimZ = 4, /**< maxThreadsDim[2] */
  cudaDevAttrMaxGridDimX = 5, /**< maxGridSize[0] */
  cudaDevAttrMaxGridDimY = 6, /**< maxGridSize[1] */
  cudaDevAttrMaxGridDimZ = 7, /**< maxGridSize[2] */
  cudaDevAttrWarpSize = 8, /**< warpSize */
  cudaDevAttrComputeCapabilityMajor = 9, /**< major */
  cudaDevAttrComputeCapabilityMinor = 10, /**< minor */
  cudaDevAttrMultiProcessorCount = 11, /**< multiProcessorCount */
  cudaDevAttrMaxThreadsPerMultiProcessor = 12, /**< maxThreadsPerMultiProcessor */
  cudaDevAttrMaxBlocksPerMultiprocessor = 13, /**< maxBlocksPerMultiProcessor */
  cudaDevAttrMaxRegistersPerBlock = 14, /**< regsPerBlock */
  cudaDevAttrMaxRegistersPerMultiprocessor = 15, /**< regsPerMultiprocessor */
  cudaDevAttrMaxSharedMemoryPerBlock = 16, /**< sharedMemPerBlock */
  cudaDevAttrMaxSharedMemoryPerBlockOptin = 17, /**< sharedMemPerBlockOptin */
  cudaDevAttrMaxSharedMemoryPerMultiprocessor = 18, /**< sharedMemPerMultiprocessor */
  cudaDevAttrReservedSharedMemoryPerBlock = 19, /**< reservedSharedMemPerBlock */
  cudaDevAttrTotalConstantMemory = 20, /**< totalConstMem */
  cudaDevAttrMaxPitch = 21, /**< memPitch */
  cudaDevAttrClockRate = 22, /**< clockRate */
  cudaDevAttrMemoryClockRate = 23, /**< memoryClockRate */
  cudaDevAttrGlobalMemoryBusWidth = 24, /**< memoryBusWidth */
  cudaDevAttrL2CacheSize = 25, /**< l2CacheSize */
  cudaDevAttrMaxPersistingL2CacheSize = 26, /**< persistingL2CacheMaxSize */
  cudaDevAttrMaxAccessPolicyWindowSize = 27, /**< accessPolicyMaxWindowSize */
  cudaDevAttrGlobalL1CacheSupported = 28, /**< globalL1CacheSupported */
  cudaDevAttrLocalL1CacheSupported = 29, /**< localL1CacheSupported */
  cudaDevAttrSingleToDoublePrecisionPerfRatio = 30, /**< singleToDoublePrecisionPerfRatio */
  cudaDevAttrEccEnabled = 31, /**< ECCEnabled */
  cudaDevAttrIntegrated = 32, /**< integrated */
  cudaDevAttrComputeMode = 33, /**< computeMode */
  cudaDevAttrKernelExecTimeout = 34, /**< kernelExecTimeoutEnabled */
  cudaDevAttrTccDriver = 35, /**< tccDriver */
  cudaDevAttrIsMultiGpuBoard = 36, /**< isMultiGpuBoard */
  cudaDevAttrMultiGpuBoardGroupID = 37, /**< multiGpuBoardGroupID */
  cudaDevAttrPciDomainId = 38, /**< pciDomainID */
  cudaDevAttrPciBusId = 39, /**< pciBusID */
  cudaDevAttrPciDeviceId = 40, /**< pciDeviceID */
  cudaDevAttrGpuOverlap = 41, /**< deviceOverlap */
  cudaDevAttrAsyncEngineCount = 42, /**< asyncEngineCount */
  cudaDevAttrConcurrentKernels = 43, /**< concurrentKernels */
  cudaDevAttrStreamPrioritiesSupported = 44, /**< streamPrioritiesSupported */
  cudaDevAttrComputePreemptionSupported = 45, /**< computePreemptionSupported */
  cudaDevAttrCooperativeLaunch = 46, /**< cooperativeLaunch */
  cudaDevAttrCooperativeMultiDeviceLaunch = 47, /**< cooperativeMultiDeviceLaunch */
  cudaDevAttrClusterLaunch = 48, /**< clusterLaunch */
  cudaDevAttrUnifiedAddressing = 49, /**< unifiedAddressing */
  cudaDevAttrCanMapHostMemory = 50, /**< canMapHostMemory */
  cudaDevAttrHostRegisterSupported = 51, /**< hostRegisterSupported */
  cudaDevAttrCanUseHostPointerForRegisteredMem = 52, /**< canUseHostPointerForRegisteredMem */
  cudaDevAttrHostNativeAtomicSupported = 53, /**< hostNativeAtomicSupported */
  cudaDevAttrManagedMemory = 54, /**< managedMemory */
  cudaDevAttrConcurrentManagedAccess = 55, /**< concurrentManagedAccess */
  cudaDevAttrDirectManagedMemAccessFromHost = 56, /**< directManagedMemAccessFromHost */
  cudaDevAttrPageableMemoryAccess = 57, /**< pageableMemoryAccess */
  cudaDevAttrPageableMemoryAccessUsesHostPageTables = 58, /**< pageableMemoryAccessUsesHostPageTables */
  cudaDevAttrMemoryPoolsSupported = 59, /**< memoryPoolsSupported */
  cudaDevAttrMemoryPoolSupportedHandleTypes = 60, /**< memoryPoolSupportedHandleTypes */
  cudaDevAttrIpcEventSupport = 61, /**< ipcEventSupported */
  cudaDevAttrTextureAlignment = 62, /**< textureAlignment */
  cudaDevAttrTexturePitchAlignment = 63, /**< texturePitchAlignment */
  cudaDevAttrSurfaceAlignment = 64, /**< surfaceAlignment */
  cudaDevAttrMaxTexture1DWidth = 65, /**< maxTexture1D */
  cudaDevAttrMaxTexture1DLinearWidth = 66, /**< maxTexture1DLinear */
  cudaDevAttrMaxTexture2DWidth = 67, /**< maxTexture2D[0] */
  cudaDevAttrMaxTexture2DHeight = 68, /**< maxTexture2D[1] */
  cudaDevAttrMaxTexture3DWidth = 69, /**< maxTexture3D[0] */
  cudaDevAttrMaxTexture3DHeight = 70, /**< maxTexture3D[1] */
  cudaDevAttrMaxTexture3DDepth = 71 /**< maxTexture3D[2] */
} cudaDeviceAttr;

#endif
