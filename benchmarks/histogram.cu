// A histogram of bytes, with atomics in shared memory and then in global memory.
#include "bench.h"

constexpr int bins = 256;

// Bytes with few bits set are the most common, so threads often meet in a bin.
struct SkewedBytes {
  __host__ __device__ unsigned operator()(unsigned i) const {
    return bench::hash(i) & bench::hash(~i);
  }
};

__global__ void histogram(const unsigned* words, int n, unsigned* totals) {
  __shared__ unsigned counts[bins];
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) counts[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    unsigned word = words[i];
    for (int shift = 0; shift < 32; shift += 8) atomicAdd(&counts[word >> shift & 255], 1);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) atomicAdd(&totals[bin], counts[bin]);
}

__global__ void clear(unsigned* totals) { totals[threadIdx.x] = 0; }

int main(int argc, char** argv) {
  const int n = bench::size(argc, argv, 1 << 28, 40000);
  bench::Input<unsigned, SkewedBytes> words(n, {});
  bench::Output<unsigned> totals(bins);
  bench::time([&] {
    clear<<<1, bins>>>(totals);
    histogram<<<bench::blocks(n, 256 * 64), 256>>>(words, n, totals);
  });
  unsigned counts[4][bins] = {};
  for (int i = 0; i < n; ++i) {
    const unsigned word = SkewedBytes()(i);
    for (int byte = 0; byte < 4; ++byte) ++counts[byte][word >> 8 * byte & 255];
  }
  auto reference = [&](int i) { return counts[0][i] + counts[1][i] + counts[2][i] + counts[3][i]; };
  bench::verify(totals, reference, 0);
  return bench::report();
}
