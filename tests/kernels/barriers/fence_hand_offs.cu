// Blocks hand results to each other with __threadfence: to the last one done, and along a chain.
#include "../probe.h"

constexpr int blocks = 60, threads = 64;

__device__ unsigned finished = 0;

__global__ void last_block_sums(volatile int* parts, int* total, int offset) {
  __shared__ bool is_last;
  parts[blockIdx.x * threads + threadIdx.x] = blockIdx.x * threads + threadIdx.x + offset;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicInc(&finished, blocks - 1) == blocks - 1;
  __syncthreads();
  if (!is_last) return;
  __threadfence();
  int sum = 0;
  for (int block = 0; block < blocks; ++block) sum += parts[block * threads + threadIdx.x];
  atomicAdd(total, sum);
}

// A block waits only for one that drew an earlier ticket, and so has already started.
__global__ void chained_scan(check::Probe probe, int* tickets, volatile int* ready,
                             volatile int* prefixes) {
  __shared__ int ticket, before;
  if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1);
  __syncthreads();
  const int own = __syncthreads_count(threadIdx.x < ticket);
  if (threadIdx.x == threads - 1) {
    while (!ready[ticket]) {
    }
    __threadfence();
    before = prefixes[ticket];
    prefixes[ticket + 1] = before + own;
    __threadfence_system();
    ready[ticket + 1] = 1;
  }
  __syncthreads();
  EXPECT(before, sum_below(ticket));
}

int main() {
  check::DeviceArray<int> parts(blocks * threads);
  for (int offset : {0, 5}) {  // The counter wraps to 0 for the second launch.
    check::DeviceArray<int> total(1, 0);
    last_block_sums<<<blocks, threads>>>(parts, total, offset);
    CHECK_EQ(total.read()[0], sum_below(blocks * threads) + offset * blocks * threads);
  }

  check::DeviceArray<int> tickets(1, 0), prefixes(blocks + 1, 0);
  check::DeviceArray<int> ready(check::tabulate(blocks + 1, [](int i) { return int(i == 0); }));
  check::all_threads(chained_scan, {blocks, threads}, tickets, ready, prefixes);
  CHECK_EQ(prefixes.read().back(), sum_below(blocks));
  return check::result();
}
