// The Mandelbrot set in double: a loop whose length differs between neighbouring threads.
#include "bench.h"

__host__ __device__ int escape_time(int column, int row, int n, int limit) {
  double real = -2.1 + 2.8 * column / n, imaginary = -1.4 + 2.8 * row / n;
  double x = 0, y = 0;
  int steps = 0;
  while (steps < limit && x * x + y * y <= 4) {
    double next = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next;
    ++steps;
  }
  return steps;
}

__global__ void mandelbrot(float* image, int n, int limit) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < n && row < n) image[row * n + column] = escape_time(column, row, n, limit);
}

int main(int argc, char** argv) {
  const int n = bench::size(argc, argv, 4096, 100), limit = 512;
  bench::Output<> image(n * n);
  const dim3 grid(bench::blocks(n, 16), bench::blocks(n, 16));
  bench::time([&] { mandelbrot<<<grid, dim3(16, 16)>>>(image, n, limit); });
  // On the edge of the set, a fused multiply-add may change the count.
  bench::verify(image, [&](int i) { return escape_time(i % n, i / n, n, limit); }, 0, 0.005);
  return bench::report();
}
