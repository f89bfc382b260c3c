// cooperative_groups: coalesced groups, and labeled and binary partitions.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "../probe.h"

namespace cg = cooperative_groups;

// The group holds the lanes `first`, `first + stride`, ... of the warp.
__device__ void use_group(check::Probe probe, cg::coalesced_group group, int first, int stride) {
  const int lane = lane_id(), rank = (lane - first) / stride, size = (31 - first) / stride + 1;
  EXPECT(int(group.size() * 100 + group.thread_rank()), size * 100 + rank);
  EXPECT(group.shfl(lane, size - 1), first + (size - 1) * stride);
  const int before = group.shfl_up(lane, 1), after = group.shfl_down(lane, 2);
  if (rank >= 1) EXPECT(before, lane - stride);
  if (rank + 2 < size) EXPECT(after, lane + 2 * stride);
  EXPECT(group.ballot(rank != 1), first_lanes(size) & ~2u);
  EXPECT(group.any(lane == 0) != 0, first == 0);
  EXPECT(cg::reduce(group, rank, cg::plus<int>()), sum_below(size));
  EXPECT(cg::exclusive_scan(group, rank), sum_below(rank));
  group.sync();
}

__global__ void partitions(check::Probe probe) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int lane = lane_id();
  use_group(probe, cg::labeled_partition(warp, lane % 5), lane % 5, 5);
  const cg::coalesced_group half = cg::binary_partition(warp, lane % 2 == 1);
  EXPECT(half.shfl(lane, 0), lane % 2);
  use_group(probe, cg::binary_partition(half, lane % 4 < 2), lane % 4, 4);
}

// Whichever threads arrive together, each gets a slot of its own.
__global__ void aggregated_increment(check::Probe probe, int* counts, int* owners, int capacity) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x, list = t % 2;
  if (t % 5 < 2) return;
  const cg::coalesced_group active = cg::coalesced_threads();
  const cg::coalesced_group group = cg::labeled_partition(active, list);
  int first;
  if (group.thread_rank() == 0) first = atomicAdd(&counts[list], group.size());
  const int slot = group.shfl(first, 0) + group.thread_rank();
  EXPECT(atomicExch(&owners[list * capacity + slot], t), -1);
  EXPECT(cg::reduce(active, 1, cg::plus<int>()), int(active.size()));
}

int main() {
  check::all_threads(partitions, {2, 64});
  const int capacity = 45;
  check::DeviceArray<int> counts(2, 0), owners(2 * capacity, -1);
  check::some_threads(2 * capacity, aggregated_increment, {3, 50}, counts, owners, capacity);
  CHECK_EQ(counts.read(), std::vector<int>(2, capacity));
  return check::result();
}
