// A failed assert, ahead of a barrier and a shuffle, names itself and leaves a lasting error.
#include <unistd.h>

#include <cassert>

#include "../check.h"

__device__ __noinline__ int checked(int value, int forbidden) {
  assert(value != forbidden && "the forbidden value");
  return value;
}

__global__ void exchange(int* out, int forbidden) {
  __shared__ int values[64];
  values[threadIdx.x] = checked(blockIdx.x * 64 + threadIdx.x, forbidden);
  __syncthreads();
  out[blockIdx.x * 64 + threadIdx.x] = __shfl_xor_sync(0xFFFFFFFF, values[threadIdx.x ^ 32], 1);
}

template <class Action>
std::string standard_error_of(Action action) {
  std::FILE* file = std::tmpfile();
  const int original = dup(STDERR_FILENO);
  dup2(fileno(file), STDERR_FILENO);
  action();
  std::fflush(stderr);
  dup2(original, STDERR_FILENO);
  std::string text(4096, '\0');
  std::rewind(file);
  text.resize(std::fread(text.data(), 1, text.size(), file));
  return text;
}

int main() {
  check::DeviceArray<int> out(128);
  exchange<<<2, 64>>>(out, -1);
  CHECK_EQ(out.read(), check::tabulate(128, [](int i) { return i ^ 33; }));

  cudaError_t status = cudaSuccess;
  const std::string message = standard_error_of([&] {
    exchange<<<2, 64>>>(out, 64 + 37);
    status = cudaDeviceSynchronize();
  });
  CHECK_STATUS(status, cudaErrorAssert);
  for (const char* part : {"assert.cu:9", "checked", "block: [1,0,0], thread: [37,0,0]",
                           "Assertion `value != forbidden && \"the forbidden value\"` failed"})
    if (!CHECK(message.find(part) != std::string::npos))
      std::fprintf(stderr, "no '%s' in: %s\n", part, message.c_str());

  int value;
  CHECK_STATUS(cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost), cudaErrorAssert);
  CHECK_STATUS(cudaDeviceSynchronize(), cudaErrorAssert);
  return check::result_of_checks();
}
