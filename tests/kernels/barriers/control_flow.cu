// Barriers under conditions that are the same across a block, also when only the data says so.
#include "../probe.h"

constexpr int threads = 40;

// Returns the value of the next thread.
__device__ __noinline__ int rotate(int value) {
  __shared__ int values[threads];
  values[threadIdx.x] = value;
  __syncthreads();
  value = values[(threadIdx.x + 1) % threads];
  __syncthreads();
  return value;
}

__global__ void structured(check::Probe probe, int rounds) {
  __shared__ int inner_rounds;
  const int t = threadIdx.x;
  int history[8] = {}, value = t, turns = 0;
  for (int round = 0; round < rounds; ++round) {
    if (t == round) inner_rounds = (blockIdx.x + round) % 3;
    __syncthreads();
    for (int i = 0; i < inner_rounds; ++i, ++turns) value = rotate(value);
    __syncthreads();
    history[(round + t) % 8] = value - turns;  // Private memory outlives the barriers.
    if (round == 1) continue;
    switch ((blockIdx.x + round) % 4) {
      case 0: value = rotate(value), ++turns; [[fallthrough]];
      case 1: value = rotate(value), ++turns; break;
      case 2: if (round > 2) goto done;
    }
  }
done:
  EXPECT(value, (t + turns) % threads);
  EXPECT((history[(t + 1) % 8] - t) % threads, 0);
  EXPECT(turns, blockIdx.x == 1 ? 10 : 8);
}

// Each thread loads a limit of its own, and they happen to be equal. The cycle has two entries.
__global__ void unstructured(check::Probe probe, const int* limits) {
  const int t = threadIdx.x, limit = limits[t] + blockIdx.x;
  int value = t, turns = 0;
  if (limit % 2) goto odd;
even:
  value = rotate(value);
  if (++turns == limit) goto done;
odd:
  value = rotate(value + 100);
  if (++turns < limit) goto even;
done:
  EXPECT(value, (t + limit) % threads + 100 * ((limit + 1) / 2));
}

// A barrier also orders the block's accesses to global memory.
__global__ void through_global_memory(check::Probe probe, int* cells) {
  int* mine = cells + blockIdx.x * threads;
  for (int round = 0; round < 3; ++round) {
    mine[threadIdx.x] = round * 100 + threadIdx.x;
    __syncthreads();
    EXPECT(mine[threads - 1 - threadIdx.x], round * 100 + threads - 1 - int(threadIdx.x));
    __syncthreads();
  }
}

int main() {
  check::all_threads(structured, {3, threads}, 5);
  check::DeviceArray<int> limits(threads, 3), cells(2 * threads);
  check::all_threads(unstructured, {2, threads}, limits);
  check::all_threads(through_global_memory, {2, threads}, cells);
  return check::result();
}
