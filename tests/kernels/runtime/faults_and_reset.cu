// Device output arrives at each kind of wait; a reset starts afresh; a failed assertion lasts.
#include <cassert>

#include "../check.h"

__device__ int calls = 10;

__global__ void announce(int limit) {
  printf("call %d\n", calls++);
  assert(calls < limit);
}

int main() {
  cudaStream_t stream;
  cudaEvent_t event;
  int value;
  CHECK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CHECK_CUDA(cudaEventCreate(&event));

  announce<<<1, 1, 0, stream>>>(100);
  CHECK_CUDA(cudaEventRecord(event, stream));
  CHECK_CUDA(cudaEventSynchronize(event));
  puts("after the event");
  announce<<<1, 1, 0, stream>>>(100);
  CHECK_CUDA(cudaStreamSynchronize(stream));
  puts("after the stream");
  announce<<<1, 1>>>(100);
  announce<<<1, 1>>>(100);
  CHECK_CUDA(cudaMemcpyFromSymbol(&value, calls, sizeof value));
  printf("after a copy of %d\n", value);

  CHECK_CUDA(cudaDeviceReset());
  announce<<<1, 1>>>(100);
  CHECK_CUDA(cudaDeviceSynchronize());
  puts("after a reset");

  announce<<<1, 1>>>(0);
  static bool was_called;
  cudaLaunchHostFunc(0, [](void*) { was_called = true; }, nullptr);
  CHECK_STATUS(cudaDeviceSynchronize(), cudaErrorAssert);
  CHECK(!was_called);
  CHECK_STATUS(cudaGetLastError(), cudaErrorAssert);
  void* memory;
  CHECK_STATUS(cudaMalloc(&memory, 4), cudaErrorAssert);
  CHECK_STATUS(cudaStreamSynchronize(0), cudaErrorAssert);
  return check::result_of_checks();
}
