// __syncthreads_count, _and and _or, as loop conditions and in branches, with ragged warps.
#include "../probe.h"

__global__ void values(check::Probe probe) {
  const int t = thread_rank(), n = block_size();
  EXPECT(__syncthreads_count(t % 3 == 0), (n + 2) / 3);
  EXPECT(__syncthreads_count(t << 8), n - 1);  // Any value but 0 is true.
  EXPECT(__syncthreads_count(0), 0);
  EXPECT(__syncthreads_and(t + 1) != 0, true);
  EXPECT(__syncthreads_and(t != n - 1), 0);
  EXPECT(__syncthreads_or(t == n - 1) != 0, true);
  EXPECT(__syncthreads_or(t < 0), 0);

  if (block_rank() % 2) {
    EXPECT(__syncthreads_count(t < 5), 5);
  } else {
    for (int round = 0; round < 3; ++round) EXPECT(__syncthreads_count(t <= round), round + 1);
  }
}

// Odd-even transposition sort, until a round swaps nothing. The predicates also order memory.
__global__ void sort(check::Probe probe) {
  __shared__ int keys[70];
  const int t = threadIdx.x;
  keys[t] = (t * 17 + blockIdx.x) % 70;
  bool swapped;
  do {
    swapped = false;
    for (int parity = 0; parity < 2; ++parity) {
      __syncthreads();
      if (t % 2 != parity || t == 69 || keys[t] <= keys[t + 1]) continue;
      const int key = keys[t];
      keys[t] = keys[t + 1], keys[t + 1] = key;
      swapped = true;
    }
  } while (__syncthreads_or(swapped));
  EXPECT(keys[t], t);
}

// Warp w takes w + 1 turns and then ends, so each turn has a warp fewer.
__global__ void leaving_warps(check::Probe probe) {
  for (int turn = 0; turn <= warp_id(); ++turn) {
    EXPECT(__syncthreads_count(1), block_size() - 32 * turn);
    EXPECT(__syncthreads_or(thread_rank() == 0) != 0, turn == 0);
  }
}

int main() {
  check::all_threads(values, {2, 64});
  check::all_threads(values, {2, dim3(5, 3, 7)});
  check::all_threads(sort, {2, 70});
  check::all_threads(leaving_warps, {2, dim3(20, 5)});
  return check::result();
}
