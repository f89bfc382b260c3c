// The calls that libcocl repeats by itself: that it does, and that it knows when not to.
#include <dlfcn.h>

#include <atomic>
#include <thread>
#include <tuple>

#include "check.h"

// Runs `calls` while another thread holds the interpreter's lock, so a call into Python would hang.
template <class Calls>
void without_python(Calls calls) {
  std::atomic<int> stage{0};
  std::thread holder([&] {
    int state = ((int (*)())dlsym(RTLD_DEFAULT, "PyGILState_Ensure"))();
    for (stage = 1; stage == 1;) std::this_thread::yield();
    ((void (*)(int))dlsym(RTLD_DEFAULT, "PyGILState_Release"))(state);
  });
  while (stage == 0) std::this_thread::yield();
  calls();
  stage = 2;
  holder.join();
}

// A pointer inside a struct, as Python would look at any other where kernels lack pinned memory.
struct Cell {
  int* value;
};

__global__ void add(Cell total, int step) { *total.value += step; }

void launches_and_transfers() {
  check::DeviceArray<int> total(1, 0);
  int seen = 0;
  auto sum_up_to = [&](int last) {
    CHECK_CUDA(cudaMemset(total, 0, sizeof seen));
    CHECK_CUDA(cudaMemcpy(total, &seen, sizeof seen, cudaMemcpyHostToDevice));
    for (int step = 1; step <= last; ++step) add<<<1, 1>>>({total}, step);
    CHECK_CUDA(cudaMemcpy(&seen, total, sizeof seen, cudaMemcpyDeviceToHost));
  };
  sum_up_to(1);
  without_python([&] {
    sum_up_to(100);
    CHECK_CUDA(cudaStreamSynchronize(0));
    CHECK_CUDA(cudaMemsetAsync(total, 0, sizeof seen));
    add<<<1, 1>>>({total}, seen);
    CHECK_CUDA(cudaDeviceSynchronize());
  });
  CHECK_EQ(total.read()[0], 5051);
}

void fills_of_every_shape() {
  check::DeviceArray<char> bytes(1024);
  for (auto [start, size, value] : {std::tuple{0, 512, 7}, {16, 300, 0}, {3, 40, -2}, {5, 9, 0}}) {
    std::vector<char> expected(1024, 1);
    CHECK_CUDA(cudaMemset(bytes.get() + start, value, size));
    CHECK_CUDA(cudaMemcpy(bytes, expected.data(), 1024, cudaMemcpyHostToDevice));
    char* const target = bytes.get() + start;
    without_python([&, size = size, value = value] { CHECK_CUDA(cudaMemset(target, value, size)); });
    std::fill_n(&expected[start], size, value);
    CHECK_EQ(bytes.read(), expected);
  }
}

// As one of Thrust's algorithms goes.
void a_call_with_temporary_storage() {
  int result = 0, *storage;
  auto call = [&](int value) {
    int device = -1, warp = 0;
    CHECK_CUDA(cudaMalloc(&storage, 1000));
    CHECK_CUDA(cudaMemsetAsync(storage, 0, sizeof result));
    CHECK_CUDA(cudaGetDevice(&device));
    CHECK_CUDA(cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, device));
    add<<<1, 1>>>({storage}, value + warp);
    CHECK_CUDA(cudaMemcpyAsync(&result, storage, sizeof result, cudaMemcpyDeviceToHost));
    CHECK_EQ(result, value + 32);
    CHECK_CUDA(cudaFree(storage));
  };
  call(1);
  without_python([&] { call(2), call(3); });

  // The block is free, although only libcocl knows.
  CHECK_EQ(cudaMemcpyAsync(&result, storage, sizeof result, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  call(4);
  CHECK_EQ(cudaFree(storage), cudaErrorInvalidValue);
  cudaGetLastError();
}

void blocks_are_handed_out_once() {
  char *first, *second, *third;
  CHECK_CUDA(cudaMalloc(&first, 100));
  CHECK_EQ(cudaFree(first + 1), cudaErrorInvalidValue);
  CHECK_CUDA(cudaMalloc(&second, 100));
  CHECK_CUDA(cudaFreeAsync(second, 0));
  CHECK_EQ(cudaFree(second), cudaErrorInvalidValue);
  CHECK_CUDA(cudaDeviceSynchronize());
  CHECK_CUDA(cudaFree(first));
  CHECK_CUDA(cudaMalloc(&second, 100));
  CHECK_CUDA(cudaMalloc(&third, 100));
  CHECK(second == first && third != first);
  CHECK_CUDA(cudaMemset(second, 0, 100));
  cudaGetLastError();
}

void answers_follow_changes() {
  cudaFuncAttributes attributes;
  for (int value : {10, 20}) {
    CHECK_CUDA(cudaFuncSetAttribute(add, cudaFuncAttributePreferredSharedMemoryCarveout, value));
    CHECK_CUDA(cudaFuncGetAttributes(&attributes, add));
    CHECK_EQ(attributes.preferredShmemCarveout, value);
    CHECK_CUDA(cudaFuncSetAttribute(add, cudaFuncAttributeMaxDynamicSharedMemorySize, value));
    CHECK_CUDA(cudaFuncGetAttributes(&attributes, add));
    CHECK_EQ(attributes.maxDynamicSharedSizeBytes, value);
  }
}

__global__ void spill(Cell cell) {
  extern __shared__ int words[];
  *cell.value = words[0] = 1;
}

// An earlier run has launched it with as much, but had asked first.
void limits_hold_for_a_preloaded_kernel() {
  check::DeviceArray<int> cell(1, 0);
  const int bytes = 50 << 10;
  spill<<<1, 1, bytes>>>({cell});
  CHECK_EQ(cudaGetLastError(), cudaErrorInvalidValue);
  CHECK_CUDA(cudaFuncSetAttribute(spill, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  spill<<<1, 1, bytes>>>({cell});
  CHECK_EQ(cell.read()[0], 1);
}

int main() {
  limits_hold_for_a_preloaded_kernel();
  launches_and_transfers();
  fills_of_every_shape();
  a_call_with_temporary_storage();
  blocks_are_handed_out_once();
  answers_follow_changes();
  return check::result();
}
