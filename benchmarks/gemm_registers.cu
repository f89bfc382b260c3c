// Matrix product with 8 by 8 results in each thread's registers, and float4 loads and stores.
#include "gemm.h"

constexpr int tile = 128, depth = 8, patch = 8, threads = 256;

// n is a multiple of the tile.
__global__ void __launch_bounds__(threads)
    gemm(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int n) {
  __shared__ __align__(16) float a_tile[depth][tile], b_tile[depth][tile];
  const int t = threadIdx.x;
  const int patch_row = t / 16 * patch, patch_column = t % 16 * patch;
  const int a_row = t / 2, a_column = t % 2 * 4, b_row = t / 32, b_column = t % 32 * 4;
  a += (blockIdx.y * tile + a_row) * n + a_column;
  b += b_row * n + blockIdx.x * tile + b_column;

  float sums[patch][patch] = {};
  for (int first = 0; first < n; first += depth, a += depth, b += depth * n) {
    const float4 from_a = *reinterpret_cast<const float4*>(a);
    a_tile[a_column + 0][a_row] = from_a.x;
    a_tile[a_column + 1][a_row] = from_a.y;
    a_tile[a_column + 2][a_row] = from_a.z;
    a_tile[a_column + 3][a_row] = from_a.w;
    *reinterpret_cast<float4*>(&b_tile[b_row][b_column]) = *reinterpret_cast<const float4*>(b);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      float left[patch], right[patch];
#pragma unroll
      for (int i = 0; i < patch; ++i) {
        left[i] = a_tile[k][patch_row + i];
        right[i] = b_tile[k][patch_column + i];
      }
#pragma unroll
      for (int i = 0; i < patch; ++i)
#pragma unroll
        for (int j = 0; j < patch; ++j) sums[i][j] += left[i] * right[j];
    }
    __syncthreads();
  }

  c += (blockIdx.y * tile + patch_row) * n + blockIdx.x * tile + patch_column;
#pragma unroll
  for (int i = 0; i < patch; ++i)
#pragma unroll
    for (int j = 0; j < patch; j += 4)
      *reinterpret_cast<float4*>(&c[i * n + j]) =
          make_float4(sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]);
}

int main(int argc, char** argv) {
  return run_gemm(gemm, bench::size(argc, argv, 2816, 256), tile, threads);
}
