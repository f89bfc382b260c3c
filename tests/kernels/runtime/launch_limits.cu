// Every launch within the reported limits runs, and every other one is refused and does not.
#include <algorithm>
#include <thread>

#include "../check.h"

constexpr int LIVE = 96;

// Wants more registers than a block of 1024 threads leaves for each.
__host__ __device__ inline unsigned churn(unsigned seed, int rounds) {
  unsigned live[LIVE], sum = 0;
#pragma unroll
  for (int i = 0; i < LIVE; ++i) live[i] = seed + i;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < LIVE; ++i) live[i] = live[i] * live[(i + 1) % LIVE] + round;
  }
#pragma unroll
  for (int i = 0; i < LIVE; ++i) sum = sum * 3 + live[i];
  return sum;
}

__global__ void __launch_bounds__(1024) hungry(unsigned* out, int rounds) {
  out[threadIdx.x] = churn(threadIdx.x, rounds);
}

__global__ void __launch_bounds__(64) reverse(int* out, int count) {
  extern __shared__ int staged[];
  for (int i = threadIdx.x; i < count; i += blockDim.x) staged[i] = i;
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x) out[i] = staged[count - 1 - i];
}

static void reverse_through(size_t bytes) {
  int count = bytes / sizeof(int);
  check::DeviceArray<int> out(count);
  int* pointer = out;
  void* arguments[] = {&pointer, &count};
  CHECK_CUDA(cudaLaunchKernel(reverse, 1, 64, arguments, bytes));
  CHECK_EQ(out.read(), check::tabulate(count, [=](int i) { return count - 1 - i; }));
}

// Releases of CUDA differ in which of the two they return.
static bool refused() {
  cudaError_t status = cudaGetLastError();
  return status == cudaErrorInvalidConfiguration || status == cudaErrorInvalidValue;
}

int main() {
  cudaDeviceProp device;
  CHECK_CUDA(cudaGetDeviceProperties(&device, 0));
  int depth;
  CHECK_CUDA(cudaDeviceGetAttribute(&depth, cudaDevAttrMaxBlockDimZ, 0));
  CHECK(device.warpSize == 32 && depth == device.maxThreadsDim[2]);

  int threads = device.maxThreadsPerBlock;
  check::DeviceArray<unsigned> hashes(threads);
  hungry<<<1, threads>>>(hashes, 3);
  CHECK_EQ(hashes.read(), check::tabulate(threads, [](int i) { return churn(i, 3); }));

  check::DeviceArray<int> untouched(1, -1);
  for (dim3 block : {dim3(0), dim3(65), dim3(threads + 1), dim3(1, 1, 65)}) {
    reverse<<<1, block, 4>>>(untouched, 1);
    CHECK(refused());
  }
  for (dim3 grid : {dim3(0), dim3(1, 65536), dim3(1u << 31)}) {
    reverse<<<grid, 64, 4>>>(untouched, 1);
    CHECK(refused());
  }
  reverse<<<1, 64, device.sharedMemPerBlock + 4>>>(untouched, 1);
  std::thread([] { CHECK_CUDA(cudaGetLastError()); }).join();
  CHECK_CUDA(cudaDeviceSynchronize());
  CHECK(cudaPeekAtLastError() != cudaSuccess && refused());
  CHECK_EQ(untouched.read()[0], -1);

  reverse_through(400);
  reverse_through(device.sharedMemPerBlock);
  const auto attribute = cudaFuncAttributeMaxDynamicSharedMemorySize;
  CHECK_STATUS(cudaFuncSetAttribute(reverse, attribute, device.sharedMemPerBlockOptin + 1),
               cudaErrorInvalidValue);
  cudaGetLastError();
  CHECK_CUDA(cudaFuncSetAttribute(reverse, attribute, device.sharedMemPerBlockOptin));
  reverse_through(device.sharedMemPerBlockOptin);

  cudaFuncAttributes attributes;
  CHECK_CUDA(cudaFuncGetAttributes(&attributes, reverse));
  CHECK_EQ(attributes.maxThreadsPerBlock, 64);
  CHECK_EQ(size_t(attributes.maxDynamicSharedSizeBytes), device.sharedMemPerBlockOptin);
  int grid, block, resident;
  CHECK_CUDA(cudaOccupancyMaxPotentialBlockSize(&grid, &block, reverse));
  CHECK_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, reverse, block, 0));
  CHECK(block == 64 && resident > 0 && grid == resident * device.multiProcessorCount);
  return check::result();
}
