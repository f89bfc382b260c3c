// __trap ends a kernel whose other threads wait at barriers, and leaves a lasting error.
#include "../check.h"

__global__ void rounds(int* out, int fatal_round) {
  int value = threadIdx.x;
  for (int round = 0; round < 4; ++round) {
    if (round == fatal_round && threadIdx.x == 45) __trap();
    value += __syncthreads_count(threadIdx.x < 10);
    if (threadIdx.x >= 32) value = __shfl_sync(0xFFFFFFFF, value, 0);
  }
  out[threadIdx.x] = value;
}

int main() {
  check::DeviceArray<int> out(64);
  rounds<<<1, 64>>>(out, -1);
  CHECK_EQ(out.read(), check::tabulate(64, [](int i) { return 40 + (i < 32 ? i : 32); }));

  rounds<<<1, 64>>>(out, 2);
  const cudaError_t status = cudaDeviceSynchronize();
  CHECK(status == cudaErrorLaunchFailure || status == cudaErrorIllegalInstruction);
  void* memory;
  CHECK_STATUS(cudaMalloc(&memory, 4), status);
  return check::result_of_checks();
}
