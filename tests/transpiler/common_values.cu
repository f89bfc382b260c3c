// Values that are alike in all threads, and values that only seem so, around barriers and loops.
#include "probe.h"

constexpr int threads = 64;

// The counters swap, and one of them is used after the loop has moved on.
__global__ void counters(check::Probe probe, int rounds) {
  const int t = thread_rank();
  unsigned a = 0, b = 1, last = 0, sum = 0;
  for (int round = 0; round < rounds; ++round) {
    last = a + t;
    for (int i = 0; i <= round; ++i) sum = sum * 3 % 1000 + (a ^ t);
    __syncthreads();
    const unsigned next = a + b;
    a = b, b = next;
  }
  unsigned expected = 0, fibonacci[] = {0, 1, 1, 2, 3, 5};
  for (int round = 0, i = 0; round < 6; i = i < round ? i + 1 : (++round, 0))
    expected = expected * 3 % 1000 + (fibonacci[round] ^ t);
  EXPECT(last, 5u + t);
  EXPECT(sum, expected);
}

// Each warp leaves the loop with another value of a counter that all share while they are in it.
__global__ void uneven_exits(check::Probe probe, const int* limits) {
  unsigned power = 1;
  for (int i = 0; i < limits[warp_id()]; ++i) {
    power *= 3;
    __syncwarp();
  }
  __syncthreads();
  EXPECT(power + thread_rank(), (warp_id() ? 81u : 9u) + thread_rank());
}

// All threads read one cell, as they do once LLVM has moved a read out of a branch. Only for its
// writer is that no race.
__global__ void hoisted_read(check::Probe probe, int writer) {
  __shared__ int cells[threads];
  const int t = thread_rank();
  cells[t] = 5;
  const int seen = cells[writer];
  cells[t] = 7;
  __syncthreads();
  EXPECT(t == writer ? seen : cells[writer] - 2, 5);
}

int main() {
  check::all_threads(counters, {2, dim3(16, 4)}, 6);
  check::DeviceArray<int> limits({2, 4});
  check::all_threads(uneven_exits, {2, threads}, limits);
  check::all_threads(hoisted_read, {2, threads}, 40);
  return check::result();
}
