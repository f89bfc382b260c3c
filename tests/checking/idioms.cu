// Correct code that looks like a race or a bad access to a tool that knows only OpenCL's barriers.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cublas_v2.h>

#include "check.h"

namespace cg = cooperative_groups;

__managed__ int result;
__device__ unsigned finished;
__device__ int lock;

__global__ void early_return(const int *from_one, int n) {
  __shared__ int tile[64];
  if (threadIdx.x >= n) return;
  tile[threadIdx.x] = from_one[threadIdx.x + 1];
  __syncthreads();
  if (threadIdx.x < 32) {
    int other = tile[threadIdx.x ^ 1];
    __syncwarp();
    tile[threadIdx.x] = other;
    int sum = cg::reduce(cg::coalesced_threads(), other, cg::plus<int>());
    if (threadIdx.x == 0) printf("sum %d\n", sum);
  }
}

__global__ void old_reduction(const int *in) {
  __shared__ volatile int sums[64];
  sums[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < 32)
    for (int step = 32; step; step /= 2) sums[threadIdx.x] += sums[threadIdx.x + step];
  if (threadIdx.x == 0) result = sums[0];
}

__global__ void swap_loop() {
  int seen = result, expected;
  do {
    expected = seen;
    seen = atomicCAS(&result, expected, expected + 2);
  } while (seen != expected);
}

__global__ void last_block(int *parts) {
  parts[blockIdx.x] = 5;
  __threadfence();
  if (atomicInc(&finished, 2) == 2) result = parts[0] + parts[1] + parts[2];
}

__global__ void locked() {
  while (atomicCAS(&lock, 0, 1)) {
  }
  __threadfence();
  for (long long start = clock64(); clock64() - start < 1000000;) {
  }
  result += 1;
  __threadfence();
  atomicExch(&lock, 0);
}

int finish() {
  cudaDeviceSynchronize();
  return result;
}

struct Owner {
  int *numbers;
  ~Owner() { cudaFreeHost(numbers); }
} owner;

int main() {
  cudaMallocHost(&owner.numbers, 64 * sizeof(int));
  for (int i = 0; i < 64; i++) owner.numbers[i] = i;
  early_return<<<1, 64>>>(owner.numbers - 1, 40);
  old_reduction<<<1, 64>>>(owner.numbers);
  CHECK_EQ(finish(), 2016);
  swap_loop<<<2, 4>>>();
  CHECK_EQ(finish(), 2032);
  last_block<<<3, 1>>>(owner.numbers);
  CHECK_EQ(finish(), 15);
  locked<<<2, 3>>>();
  CHECK_EQ(finish(), 21);

  float host[] = {1, 2, 3}, *vector, dot;
  cudaMalloc(&vector, sizeof host);
  cudaMemcpy(vector, host, sizeof host, cudaMemcpyHostToDevice);
  cublasHandle_t blas;
  cublasCreate(&blas);
  cublasSdot(blas, 3, vector, 1, vector, 1, &dot);
  CHECK_EQ(dot, 14.0f);
  cudaFree(vector);
  return check::result();
}
