// An inclusive prefix sum: shuffles within blocks, then the same over the blocks' totals.
#include "bench.h"

constexpr int threads = 512;

struct Digits {
  __host__ __device__ int operator()(unsigned i) const { return bench::hash(i) % 10; }
};

__device__ int warp_scan(int value, int lane) {
#pragma unroll
  for (int offset = 1; offset < 32; offset *= 2) {
    int before = __shfl_up_sync(0xFFFFFFFF, value, offset);
    if (lane >= offset) value += before;
  }
  return value;
}

__global__ void scan_blocks(const int* in, int* out, int* totals, int n) {
  __shared__ int warp_totals[threads / 32];
  int i = blockIdx.x * threads + threadIdx.x, lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
  int sum = warp_scan(i < n ? in[i] : 0, lane);
  if (lane == 31) warp_totals[warp] = sum;
  __syncthreads();
  if (warp == 0) {
    int total = warp_scan(lane < threads / 32 ? warp_totals[lane] : 0, lane);
    if (lane < threads / 32) warp_totals[lane] = total;
  }
  __syncthreads();
  if (warp > 0) sum += warp_totals[warp - 1];
  if (i < n) out[i] = sum;
  if (threadIdx.x == threads - 1) totals[blockIdx.x] = sum;
}

__global__ void add_earlier_blocks(int* out, const int* totals, int n) {
  int i = (blockIdx.x + 1) * threads + threadIdx.x;
  if (i < n) out[i] += totals[blockIdx.x];
}

void scan(const int* in, int* out, int* scratch, int n) {
  const int blocks = bench::blocks(n, threads);
  scan_blocks<<<blocks, threads>>>(in, out, scratch, n);
  if (blocks == 1) return;
  scan(scratch, scratch, scratch + blocks, blocks);
  add_earlier_blocks<<<blocks - 1, threads>>>(out, scratch, n);
}

int main(int argc, char** argv) {
  const int n = bench::size(argc, argv, 1 << 27, 10000);
  bench::Input<int, Digits> in(n, {});
  bench::Output<int> out(n), scratch(2 * bench::blocks(n, threads));
  bench::time([&] { scan(in, out, scratch, n); });
  int next = 0, sum = 0;
  auto reference = [&](int i) {  // The samples come in rising order.
    while (next <= i) sum += Digits()(next++);
    return sum;
  };
  bench::verify(out, reference, 0);
  return bench::report();
}
