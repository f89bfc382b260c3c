/* NVTX's names for the objects of the runtime API. */
#ifndef COCL_NVTX_CUDA_RT_H
#define COCL_NVTX_CUDA_RT_H

#include "../driver_types.h"
#include "nvToolsExt.h"

#define COCL_NVTX_CUDA_NAMES(form, Char)                                                      \
  static __inline__ void nvtxNameCudaDevice##form(int device, const Char *name) {             \
    cocl_nvtx(COCL_NVTX_NAME_DEVICE, NULL, (uint64_t)device, COCL_NVTX_##form, name);         \
  }                                                                                           \
  static __inline__ void nvtxNameCudaStream##form(cudaStream_t stream, const Char *name) {    \
    cocl_nvtx(COCL_NVTX_NAME_STREAM, NULL, (uintptr_t)stream, COCL_NVTX_##form, name);        \
  }                                                                                           \
  static __inline__ void nvtxNameCudaEvent##form(cudaEvent_t event, const Char *name) {       \
    (void)event, (void)name; /* a trace shows no events */                                    \
  }

COCL_NVTX_CUDA_NAMES(A, char)
COCL_NVTX_CUDA_NAMES(W, wchar_t)

#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA

#endif
