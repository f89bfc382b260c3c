/* NVTX's names for the objects of the runtime API. */
#ifndef COCL_NVTX_CUDA_RT_H
#define COCL_NVTX_CUDA_RT_H

#include "../driver_types.h"
#include "nvToolsExt.h"

COCL_NVTX2(void, nvtxNameCudaDeviceA, int, const char *, )
COCL_NVTX2(void, nvtxNameCudaStreamA, cudaStream_t, const char *, )
COCL_NVTX2(void, nvtxNameCudaEventA, cudaEvent_t, const char *, )

#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA

#endif
