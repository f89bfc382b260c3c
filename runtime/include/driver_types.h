/* The types and constants of the runtime API. Values are cocl's own, and never change. */
#ifndef __DRIVER_TYPES_H__
#define __DRIVER_TYPES_H__

#include <limits.h>
#include <stddef.h>

#include "cocl/device_properties.h"
#include "cocl/error_codes.h"
#include "host_defines.h"
#include "vector_types.h"

/* Devices */

#define cudaInvalidDeviceId (-2)

#define cudaDeviceScheduleAuto 0x00
#define cudaDeviceScheduleSpin 0x01
#define cudaDeviceScheduleYield 0x02
#define cudaDeviceScheduleBlockingSync 0x04
#define cudaDeviceBlockingSync cudaDeviceScheduleBlockingSync
#define cudaDeviceScheduleMask 0x0f
#define cudaDeviceMapHost 0x10
#define cudaDeviceLmemResizeToMax 0x20

typedef enum cudaLimit {
  cudaLimitPrintfFifoSize = 1,
  cudaLimitStackSize = 2,
  cudaLimitMallocHeapSize = 3,
  cudaLimitDevRuntimeSyncDepth = 4,
  cudaLimitDevRuntimePendingLaunchCount = 5,
  cudaLimitMaxL2FetchGranularity = 6,
  cudaLimitPersistingL2CacheSize = 7
} cudaLimit;

/* Memory */

typedef enum cudaMemcpyKind {
  cudaMemcpyDefault = 0,
  cudaMemcpyHostToDevice = 1,
  cudaMemcpyDeviceToHost = 2,
  cudaMemcpyDeviceToDevice = 3,
  cudaMemcpyHostToHost = 4
} cudaMemcpyKind;

#define cudaHostAllocDefault 0x0
#define cudaHostAllocPortable 0x1
#define cudaHostAllocMapped 0x2
#define cudaHostAllocWriteCombined 0x4

#define cudaHostRegisterDefault 0x0
#define cudaHostRegisterPortable 0x1
#define cudaHostRegisterMapped 0x2
#define cudaHostRegisterReadOnly 0x8

typedef enum cudaMemoryType {
  cudaMemoryTypeUnregistered = 0,
  cudaMemoryTypeHost = 1,
  cudaMemoryTypeDevice = 2,
  cudaMemoryTypeManaged = 3
} cudaMemoryType;

typedef struct cudaPointerAttributes {
  cudaMemoryType type;
  int device;
  void *devicePointer;
  void *hostPointer;
  long reserved[8];
} cudaPointerAttributes;

typedef struct CUmemPoolHandle_st *cudaMemPool_t;

/* The value of each is a uint64_t. */
typedef enum cudaMemPoolAttr {
  cudaMemPoolAttrReleaseThreshold = 1,
  cudaMemPoolAttrReservedMemCurrent = 2,
  cudaMemPoolAttrUsedMemCurrent = 3
} cudaMemPoolAttr;

/* Streams and events */

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;

#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

#define cudaStreamDefault 0x0
#define cudaStreamNonBlocking 0x1

#define cudaEventDefault 0x0
#define cudaEventBlockingSync 0x1
#define cudaEventDisableTiming 0x2

#define cudaEventWaitDefault 0x0

/* Kernels */

typedef struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA;
  int maxDynamicSharedSizeBytes, preferredShmemCarveout;
  int reserved[25];
} cudaFuncAttributes;

typedef enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 1,
  cudaFuncAttributePreferredSharedMemoryCarveout = 2
} cudaFuncAttribute;

/* A carve-out is a percentage. */
typedef enum cudaSharedCarveout {
  cudaSharedmemCarveoutDefault = -1,
  cudaSharedmemCarveoutMaxL1 = 0,
  cudaSharedmemCarveoutMaxShared = 100
} cudaSharedCarveout;

typedef enum cudaFuncCache {
  cudaFuncCachePreferNone = 0,
  cudaFuncCachePreferShared = 1,
  cudaFuncCachePreferL1 = 2,
  cudaFuncCachePreferEqual = 3
} cudaFuncCache;

#define cudaOccupancyDefault 0x0
#define cudaOccupancyDisableCachingOverride 0x1

#endif
