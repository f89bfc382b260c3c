/* Memory and semaphores of another API or process: a part of cuda_runtime_api.h. */

typedef struct CUexternalMemory_st *cudaExternalMemory_t;
typedef struct CUexternalSemaphore_st *cudaExternalSemaphore_t;

/* Only the first type of each can be imported. Portable programs name the others too. */
typedef enum cudaExternalMemoryHandleType {
  cudaExternalMemoryHandleTypeOpaqueFd = 1,
  cudaExternalMemoryHandleTypeOpaqueWin32,
  cudaExternalMemoryHandleTypeOpaqueWin32Kmt
} cudaExternalMemoryHandleType;

typedef enum cudaExternalSemaphoreHandleType {
  cudaExternalSemaphoreHandleTypeOpaqueFd = 1,
  cudaExternalSemaphoreHandleTypeOpaqueWin32,
  cudaExternalSemaphoreHandleTypeOpaqueWin32Kmt,
  cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd,
  cudaExternalSemaphoreHandleTypeTimelineSemaphoreWin32
} cudaExternalSemaphoreHandleType;

#define cudaExternalMemoryDedicated 1

union __cocl_external_handle {
  int fd;
  struct {
    void *handle;
    const void *name;
  } win32;
};

typedef struct cudaExternalMemoryHandleDesc {
  cudaExternalMemoryHandleType type;
  union __cocl_external_handle handle;
  unsigned long long size;
  unsigned int flags;
} cudaExternalMemoryHandleDesc;

typedef struct cudaExternalMemoryBufferDesc {
  unsigned long long offset;
  unsigned long long size;
  unsigned int flags;
} cudaExternalMemoryBufferDesc;

typedef struct cudaExternalSemaphoreHandleDesc {
  cudaExternalSemaphoreHandleType type;
  union __cocl_external_handle handle;
  unsigned int flags;
} cudaExternalSemaphoreHandleDesc;

/* A binary semaphore has no use for these. */
struct __cocl_semaphore_values {
  struct {
    unsigned long long value;
  } fence;
};

typedef struct cudaExternalSemaphoreSignalParams {
  struct __cocl_semaphore_values params;
  unsigned int flags;
} cudaExternalSemaphoreSignalParams;

typedef struct cudaExternalSemaphoreWaitParams {
  struct __cocl_semaphore_values params;
  unsigned int flags;
} cudaExternalSemaphoreWaitParams;

cudaError_t cudaImportExternalMemory(cudaExternalMemory_t *memory,
                                     const cudaExternalMemoryHandleDesc *description);
cudaError_t cudaExternalMemoryGetMappedBuffer(void **pointer, cudaExternalMemory_t memory,
                                              const cudaExternalMemoryBufferDesc *description);
cudaError_t cudaDestroyExternalMemory(cudaExternalMemory_t memory);

cudaError_t cudaImportExternalSemaphore(cudaExternalSemaphore_t *semaphore,
                                        const cudaExternalSemaphoreHandleDesc *description);
cudaError_t cudaSignalExternalSemaphoresAsync(const cudaExternalSemaphore_t *semaphores,
                                              const cudaExternalSemaphoreSignalParams *parameters,
                                              unsigned int count,
                                              cudaStream_t stream COCL_DEFAULT(0));
cudaError_t cudaWaitExternalSemaphoresAsync(const cudaExternalSemaphore_t *semaphores,
                                            const cudaExternalSemaphoreWaitParams *parameters,
                                            unsigned int count,
                                            cudaStream_t stream COCL_DEFAULT(0));
cudaError_t cudaDestroyExternalSemaphore(cudaExternalSemaphore_t semaphore);
