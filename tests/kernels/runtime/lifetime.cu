// Calls work in static constructors and destructors, and a program may end with work in flight.
#include <unistd.h>

#include "../check.h"

__global__ void add(int* total, int amount) { *total += amount; }

__global__ void first_run_is_at_exit(int* out) { out[threadIdx.x + 1] = threadIdx.x; }

// Destroyed after all that the first CUDA call sets up, when the runtime may be gone.
struct Outer {
  void* memory = nullptr;
  ~Outer() {
    cudaError_t status = cudaFree(memory);
    if (status != cudaSuccess && status != cudaErrorCudartUnloading) _exit(1);
  }
} outer;

struct Tally {
  int* total;
  Tally() {
    CHECK_CUDA(cudaMalloc(&total, 64 * sizeof *total));
    CHECK_CUDA(cudaMemset(total, 0, sizeof *total));
    add<<<1, 1>>>(total, 5);
  }
  int read() const {
    int value = 0;
    CHECK_CUDA(cudaMemcpy(&value, total, sizeof value, cudaMemcpyDeviceToHost));
    return value;
  }
  ~Tally() {
    add<<<1, 1>>>(total, 100);
    CHECK_EQ(read(), 125);
    CHECK_CUDA(cudaFree(total));
    if (check::result_of_checks()) _exit(1);
  }
} tally;

int main() {
  CHECK_EQ(tally.read(), 5);
  CHECK_CUDA(cudaMalloc(&outer.memory, 8 << 20));
  add<<<1, 1>>>(tally.total, 20);
  first_run_is_at_exit<<<1, 32>>>(tally.total);
  return check::result_of_checks();
}
