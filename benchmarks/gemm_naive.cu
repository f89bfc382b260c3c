// Matrix product straight from global memory, one element a thread.
#include "gemm.h"

__global__ void gemm(const float* a, const float* b, float* c, int n) {
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

int main(int argc, char** argv) {
  return run_gemm(gemm, bench::size(argc, argv, 1536, 70), 16, dim3(16, 16));
}
