// A 7 by 7 image convolution, with the filter in __constant__ memory and clamped edges.
#include "bench.h"

constexpr int radius = 3, side = 2 * radius + 1;

__constant__ float filter[side][side];

__global__ void convolve(const float* __restrict__ in, float* __restrict__ out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      int row = min(max(y + dy, 0), n - 1), column = min(max(x + dx, 0), n - 1);
      sum += filter[dy + radius][dx + radius] * in[row * n + column];
    }
  }
  out[y * n + x] = sum;
}

int main(int argc, char** argv) {
  const int n = bench::size(argc, argv, 8192, 100);
  const std::vector<float> weights = check::tabulate(side * side, bench::Uniform{2});
  CHECK_CUDA(cudaMemcpyToSymbol(filter, weights.data(), sizeof filter));
  bench::Input<> in(n * n, {1});
  bench::Output<> out(n * n);
  const dim3 grid(bench::blocks(n, 32), bench::blocks(n, 8));
  bench::time([&] { convolve<<<grid, dim3(32, 8)>>>(in, out, n); });
  auto reference = [&](int i) {
    double sum = 0;
    for (int tap = 0; tap < side * side; ++tap)
      sum += weights[tap] * in.at(std::clamp(i / n + tap / side - radius, 0, n - 1) * n +
                                  std::clamp(i % n + tap % side - radius, 0, n - 1));
    return sum;
  };
  bench::verify(out, reference, 1e-5);
  return bench::report();
}
