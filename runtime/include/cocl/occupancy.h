/* The C++ occupancy calculator of cuda_runtime.h. */
#ifndef COCL_OCCUPANCY_H
#define COCL_OCCUPANCY_H

#include "../cuda_runtime_api.h"

extern "C++" {

template <class Kernel>
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, Kernel kernel, int blockSize, size_t sharedSize, unsigned int flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void *)kernel,
                                                                  blockSize, sharedSize, flags);
}

template <class Kernel>
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel kernel,
                                                                 int blockSize, size_t sharedSize) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, blockSize,
                                                         sharedSize);
}

/* Finds the largest block size that keeps the most threads resident. */
template <class SharedSizeOf, class Kernel>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
    int *gridSize, int *blockSize, Kernel kernel, SharedSizeOf sharedSizeOf, int blockSizeLimit = 0,
    unsigned int flags = 0) {
  if (!gridSize || !blockSize || blockSizeLimit < 0) return cudaErrorInvalidValue;
  int device = 0;
  cudaDeviceProp properties;
  cudaFuncAttributes attributes;
  cudaError_t status = ::cudaGetDevice(&device);
  if (status == cudaSuccess) status = ::cudaGetDeviceProperties(&properties, device);
  if (status == cudaSuccess) status = ::cudaFuncGetAttributes(&attributes, (const void *)kernel);
  if (status != cudaSuccess) return status;

  int size = attributes.maxThreadsPerBlock, mostThreads = 0;
  if (blockSizeLimit && blockSizeLimit < size) size = blockSizeLimit;
  *gridSize = *blockSize = 0;
  for (; size > 0; size = (size - 1) / properties.warpSize * properties.warpSize) {
    int blocks = 0;
    status = ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        &blocks, (const void *)kernel, size, sharedSizeOf(size), flags);
    if (status != cudaSuccess) return status;
    if (blocks * size > mostThreads) {
      mostThreads = blocks * size;
      *gridSize = blocks * properties.multiProcessorCount;
      *blockSize = size;
    }
    if (blocks && blocks == properties.maxBlocksPerMultiProcessor) break;
    if (mostThreads == properties.maxThreadsPerMultiProcessor) break;
  }
  return cudaSuccess;
}

template <class SharedSizeOf, class Kernel>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *gridSize, int *blockSize,
                                                                  Kernel kernel,
                                                                  SharedSizeOf sharedSizeOf,
                                                                  int blockSizeLimit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(gridSize, blockSize, kernel,
                                                                 sharedSizeOf, blockSizeLimit);
}

struct __cocl_fixed_shared_size {
  size_t size;
  size_t operator()(int) const { return size; }
};

template <class Kernel>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int *gridSize, int *blockSize,
                                                               Kernel kernel, size_t sharedSize = 0,
                                                               int blockSizeLimit = 0,
                                                               unsigned int flags = 0) {
  __cocl_fixed_shared_size sharedSizeOf = {sharedSize};
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
      gridSize, blockSize, kernel, sharedSizeOf, blockSizeLimit, flags);
}

template <class Kernel>
inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *gridSize, int *blockSize, Kernel kernel,
                                                      size_t sharedSize = 0,
                                                      int blockSizeLimit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeWithFlags(gridSize, blockSize, kernel, sharedSize,
                                                     blockSizeLimit);
}

} /* extern "C++" */

#endif
