// The largest grid that the occupancy figures allow is resident at once; a larger one is refused.
#include <cooperative_groups.h>

#include "../check.h"

__global__ void pass_around(int* tokens, int rounds) {
  extern __shared__ int taken[];
  cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (int round = 0; round < rounds; ++round) {
    taken[threadIdx.x] = tokens[(blockIdx.x + 1) % gridDim.x];
    grid.sync();
    if (threadIdx.x == 0) tokens[blockIdx.x] = taken[blockDim.x - 1] + 1000;
    grid.sync();
  }
}

static void fill_the_device(int threads, size_t shared) {
  int units, resident, rounds = 3;
  CHECK_CUDA(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0));
  CHECK_CUDA(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, pass_around, threads, shared));
  int blocks = units * resident;
  auto start = check::tabulate(blocks, [](int i) { return i; });

  // Two such launches in different streams must not each take half of the device.
  check::DeviceArray<int> first(start), second(start);
  for (int* tokens : {first.get(), second.get()}) {
    cudaStream_t stream;
    CHECK_CUDA(cudaStreamCreate(&stream));
    void* arguments[] = {&tokens, &rounds};
    CHECK_STATUS(
        cudaLaunchCooperativeKernel(pass_around, blocks + 1, threads, arguments, shared, stream),
        cudaErrorCooperativeLaunchTooLarge);
    cudaGetLastError();
    CHECK_CUDA(
        cudaLaunchCooperativeKernel(pass_around, blocks, threads, arguments, shared, stream));
  }
  auto expected = check::tabulate(blocks, [=](int i) { return (i + 3) % blocks + 3000; });
  CHECK_EQ(first.read(), expected);
  CHECK_EQ(second.read(), expected);
}

int main() {
  fill_the_device(96, 96 * sizeof(int));
  fill_the_device(96, 20000);
  return check::result();
}
