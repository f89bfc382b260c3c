// cooperative_groups: reduce and scans on tiles, also of several warps, and memcpy_async.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "../probe.h"

namespace cg = cooperative_groups;

constexpr int threads = 128;

struct Best {
  int score, thread;
};

template <int N>
__global__ void sums(check::Probe probe) {
  const auto tile = cg::tiled_partition<N>(cg::this_thread_block());
  const int t = thread_rank(), rank = t % N, first = t - rank;
  EXPECT(cg::reduce(tile, t, cg::plus<int>()), sum_below(N) + N * first);
  EXPECT(cg::inclusive_scan(tile, rank), sum_below(rank + 1));
  EXPECT(tile.shfl(t, N - 1), first + N - 1);
}

__global__ void other_operations(check::Probe probe) {
  const auto tile = cg::tiled_partition<4>(cg::this_thread_block());
  const int t = thread_rank(), rank = t % 4, first = t - rank;
  EXPECT(cg::reduce(tile, t - 3.5f, cg::less<float>()), first - 3.5f);
  EXPECT(cg::reduce(tile, (long long)t << 33, cg::greater<long long>()) >> 33, first + 3);
  EXPECT(cg::reduce(tile, t, cg::bit_and<int>()), first);
  EXPECT(cg::reduce(tile, t, cg::bit_or<int>()), first + 3);
  EXPECT(cg::reduce(tile, rank == 2 ? 9u : 1u, cg::bit_xor<unsigned>()), 8u);
  const Best best = cg::reduce(tile, Best{-abs(rank - 2), t},
                               [](Best a, Best b) { return a.score > b.score ? a : b; });
  EXPECT(best.thread, first + 2);
  EXPECT(cg::exclusive_scan(tile, rank * 0.5), sum_below(rank) * 0.5);
  EXPECT(cg::inclusive_scan(tile, rank % 3, cg::greater<int>()), min(rank, 2));
}

__global__ void copy_in_stages(check::Probe probe, const int* in, int stage_size) {
  __shared__ __align__(16) int stages[2][200];
  __shared__ __align__(16) int rows[threads / 32][40];
  const cg::thread_block block = cg::this_thread_block();
  const int t = threadIdx.x, mirrored = stage_size - 1 - t;

  cg::memcpy_async(block, stages[0], in, stage_size * sizeof(int));
  for (int stage = 0; stage < 3; ++stage) {
    cg::memcpy_async(block, stages[(stage + 1) % 2], in + (stage + 1) * stage_size,
                     stage_size * sizeof(int));
    cg::wait_prior<1>(block);
    EXPECT(stages[stage % 2][mirrored], stage * stage_size + mirrored);
    block.sync();
  }
  cg::wait(block);

  const auto warp = cg::tiled_partition<32>(block);
  cg::memcpy_async(warp, rows[warp_id()], in + 4 * warp_id(), sizeof rows[0]);
  cg::wait(warp);
  EXPECT(rows[warp_id()][39 - lane_id()], 4 * warp_id() + 39 - lane_id());
}

int main() {
  check::all_threads(other_operations, {1, threads});
  check::all_threads(sums<32>, {1, threads});
  check::all_threads(sums<64>, {1, threads});
  check::DeviceArray<int> in(check::tabulate(800, [](int i) { return i; }));
  check::all_threads(copy_in_stages, {2, threads}, in, 196);
  return check::result();
}
