// All the dynamic shared memory that the device offers, also beyond 48 KB; more is a launch error.
#include "../probe.h"

__global__ void reverse(check::Probe probe, int count) {
  extern __shared__ int words[];
  for (int i = threadIdx.x; i < count; i += blockDim.x) words[i] = i * 3 + blockIdx.x;
  __syncthreads();
  int wrong = 0;
  for (int i = count - 1 - threadIdx.x; i >= 0; i -= blockDim.x)
    wrong += words[i] != i * 3 + int(blockIdx.x);
  EXPECT(wrong, 0);
}

int main() {
  int by_default = 0, at_most = 0;
  CHECK_CUDA(cudaDeviceGetAttribute(&by_default, cudaDevAttrMaxSharedMemoryPerBlock, 0));
  CHECK_CUDA(cudaDeviceGetAttribute(&at_most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
  CHECK(by_default >= 16 * 1024 && at_most >= by_default);
  check::all_threads(reverse, {2, 256, size_t(by_default)}, by_default / 4);

  CHECK_CUDA(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, at_most));
  check::all_threads(reverse, {2, 256, size_t(at_most)}, at_most / 4);

  reverse<<<1, 256, at_most + 4096>>>(check::Probe{}, 0);
  CHECK_STATUS(cudaGetLastError(), cudaErrorInvalidValue);
  return check::result();
}
