// An unsigned index that wraps round in idle threads, and one that reaches the top of its range.
#include "check.h"

constexpr unsigned threads = 64;

// Thread `idle` and those before it write nothing.
__global__ void number(unsigned char* bytes, unsigned first, unsigned idle) {
  if (threadIdx.x > idle) bytes[first + threadIdx.x] = threadIdx.x;
}

int main() {
  check::DeviceArray<unsigned char> bytes(threads - 3);
  for (int repeat = 0; repeat < 3; ++repeat) number<<<1, threads>>>(bytes, -3u, 2);
  CHECK_EQ(int(bytes.read().front()), 3);
  CHECK_EQ(int(bytes.read().back()), 63);

  unsigned char *many, last = 0;
  if (cudaMalloc(&many, 1ull << 32) == cudaSuccess) {
    number<<<1, threads>>>(many, -threads, 0);
    CHECK_CUDA(cudaMemcpy(&last, many + 0xFFFFFFFFu, 1, cudaMemcpyDeviceToHost));
    CHECK_EQ(int(last), 63);
  } else {
    CHECK_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
  }
  return check::result();
}
