// With -rdc, functions, variables and kernels link across files, and static ones stay apart.
// flags: -rdc=true parts/library.cu
#include "../check.h"
#include "parts/library.h"

__constant__ int scale;
static __device__ int hidden = 1;
static __device__ int which_file() { return hidden * 100; }

static __global__ void identify(int* out) { out[0] = which_file(); }

__global__ void use_library(int* out) {
  __shared__ int in_shared[4];
  int in_thread = threadIdx.x;
  in_shared[threadIdx.x] = 10;
  out[threadIdx.x] = 20;
  scale_in_place(&in_shared[threadIdx.x]);
  scale_in_place(&in_thread);
  scale_in_place(&out[threadIdx.x]);
  out[threadIdx.x] += twice(in_thread) + in_shared[threadIdx.x];
}

int main() {
  const int three = 3;
  CHECK_CUDA(cudaMemcpyToSymbol(scale, &three, sizeof three));
  check::DeviceArray<int> out(4);
  use_library<<<1, 4>>>(out);
  CHECK_EQ(out.read(), std::vector<int>{90, 96, 102, 108});
  int counted = 0;
  CHECK_CUDA(cudaMemcpyFromSymbol(&counted, calls, sizeof counted));
  CHECK_EQ(counted, 1000 + 12);

  identify<<<1, 1>>>(out);
  identify_library(out + 1);
  read_calls<<<1, 1>>>(out + 2);
  CHECK_EQ(out.read(), std::vector<int>{100, 2000, 2024, 108});
  return check::result();
}
