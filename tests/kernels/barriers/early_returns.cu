// Threads that have returned do not hold up a barrier or a shuffle, wherever they left.
#include "../probe.h"

constexpr int threads = 96;

// The usual guard for a last block that is not full.
__global__ void guarded(check::Probe probe, int n) {
  __shared__ int values[threads];
  const int t = threadIdx.x, first = blockIdx.x * threads;
  if (first + t >= n) return;
  const int present = min(threads, n - first);
  values[t] = first + t;
  __syncthreads();
  EXPECT(values[present - 1 - t], first + present - 1 - t);
  EXPECT(__syncthreads_count(1), present);
  EXPECT(__shfl_sync(all_lanes, t, 0), t / 32 * 32);
  EXPECT(__ballot_sync(all_lanes, 1), first_lanes(present - t / 32 * 32));
}

// Half of the threads leave in each round, from two calls down.
__device__ __noinline__ bool fold(int* values, int half) {
  if (threadIdx.x >= half) return false;
  values[threadIdx.x] += values[threadIdx.x + half];
  __syncthreads();
  return true;
}

__device__ bool fold_all(int* values, int* rounds) {
  for (int half = blockDim.x / 2; half > 0; half /= 2, ++*rounds)
    if (!fold(values, half)) return false;
  return true;
}

__global__ void shrinking(check::Probe probe) {
  __shared__ int values[128];
  values[threadIdx.x] = threadIdx.x + blockIdx.x;
  __syncthreads();
  int rounds = 0;
  const bool survived = fold_all(values, &rounds);
  EXPECT(rounds, __clz(threadIdx.x) - 25);
  if (!survived) return;
  EXPECT(values[0], sum_below(128) + 128 * int(blockIdx.x));
}

// Thread 0 and every third thread never take part. The others leave after 1 to 4 rounds.
__global__ void scattered(check::Probe probe, const int* lifetimes) {
  __shared__ int stamps[threads];
  const int t = threadIdx.x;
  for (int round = 0;; ++round) {
    if (round == lifetimes[t]) return;
    stamps[t] = 1000 * round + t;
    int alive = 0, last = 0;
    unsigned alive_in_warp = 0;
    for (int other = 0; other < threads; ++other) {
      if (lifetimes[other] <= round) continue;
      ++alive, last = other;
      if (other / 32 == t / 32) alive_in_warp |= 1u << other % 32;
    }
    EXPECT(__syncthreads_count(1), alive);
    EXPECT(stamps[last], 1000 * round + last);
    EXPECT(__shfl_sync(alive_in_warp, t, __ffs(alive_in_warp) - 1) % 32, __ffs(alive_in_warp) - 1);
    __syncthreads();
  }
}

int main() {
  check::some_threads(threads + 41, guarded, {3, threads}, threads + 41);
  check::all_threads(shrinking, {2, 128});
  check::DeviceArray<int> lifetimes(
      check::tabulate(threads, [](int t) { return t % 3 ? 1 + t * 7 % 4 : 0; }));
  check::some_threads(2 * 64, scattered, {2, threads}, lifetimes);
  return check::result();
}
