// Checks made by the threads of a kernel, whose first parameter is `check::Probe probe`.
//
//   EXPECT(actual, expected)                                in the kernel
//   check::all_threads(kernel, {grid, block}, arguments...)  every thread must check something
//   check::some_threads(n, kernel, {grid, block}, ...)       exactly n threads must
//
// Each thread writes to a record of its own, so a check adds no synchronisation and no atomics.
#pragma once

#include "check.h"

#define EXPECT(...) probe.expect(__LINE__, __VA_ARGS__)

constexpr unsigned all_lanes = 0xFFFFFFFF;

__device__ inline int block_size() { return blockDim.x * blockDim.y * blockDim.z; }

__device__ inline int thread_rank() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

__device__ inline int block_rank() {
  return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
}

__device__ inline int lane_id() { return thread_rank() % 32; }
__device__ inline int warp_id() { return thread_rank() / 32; }

// How many lanes this thread's warp has: the last warp of a block may be ragged.
__device__ inline int warp_size() { return min(32, block_size() - 32 * warp_id()); }

// The mask of the first `count` lanes.
__device__ inline unsigned first_lanes(int count) {
  return count < 32 ? (1u << count) - 1 : all_lanes;
}

// 0 + 1 + ... + (count - 1)
__host__ __device__ inline int sum_below(int count) { return count * (count - 1) / 2; }

namespace check {

struct Verdict {
  int checks;
  int failed_line;
  long long actual, expected;
};

struct Probe {
  Verdict* verdicts;

  template <class A, class B>
  __device__ void expect(int line, A actual, B expected) const {
    Verdict& verdict = verdicts[block_rank() * block_size() + thread_rank()];
    ++verdict.checks;
    if (actual == expected || verdict.failed_line) return;
    verdict.failed_line = line;
    verdict.actual = (long long)actual;
    verdict.expected = (long long)expected;
  }
};

struct Shape {
  Shape(dim3 grid, dim3 block, size_t shared = 0, int line = __builtin_LINE())
      : grid(grid), block(block), shared(shared), line(line) {}
  int block_threads() const { return block.x * block.y * block.z; }
  int threads() const { return grid.x * grid.y * grid.z * block_threads(); }

  dim3 grid, block;
  size_t shared;
  int line;
};

// Calls launch(probe), which starts a kernel of this shape, and collects what its threads found.
template <class Launch>
void collect(int expected_threads, const Shape& shape, Launch launch) {
  DeviceArray<Verdict> verdicts(shape.threads(), Verdict{});
  launch(Probe{verdicts});
  int index = 0, threads = 0, reports = 0;
  for (const Verdict& verdict : verdicts.read()) {
    if (verdict.failed_line && ++reports <= 4)
      record(false, __BASE_FILE__, verdict.failed_line, "EXPECT",
             " in thread " + show(index % shape.block_threads()) + " of block " +
                 show(index / shape.block_threads()) + ", launched in line " + show(shape.line) +
                 ": got " + show(verdict.actual) + ", expected " + show(verdict.expected));
    threads += verdict.checks > 0;
    ++index;
  }
  equal(__BASE_FILE__, shape.line, "threads that made a check", threads, expected_threads);
}

template <class... Parameters, class... Arguments>
void some_threads(int threads, void (*kernel)(Probe, Parameters...), const Shape& shape,
                  const Arguments&... arguments) {
  collect(threads, shape, [&](Probe probe) {
    kernel<<<shape.grid, shape.block, shape.shared>>>(probe, arguments...);
  });
}

template <class Kernel, class... Arguments>
void all_threads(Kernel kernel, const Shape& shape, const Arguments&... arguments) {
  some_threads(shape.threads(), kernel, shape, arguments...);
}

}  // namespace check
