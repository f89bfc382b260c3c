// Lanes exchange data through memory: with __syncwarp, and in lockstep through volatile.
#include "../probe.h"

constexpr int threads = 128;

__global__ void with_syncwarp(check::Probe probe, int* in_global) {
  __shared__ int in_shared[threads];
  const int t = thread_rank(), lane = lane_id(), first = t - lane;
  int value = t;
  for (int turn = 0; turn <= warp_id(); ++turn) {
    in_shared[t] = value;
    __syncwarp();
    value = in_shared[first + (lane + 1) % 32];
    __syncwarp();
  }
  EXPECT(value, first + (lane + warp_id() + 1) % 32);

  // Each group of eight lanes synchronises alone, and one does not take part.
  if (lane / 8 != 2) {
    int* cells = in_global + block_rank() * threads;
    cells[t] = -t;
    __syncwarp(0xFFu << lane / 8 * 8);
    EXPECT(cells[t ^ 7], -(t ^ 7));
  }
}

__device__ void finish_sum(volatile int* values, int t) {
  values[t] += values[t + 32];
  values[t] += values[t + 16];
  values[t] += values[t + 8];
  values[t] += values[t + 4];
  values[t] += values[t + 2];
  values[t] += values[t + 1];
}

__global__ void volatile_sum(check::Probe probe) {
  __shared__ int values[threads];
  const int t = threadIdx.x;
  values[t] = t + blockIdx.x;
  __syncthreads();
  if (t < 64) values[t] += values[t + 64];
  __syncthreads();
  if (t < 32) finish_sum(values, t);
  if (t == 0) EXPECT(values[0], sum_below(threads) + threads * int(blockIdx.x));
}

// Each warp scans its own row, which starts with 16 zeros so that no lane needs a branch.
__global__ void volatile_scan(check::Probe probe) {
  __shared__ volatile float rows[threads / 32][16 + 32];
  volatile float* row = rows[warp_id()];
  const int lane = lane_id(), place = 16 + lane;
  row[lane] = 0;
  row[place] = lane + warp_id();
#pragma unroll
  for (int step = 1; step < 32; step *= 2) row[place] += row[place - step];
  EXPECT(float(row[place]), float(sum_below(lane + 1) + (lane + 1) * warp_id()));
  EXPECT(float(row[16 + 31]), float(sum_below(32) + 32 * warp_id()));
}

int main() {
  check::DeviceArray<int> cells(2 * threads);
  check::all_threads(with_syncwarp, {2, dim3(8, 4, 4)}, cells);
  check::some_threads(3, volatile_sum, {3, threads});
  check::all_threads(volatile_scan, {2, threads});
  return check::result();
}
