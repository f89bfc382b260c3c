// The part that the matrix products share: C = A B for square matrices in row-major order.
#pragma once

#include "bench.h"

using Gemm = void(const float* a, const float* b, float* c, int n);

// Each block computes a square of `tile` by `tile` elements.
inline int run_gemm(Gemm* kernel, int n, int tile, dim3 block) {
  bench::Input<> a(n * n, {1}), b(n * n, {2});
  bench::Output<> c(n * n);
  const dim3 grid(bench::blocks(n, tile), bench::blocks(n, tile));
  bench::time([&] { kernel<<<grid, block>>>(a, b, c, n); });
  auto reference = [&](int i) {
    double sum = 0;
    for (int k = 0; k < n; ++k) sum += a.at(i / n * n + k) * b.at(k * n + i % n);
    return sum;
  };
  bench::verify(c, reference, 1e-4);
  return bench::report();
}
