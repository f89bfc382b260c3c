// Votes, ballot, match and reduce, over whole warps, ragged warps and parts of warps.
#include "../probe.h"

// The lanes of `mask` for which predicate(lane) holds, found without any warp function.
template <class Predicate>
__device__ unsigned lanes_where(unsigned mask, Predicate predicate) {
  unsigned found = 0;
#pragma unroll 1
  for (int lane = 0; lane < 32; ++lane) found |= unsigned(predicate(lane)) << lane;
  return found & mask;
}

__device__ int value_of(int lane) { return (lane * 37 + warp_id() * 5) % 23 - 11; }

__device__ void vote(check::Probe probe, unsigned mask) {
  const int lane = lane_id(), last = 31 - __clz(mask), mine = value_of(lane);
  EXPECT(__ballot_sync(mask, mine & 4),
         lanes_where(mask, [](int other) { return (value_of(other) & 4) != 0; }));
  EXPECT(__any_sync(mask, lane == last) != 0, true);
  EXPECT(__any_sync(mask, lane > last), 0);
  EXPECT(__all_sync(mask, lane + 2) != 0, true);
  EXPECT(__all_sync(mask, lane != last), 0);
  EXPECT(__uni_sync(mask, 0) != 0, true);
  EXPECT(__uni_sync(mask, lane == last), 0);

  const unsigned alike = lanes_where(mask, [=](int other) { return other % 3 == lane % 3; });
  EXPECT(__match_any_sync(mask, lane % 3), alike);
  EXPECT(__match_any_sync(mask, (long long)(lane % 3) << 40), alike);
  EXPECT(__match_any_sync(mask, lane % 3 * 0.25f), alike);
  int same = -1;
  EXPECT(__match_all_sync(mask, warp_id() + 0.5, &same), mask);
  EXPECT(same != 0, true);
  EXPECT(__match_all_sync(mask, (unsigned long long)(lane == last) << 32, &same), 0u);
  EXPECT(same, 0);

  int sum = 0, lowest = 99, highest = -99;
  unsigned unsigned_highest = 0, unsigned_lowest = ~0u, conjunction = ~0u, parity = 0;
#pragma unroll 1
  for (unsigned rest = mask; rest; rest &= rest - 1) {
    const int value = value_of(__ffs(rest) - 1);
    sum += value, lowest = min(lowest, value), highest = max(highest, value);
    unsigned_lowest = min(unsigned_lowest, unsigned(value));
    unsigned_highest = max(unsigned_highest, unsigned(value));
    conjunction &= value | 0x50, parity ^= value;
  }
  EXPECT(__reduce_add_sync(mask, mine), sum);
  EXPECT(__reduce_min_sync(mask, mine), lowest);
  EXPECT(__reduce_max_sync(mask, mine), highest);
  EXPECT(__reduce_min_sync(mask, unsigned(mine)), unsigned_lowest);
  EXPECT(__reduce_max_sync(mask, unsigned(mine)), unsigned_highest);
  EXPECT(__reduce_and_sync(mask, unsigned(mine | 0x50)), conjunction);
  EXPECT(__reduce_or_sync(mask, 1u << lane), mask);
  EXPECT(__reduce_xor_sync(mask, unsigned(mine)), parity);
}

// The lanes of `part` form one group. The others form a second at the same calls, or stay away.
__global__ void votes(check::Probe probe, unsigned part, bool rest_too) {
  const bool inside = part >> lane_id() & 1;
  const unsigned mask = (inside ? part : ~part) & first_lanes(warp_size());
  if (inside || rest_too) vote(probe, mask);
  EXPECT(__ballot_sync(all_lanes, inside), part & first_lanes(warp_size()));
}

int main() {
  for (dim3 block : {dim3(64), dim3(15, 5)}) {
    check::all_threads(votes, {2, block}, all_lanes, false);
    check::all_threads(votes, {2, block}, 0x80F0A5C6, false);
    check::all_threads(votes, {2, block}, 0x0F0F0F0F, true);
  }
  return check::result();
}
