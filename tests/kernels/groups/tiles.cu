// cooperative_groups: the block, tiles of fixed and run-time size, and their warp functions.
#include <cooperative_groups.h>

#include "../probe.h"

namespace cg = cooperative_groups;

constexpr int threads = 64;

// Takes any group, as the base class.
__device__ int group_sum(cg::thread_group group, int* scratch, int value) {
  const int rank = group.thread_rank();
  for (int half = group.size() / 2; half > 0; half /= 2) {
    scratch[rank] = value;
    group.sync();
    if (rank < half) value += scratch[rank + half];
    cg::sync(group);
  }
  return value;
}

__global__ void blocks_and_run_time_tiles(check::Probe probe, int size) {
  __shared__ int scratch[threads];
  const cg::thread_block block = cg::this_thread_block();
  const int t = thread_rank();
  EXPECT(int(block.thread_rank()), t);
  EXPECT(int(block.size() + block.num_threads()), 2 * threads);
  EXPECT(block.group_index().y * 100 + block.thread_index().z, blockIdx.y * 100 + threadIdx.z);
  EXPECT(block.dim_threads().y, blockDim.y);
  EXPECT(int(cg::this_thread().size() + cg::this_thread().thread_rank()), 1);

  const int total = group_sum(block, scratch, t);
  if (t == 0) EXPECT(total, sum_below(threads));
  block.sync();

  const cg::thread_group tile = cg::tiled_partition(block, size);
  const int first = t - tile.thread_rank();
  EXPECT(int(tile.size()) * 100 + first, size * 100 + t / size * size);
  if (first == size) return;
  const int sum = group_sum(tile, scratch + first, t);
  if (t == first) EXPECT(sum, sum_below(size) + size * first);
}

struct Pair {
  float real;
  long long integer;
};

template <unsigned N, class Parent>
__device__ void use_tile(check::Probe probe, const Parent& parent) {
  const auto tile = cg::tiled_partition<N>(parent);
  const unsigned t = thread_rank(), rank = t % N, first = t - rank;
  EXPECT(unsigned(tile.size() * 100 + tile.thread_rank()), N * 100 + rank);
  EXPECT(unsigned(tile.meta_group_rank()), unsigned(parent.thread_rank() / N));
  EXPECT(unsigned(tile.meta_group_size()), unsigned(parent.size() / N));
  if (first / N % 3 == 1) return;  // The other tiles do not need this one.

  EXPECT(tile.shfl(t, N - 1), first + N - 1);
  EXPECT(tile.shfl_up(t, 1), rank ? t - 1 : t);
  EXPECT(tile.shfl_down(t, 2), rank + 2 < N ? t + 2 : t);
  const Pair pair = tile.shfl_xor(Pair{t * 0.5f, (long long)t << 32}, 1);
  EXPECT(pair.real * 2 + (pair.integer >> 32), 2.f * (t ^ 1));
  EXPECT(tile.ballot(rank % 2), 0xAAAAAAAA & first_lanes(N));
  EXPECT(tile.any(t == 2) != 0, first == 0);
  EXPECT(tile.all(t != 2) != 0, first != 0);
  EXPECT(tile.match_any(rank / 2), 3u << rank / 2 * 2);
  int same;
  EXPECT(tile.match_all(first, same), first_lanes(N));
  tile.sync();
}

__global__ void fixed_tiles(check::Probe probe) {
  const cg::thread_block block = cg::this_thread_block();
  use_tile<32>(probe, block);
  use_tile<8>(probe, block);
  use_tile<4>(probe, cg::tiled_partition<16>(block));
}

int main() {
  for (int size : {4, 32})
    check::all_threads(blocks_and_run_time_tiles, {dim3(1, 2), dim3(8, 4, 2)}, size);
  check::all_threads(fixed_tiles, {2, dim3(16, 4)});
  return check::result();
}
