// The four shuffles at every width and distance, for each type, in blocks of 1 to 3 dimensions.
#include "../probe.h"

template <class T>
__device__ T value_of(int lane) {
  const long long value = 1000 * (warp_id() + 1) + lane;
  return sizeof(T) == 8 ? T(-value * 0x100000001) : T(-value);
}

template <class T>
__device__ void one_type(check::Probe probe) {
  EXPECT(__shfl_sync(all_lanes, value_of<T>(lane_id()), 31 - lane_id()),
         value_of<T>(31 - lane_id()));
}

__global__ void widths(check::Probe probe) {
  const int lane = lane_id(), mine = value_of<int>(lane);
#pragma unroll 1
  for (int width = 1; width <= 32; width *= 2) {
    const int first = lane / width * width, end = first + width;
#pragma unroll 1
    for (int step = 0; step < 32; step += step < 4 ? 1 : 9) {
      EXPECT(__shfl_sync(all_lanes, mine, lane * 3 + step, width),
             value_of<int>(first + (lane * 3 + step) % width));
      EXPECT(__shfl_up_sync(all_lanes, mine, step, width),
             value_of<int>(lane - step >= first ? lane - step : lane));
      EXPECT(__shfl_down_sync(all_lanes, mine, step, width),
             value_of<int>(lane + step < end ? lane + step : lane));
      // A lane may reach into an earlier group, but not into a later one.
      EXPECT(__shfl_xor_sync(all_lanes, mine, step, width),
             value_of<int>((lane ^ step) < end ? lane ^ step : lane));
    }
  }
  EXPECT(__shfl_sync(all_lanes, mine, lane - 1), value_of<int>((lane + 31) % 32));
}

__global__ void types(check::Probe probe) {
  one_type<unsigned>(probe);
  one_type<long>(probe);
  one_type<unsigned long long>(probe);
  one_type<float>(probe);
  one_type<double>(probe);
}

// The last warp is ragged. Programs name its missing lanes in the mask, as if they had exited.
__global__ void ragged(check::Probe probe) {
  const int lane = lane_id();
  int scan = lane;
  for (int step = 1; step < 32; step *= 2) {
    const int before = __shfl_up_sync(all_lanes, scan, step);
    if (lane >= step) scan += before;
  }
  EXPECT(scan, sum_below(lane + 1));
  EXPECT(__shfl_sync(all_lanes, scan, warp_size() - 1), sum_below(warp_size()));

#ifdef __COCL__  // nvcc no longer has the forms without a mask.
  EXPECT(__shfl(lane, 2), 2);
  EXPECT(__shfl_up(lane * 0.5f, 1), max(lane - 1, 0) * 0.5f);
  const int next = __shfl_down(lane, 1, 4), partner = __shfl_xor(lane, 1);
  if (lane < 8) EXPECT(next * 100 + partner, (lane % 4 == 3 ? lane : lane + 1) * 100 + (lane ^ 1));
  EXPECT(__ballot(lane < 3) + 8 * __any(lane == 1) + 16 * __all(lane == 1), 15u);
#endif
}

int main() {
  check::all_threads(widths, {2, 64});
  check::all_threads(widths, {1, dim3(6, 4, 4)});
  check::all_threads(types, {2, 64});
  check::all_threads(ragged, {2, dim3(5, 3, 7)});
  return check::result();
}
