// Threads of a block, and of one warp, may wait for each other in loops without a barrier.
#include "../probe.h"

__device__ void lock(int* mutex) {
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
  __threadfence();
}

__device__ void unlock(int* mutex) {
  __threadfence();
  atomicExch(mutex, 0);
}

// Every thread takes a lock in shared memory. The first of each warp takes one in global memory.
__global__ void mutexes(check::Probe probe, int* global_mutex, volatile int* global_count) {
  __shared__ int mutex;
  __shared__ volatile int count;
  if (threadIdx.x == 0) mutex = 0, count = 0;
  __syncthreads();

  lock(&mutex);
  count = count + threadIdx.x;
  unlock(&mutex);

  for (bool done = lane_id() != 0; !done;) {
    if (atomicExch(global_mutex, 1) == 0) {
      __threadfence();
      *global_count = *global_count + 1;
      unlock(global_mutex);
      done = true;
    }
  }
  __syncthreads();
  EXPECT(int(count), sum_below(blockDim.x));
}

// The threads take turns from the last to the first, so none can simply run to its end.
__global__ void turns(check::Probe probe) {
  __shared__ volatile int turn, digest;
  const int t = threadIdx.x, last = blockDim.x - 1;
  if (t == 0) turn = last, digest = 0;
  __syncthreads();
  while (turn != t) {
  }
  __threadfence_block();
  EXPECT(int(digest), sum_below(last + 1) - sum_below(t + 1));
  digest = digest + t;
  __threadfence_block();
  turn = t - 1;
}

// The second warp produces what the first consumes, through a mailbox with room for one item.
__global__ void mailbox(check::Probe probe) {
  __shared__ volatile int item;
  __shared__ int full;
  if (threadIdx.x == 0) full = 0;
  __syncthreads();
  const bool producer = warp_id() == 1;
  for (int round = 0; round < 5; ++round) {
    int value = __reduce_add_sync(all_lanes, lane_id() + round);
    if (lane_id() == 0) {
      while (atomicAdd(&full, 0) == producer) __nanosleep(20);
      __threadfence_block();
      if (producer) item = -value;
      else value = item;
      __threadfence_block();
      atomicExch(&full, producer);
    }
    EXPECT(__shfl_sync(all_lanes, value, 0), (producer ? 1 : -1) * (sum_below(32) + 32 * round));
  }
}

// One lane locks a row for its warp. Another writes the lock's word, which must precede the release.
__global__ void warp_lock(check::Probe probe, unsigned* row) {
  const unsigned locked = 1u << 31;
  for (bool taken = true; taken;) {
    if (lane_id() == 0) taken = atomicOr(row, locked) & locked;
    taken = __shfl_sync(all_lanes, taken, 0);
  }
  __threadfence();
  row[31 - lane_id()] += 1;
  __threadfence();
  const unsigned released = lane_id() == 0 ? atomicAnd(row, ~locked) : 0;
  EXPECT(__shfl_sync(all_lanes, released, 0), locked + 1);
}

int main() {
  check::DeviceArray<int> mutex(1, 0), count(1, 0);
  check::all_threads(mutexes, {4, 70}, mutex, count);
  CHECK_EQ(count.read()[0], 4 * 3);
  check::all_threads(turns, {2, 70});
  check::all_threads(mailbox, {2, 64});
  check::DeviceArray<unsigned> row(32, 0);
  check::all_threads(warp_lock, {1, 32}, row);
  return check::result();
}
