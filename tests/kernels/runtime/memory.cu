// Allocation, copies and fills of every shape, and the statuses of wrong ones.
#include <cstdint>
#include <cstring>

#include "../check.h"

using Bytes = std::vector<unsigned char>;

__device__ int counters[4] = {1, 2, 3, 4};
__constant__ int weights[4];

__global__ void weigh() { counters[threadIdx.x] *= weights[threadIdx.x]; }

__global__ void stamp(int** blocks, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) *blocks[i] = i;
}

static Bytes pattern(int size) {
  return check::tabulate(size, [](int i) { return (unsigned char)(i * 7 + i / 251); });
}

// The sizes lie on both sides of any limit below which a runtime may take a short cut.
static void ranges(int size) {
  Bytes expected = pattern(size);
  check::DeviceArray<unsigned char> device(expected);
  int half = size / 2;
  CHECK_CUDA(cudaMemset(device + 3, 0x1c4, half - 7));
  std::memset(&expected[3], 0xc4, half - 7);
  CHECK_CUDA(cudaMemset(device + 64, 9, half / 64 * 32));
  std::memset(&expected[64], 9, half / 64 * 32);
  CHECK_CUDA(cudaMemcpy(device + half + 1, device + 2, half - 5, cudaMemcpyDefault));
  std::memcpy(&expected[half + 1], &expected[2], half - 5);
  CHECK_EQ(device.read(), expected);

  // Pageable memory may change as soon as an asynchronous copy from it returns.
  Bytes source = pattern(size), result(size);
  CHECK_CUDA(cudaMemcpyAsync(device, source.data(), size, cudaMemcpyHostToDevice));
  source.assign(size, 0);
  CHECK_CUDA(cudaMemcpyAsync(result.data(), device, size, cudaMemcpyDeviceToHost));
  CHECK_EQ(result, pattern(size));
}

static void rectangles(int width, int height) {
  unsigned char *padded, *tight;
  size_t pitch;
  CHECK_CUDA(cudaMallocPitch(&padded, &pitch, width, height));
  CHECK_CUDA(cudaMalloc(&tight, width * height));
  CHECK(pitch >= size_t(width));
  Bytes expected = pattern(width * height), result(width * height);
  CHECK_CUDA(cudaMemcpy2DAsync(padded, pitch, expected.data(), width, width, height,
                               cudaMemcpyHostToDevice));
  CHECK_CUDA(cudaMemset2D(padded + pitch + 5, pitch, 0xee, 11, height - 2));
  for (int row = 1; row < height - 1; ++row) std::memset(&expected[row * width + 5], 0xee, 11);
  CHECK_CUDA(cudaMemcpy2D(result.data(), width, padded, pitch, width, height, cudaMemcpyDefault));
  CHECK_EQ(result, expected);
  CHECK_CUDA(cudaMemcpy2D(tight, width, padded, pitch, width, height, cudaMemcpyDeviceToDevice));
  result.assign(result.size(), 0);
  CHECK_CUDA(cudaMemcpy(result.data(), tight, result.size(), cudaMemcpyDeviceToHost));
  CHECK_EQ(result, expected);
  CHECK_CUDA(cudaFree(padded));
  CHECK_CUDA(cudaFree(tight));
}

static void many_blocks() {
  const int count = 600;
  std::vector<int*> blocks(count);
  for (int i = 0; i < count; ++i) CHECK_CUDA(cudaMalloc(&blocks[i], 4 + i * i % 20000));
  for (int i = 0; i < count; i += 3) CHECK_CUDA(cudaFree(blocks[i]));
  for (int i = 0; i < count; i += 3) CHECK_CUDA(cudaMalloc(&blocks[i], 4 + i));
  check::DeviceArray<int*> table(blocks);
  stamp<<<(count + 63) / 64, 64>>>(table, count);
  for (int i = 0; i < count; ++i) {
    int value = -1;
    CHECK_CUDA(cudaMemcpy(&value, blocks[i], sizeof value, cudaMemcpyDeviceToHost));
    CHECK(value == i && uintptr_t(blocks[i]) % 256 == 0);
    CHECK_CUDA(cudaFree(blocks[i]));
  }
}

static void symbols() {
  int values[4] = {10, 20, 30, 40}, result[2];
  for (int round : {1, 2}) {
    values[3] *= round;
    CHECK_CUDA(cudaMemcpyToSymbolAsync(weights, values, sizeof values));
    weigh<<<1, 4>>>();
  }
  CHECK_CUDA(cudaMemcpyFromSymbol(result, counters, sizeof result, 2 * sizeof(int)));
  CHECK(result[0] == 3 * 30 * 30 && result[1] == 4 * 40 * 80);
  size_t size;
  CHECK_CUDA(cudaGetSymbolSize(&size, counters));
  CHECK_EQ(size, sizeof counters);
  CHECK_STATUS(cudaMemcpyToSymbol(weights, values, sizeof values, 4), cudaErrorInvalidValue);
  CHECK_STATUS(cudaMemcpyToSymbol(values, values, 4), cudaErrorInvalidSymbol);
  CHECK_STATUS(cudaMemcpyToSymbol(weights, values, 4, 0, cudaMemcpyDeviceToHost),
               cudaErrorInvalidMemcpyDirection);
}

static void kinds_of_pointer() {
  int *device, *pinned, pageable;
  CHECK_CUDA(cudaMalloc(&device, 64));
  CHECK_CUDA(cudaMallocHost(&pinned, 64));
  cudaPointerAttributes attributes;
  CHECK_CUDA(cudaPointerGetAttributes(&attributes, device + 3));
  CHECK(attributes.type == cudaMemoryTypeDevice && attributes.devicePointer == device + 3);
  CHECK_CUDA(cudaPointerGetAttributes(&attributes, pinned + 3));
  CHECK(attributes.type == cudaMemoryTypeHost && attributes.hostPointer == pinned + 3);
  CHECK_CUDA(cudaPointerGetAttributes(&attributes, &pageable));
  CHECK(attributes.type == cudaMemoryTypeUnregistered);

  CHECK_STATUS(cudaFree(device + 1), cudaErrorInvalidValue);
  CHECK_STATUS(cudaFreeHost(device), cudaErrorInvalidValue);
  CHECK_STATUS(cudaMemset(&pageable, 0, 4), cudaErrorInvalidValue);
  CHECK_STATUS(cudaMemcpy(pinned, device, 1 << 30, cudaMemcpyDefault), cudaErrorInvalidValue);
  CHECK_STATUS(cudaMemcpy(&pageable, device, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  CHECK_STATUS(cudaMemcpy(device, pinned, 4, cudaMemcpyKind(7)), cudaErrorInvalidMemcpyDirection);
  CHECK_CUDA(cudaFree(device));
  CHECK_CUDA(cudaFreeHost(pinned));
  CHECK_STATUS(cudaFree(device), cudaErrorInvalidValue);
  CHECK_STATUS(cudaMalloc(&device, size_t(1) << 52), cudaErrorMemoryAllocation);
  CHECK_STATUS(cudaGetLastError(), cudaErrorMemoryAllocation);
}

int main() {
  ranges(1000);
  ranges(300001);
  rectangles(37, 9);
  rectangles(333, 300);
  many_blocks();
  symbols();
  kinds_of_pointer();
  return check::result();
}
