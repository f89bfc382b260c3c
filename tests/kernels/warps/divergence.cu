// Warp functions in branches and loops that differ between warps, and between the lanes of one.
#include "../probe.h"

__device__ int warp_sum(int value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(all_lanes, value, step);
  return value;
}

// The usual block reduction, whose second stage only the first warp runs.
__global__ void first_warp_finishes(check::Probe probe) {
  __shared__ int parts[32], total;
  int sum;  // As in many programs, only the lane that is read gives this a value.
  const int part = warp_sum(thread_rank());
  if (lane_id() == 0) parts[warp_id()] = part;
  __syncthreads();
  if (thread_rank() < 32) {
    const int all = warp_sum(lane_id() < block_size() / 32 ? parts[lane_id()] : 0);
    if (lane_id() == 0) total = all;
  }
  __syncthreads();
  if (lane_id() == 3) sum = total;
  EXPECT(__shfl_sync(all_lanes, sum, 3), sum_below(block_size()));
}

__global__ void warps_differ(check::Probe probe) {
  const int lane = lane_id(), warp = warp_id();
  int value = lane;
  for (int turn = 0; turn < 3 * warp; ++turn) value = __shfl_sync(all_lanes, value, lane + 1);
  EXPECT(value, (lane + 3 * warp) % 32);

  if (warp % 2) value = warp_sum(warp);
  else value = __popc(__ballot_sync(all_lanes, lane <= warp));
  EXPECT(value, warp % 2 ? 32 * warp : warp + 1);

  // The barrier waits for the warp that is still in this loop.
  __shared__ int turns_taken[4];
  int turns = 0;
  for (int work = lane * warp; __any_sync(all_lanes, work > 0); work /= 2) ++turns;
  if (lane == 0) turns_taken[warp] = turns;
  __syncthreads();
  EXPECT(turns_taken[lane % 4], 32 - __clz(31 * (lane % 4)));
}

__global__ void lanes_differ(check::Probe probe) {
  const int lane = lane_id();
  if (lane % 2) {
    EXPECT(__shfl_xor_sync(0xAAAAAAAA, lane, 2), lane ^ 2);
    if (lane > 20) EXPECT(__ballot_sync(0xAAA00000, lane != 31), 0x2AA00000u);
  } else {
    EXPECT(__shfl_sync(0x55555555, -lane, 30), -30);
  }

  // Lanes drop out of the loop in groups of four, and the mask follows.
  unsigned mask = all_lanes;
  for (int turn = 0;; ++turn) {
    mask = __ballot_sync(mask, turn <= lane / 4);
    if (turn > lane / 4) break;
    EXPECT(mask, all_lanes << 4 * turn);
    EXPECT(__shfl_sync(mask, lane + turn, 4 * turn), 5 * turn);
  }

  // The two halves meet, although they call from different places.
  int other;
  if (lane < 16) other = __shfl_xor_sync(all_lanes, lane + 100, 16);
  else other = -__shfl_xor_sync(all_lanes, lane * 3, 16);
  EXPECT(other, lane < 16 ? (lane + 16) * 3 : -(lane - 16 + 100));
}

// CUDA does not promise which lanes of a branch are active together, only that they agree on it.
__global__ void active_lanes(check::Probe probe, int* count, int* owners) {
  const int lane = lane_id(), t = block_rank() * block_size() + thread_rank();
  if (lane % 3 != 1) return;
  const unsigned active = __activemask();
  EXPECT(active >> lane & 1, 1u);
  EXPECT(active & ~(0x92492492 & first_lanes(warp_size())), 0u);
  EXPECT(__match_any_sync(active, active), active);

  int first = 0;
  const int leader = __ffs(active) - 1;
  if (lane == leader) first = atomicAdd(count, __popc(active));
  const int slot = __shfl_sync(active, first, leader) + __popc(active & first_lanes(lane));
  EXPECT(atomicExch(&owners[slot], t), -1);
}

int main() {
  check::all_threads(first_warp_finishes, {2, 160});
  check::all_threads(warps_differ, {2, dim3(16, 8)});
  check::all_threads(lanes_differ, {2, 64});

  const int takers = 2 * (11 + 11 + 2);
  check::DeviceArray<int> count(1, 0), owners(takers, -1);
  check::some_threads(takers, active_lanes, {2, 70}, count, owners);
  CHECK_EQ(count.read()[0], takers);
  return check::result();
}
