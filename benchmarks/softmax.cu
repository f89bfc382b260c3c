// Softmax of each row by one block, with butterfly shuffles for the maximum and for the sum.
#include "bench.h"

constexpr int threads = 256, columns = 2000;

// Combines a value from each thread, and gives the result to all.
template <class Combine>
__device__ float across_block(float value, float neutral, Combine combine) {
  __shared__ float parts[threads / 32];
  auto across_warp = [&](float own) {
    for (int offset = 16; offset > 0; offset >>= 1)
      own = combine(own, __shfl_xor_sync(0xFFFFFFFF, own, offset));
    return own;
  };
  int lane = threadIdx.x % 32;
  value = across_warp(value);
  if (lane == 0) parts[threadIdx.x / 32] = value;
  __syncthreads();
  return across_warp(lane < threads / 32 ? parts[lane] : neutral);
}

__global__ void softmax(const float* in, float* out, int width) {
  in += size_t(blockIdx.x) * width;
  out += size_t(blockIdx.x) * width;
  float highest = -INFINITY, sum = 0;
  for (int i = threadIdx.x; i < width; i += blockDim.x) highest = fmaxf(highest, in[i]);
  highest = across_block(highest, -INFINITY, [](float a, float b) { return fmaxf(a, b); });
  for (int i = threadIdx.x; i < width; i += blockDim.x) sum += expf(in[i] - highest);
  float scale = 1 / across_block(sum, 0, [](float a, float b) { return a + b; });
  for (int i = threadIdx.x; i < width; i += blockDim.x) out[i] = expf(in[i] - highest) * scale;
}

int main(int argc, char** argv) {
  const int rows = bench::size(argc, argv, 1 << 17, 5);
  bench::Input<> in(rows * columns, {1, -4, 4});
  bench::Output<> out(rows * columns);
  bench::time([&] { softmax<<<rows, threads>>>(in, out, columns); });
  auto reference = [&](int i) {
    double sum = 0;
    for (int j = 0; j < columns; ++j) sum += std::exp(in.at(i / columns * columns + j));
    return std::exp(in.at(i)) / sum;
  };
  bench::verify(out, reference, 2e-5);
  return bench::report();
}
