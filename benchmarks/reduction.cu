// A sum for each block, by shuffles within the warps and then within the first warp alone.
#include "bench.h"

constexpr int threads = 256, per_thread = 4, per_block = threads * per_thread;

__device__ float warp_sum(float value) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2)
    value += __shfl_down_sync(0xFFFFFFFF, value, offset);
  return value;
}

__global__ void block_sums(const float* in, float* sums, int n) {
  __shared__ float parts[32];
  int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  float sum = 0;
  for (int k = 0; k < per_thread; ++k) {
    int i = blockIdx.x * per_block + k * threads + threadIdx.x;
    if (i < n) sum += in[i];
  }
  sum = warp_sum(sum);
  if (lane == 0) parts[warp] = sum;
  __syncthreads();
  if (warp == 0) {
    sum = warp_sum(lane < blockDim.x / warpSize ? parts[lane] : 0);
    if (lane == 0) sums[blockIdx.x] = sum;
  }
}

int main(int argc, char** argv) {
  const int n = bench::size(argc, argv, 1 << 29, 10000), blocks = bench::blocks(n, per_block);
  bench::Input<> in(n, {1});
  bench::Output<> sums(blocks);
  bench::time([&] { block_sums<<<blocks, threads>>>(in, sums, n); });
  auto reference = [&](int block) {
    double sum = 0;
    for (int i = block * per_block; i < std::min(n, (block + 1) * per_block); ++i) sum += in.at(i);
    return sum;
  };
  bench::verify(sums, reference, 1e-5);
  return bench::report();
}
