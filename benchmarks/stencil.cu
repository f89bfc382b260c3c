// One step of heat diffusion: a seven-point stencil on a cube, whose faces keep their values.
#include "bench.h"

__global__ void diffuse(const float* in, float* out, int n, float rate) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= n || y >= n || z >= n) return;
  int i = (z * n + y) * n + x;
  float value = in[i];
  if (x > 0 && x < n - 1 && y > 0 && y < n - 1 && z > 0 && z < n - 1) {
    float around = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n];
    value += rate * (around - 6 * value);
  }
  out[i] = value;
}

int main(int argc, char** argv) {
  const int n = bench::size(argc, argv, 576, 37);
  bench::Input<> in(n * n * n, {1});
  bench::Output<> out(n * n * n);
  const dim3 block(32, 4, 2), grid(bench::blocks(n, 32), bench::blocks(n, 4), bench::blocks(n, 2));
  bench::time([&] { diffuse<<<grid, block>>>(in, out, n, 0.125f); });
  auto reference = [&](int i) {
    double change = 0;
    for (int step : {1, n, n * n}) {
      if (i / step % n == 0 || i / step % n == n - 1) return in.at(i);
      change += in.at(i - step) + in.at(i + step) - 2 * in.at(i);
    }
    return in.at(i) + 0.125 * change;
  };
  bench::verify(out, reference, 1e-5);
  return bench::report();
}
