// Matrix transpose through a padded tile in shared memory.
#include "bench.h"

constexpr int tile = 32, rows = 8;

// n is a multiple of the tile.
__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float staged[tile][tile + 1];
  int left = blockIdx.x * tile, top = blockIdx.y * tile;
  for (int y = 0; y < tile; y += rows)
    staged[threadIdx.y + y][threadIdx.x] = in[(top + threadIdx.y + y) * n + left + threadIdx.x];
  __syncthreads();
  for (int y = 0; y < tile; y += rows)
    out[(left + threadIdx.y + y) * n + top + threadIdx.x] = staged[threadIdx.x][threadIdx.y + y];
}

int main(int argc, char** argv) {
  const int n = bench::size(argc, argv, 16384, 96);
  bench::Input<> in(n * n, {1});
  bench::Output<> out(n * n);
  bench::time([&] { transpose<<<dim3(n / tile, n / tile), dim3(tile, rows)>>>(in, out, n); });
  bench::verify(out, [&](int i) { return in.at(i % n * n + i / n); }, 0);
  return bench::report();
}
