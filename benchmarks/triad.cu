// Streaming: a = b + s * c, one element a thread.
#include "bench.h"

__global__ void triad(float* a, const float* b, const float* c, float s, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = b[i] + s * c[i];
}

int main(int argc, char** argv) {
  const int n = bench::size(argc, argv, 1 << 28, 10000);
  bench::Input<> b(n, {1}), c(n, {2});
  bench::Output<> a(n);
  bench::time([&] { triad<<<bench::blocks(n, 256), 256>>>(a, b, c, 0.75f, n); });
  bench::verify(a, [&](int i) { return b.at(i) + 0.75 * c.at(i); }, 1e-6);
  return bench::report();
}
