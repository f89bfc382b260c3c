// The built-in indices in three dimensions, and grids that are long in each of them.
#include "../check.h"

struct Position {
  uint3 thread, block, block_size, grid_size;
  int warp_size;
};

__global__ void locate(Position* positions) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const dim3 size = blockDim;
  positions[block * size.x * size.y * size.z + thread] = {threadIdx, blockIdx, size, gridDim,
                                                          warpSize};
}

bool same(uint3 a, uint3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

uint3 unflatten(unsigned index, dim3 size) {
  return make_uint3(index % size.x, index / size.x % size.y, index / size.x / size.y);
}

void check_shape(dim3 grid, dim3 block) {
  const unsigned threads = block.x * block.y * block.z;
  check::DeviceArray<Position> positions(grid.x * grid.y * grid.z * threads);
  locate<<<grid, block>>>(positions);
  unsigned index = 0, wrong = 0;
  for (const Position& position : positions.read()) {
    wrong += !(same(position.thread, unflatten(index % threads, block)) &&
               same(position.block, unflatten(index / threads, grid)) &&
               same(position.block_size, block) && same(position.grid_size, grid) &&
               position.warp_size == 32);
    ++index;
  }
  CHECK_EQ(wrong, 0u);
}

int main() {
  check_shape(dim3(2, 3, 4), dim3(5, 3, 7));
  check_shape(dim3(1, 2, 1), dim3(1, 2, 64));
  for (dim3 grid : {dim3(70000), dim3(1, 65535), dim3(1, 1, 65535)}) check_shape(grid, 1);
  return check::result();
}
