// grid.sync in the largest grid that the occupancy figures allow; a larger one is refused.
#include <cooperative_groups.h>

#include "../probe.h"

namespace cg = cooperative_groups;

constexpr int threads = 96, rounds = 6;

// In each round, every thread takes the value of a thread in the next block.
__global__ void rotate(check::Probe probe, int* cells) {
  const cg::grid_group grid = cg::this_grid();
  const int t = grid.thread_rank(), n = grid.size(), step = threads + 1;
  EXPECT(grid.is_valid(), true);
  EXPECT(t, block_rank() * threads + thread_rank());
  EXPECT(n, int(gridDim.x * gridDim.y) * threads);
  EXPECT(int(grid.num_blocks() * 1000 + grid.block_rank()), n / threads * 1000 + block_rank());

  int value = t;
  for (int round = 0; round < rounds; ++round) {
    cells[t] = value;
    grid.sync();
    value = cells[(t + step) % n];
    cg::sync(grid);
  }
  EXPECT(value, (t + rounds * step) % n);
}

cudaError_t launch(dim3 grid, check::Probe probe, int* cells) {
  void* arguments[] = {&probe, &cells};
  return cudaLaunchCooperativeKernel((void*)rotate, grid, dim3(32, 3), arguments, 0, nullptr);
}

int main() {
  int supported = 0, processors = 0, per_processor = 0;
  CHECK_CUDA(cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0));
  CHECK_CUDA(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  CHECK_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_processor, rotate, threads, 0));
  if (!CHECK(supported && per_processor > 0)) return check::result();

  const int blocks = processors * per_processor;
  check::DeviceArray<int> cells(blocks * threads);
  for (dim3 grid : {dim3(1), dim3(blocks), dim3(per_processor, processors)}) {
    const check::Shape shape(grid, threads);
    check::collect(shape.threads(), shape,
                   [&](check::Probe probe) { CHECK_CUDA(launch(grid, probe, cells)); });
  }
  CHECK_STATUS(launch(blocks + 1, {}, cells), cudaErrorCooperativeLaunchTooLarge);
  cudaGetLastError();
  return check::result();
}
