// All-pairs gravity with rsqrtf, staging float4 bodies in dynamic shared memory.
#include "bench.h"

constexpr int threads = 128;
constexpr float softening = 0.01f;

// A body is its position and its mass. n is a multiple of the block.
__global__ void accelerate(const float4* bodies, float3* accelerations, int n) {
  extern __shared__ float4 staged[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 self = bodies[i];
  float3 sum = {0, 0, 0};
  for (int first = 0; first < n; first += blockDim.x) {
    staged[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (int j = 0; j < blockDim.x; ++j) {
      float4 other = staged[j];
      float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
      float pull = other.w * inverse * inverse * inverse;
      sum.x += dx * pull;
      sum.y += dy * pull;
      sum.z += dz * pull;
    }
    __syncthreads();
  }
  accelerations[i] = sum;
}

int main(int argc, char** argv) {
  const int n = bench::size(argc, argv, 49152, 256);
  bench::Input<> bodies(4 * n, {1, 0, 1});
  bench::Output<> accelerations(3 * n);
  bench::time([&] {
    accelerate<<<n / threads, threads, threads * sizeof(float4)>>>(
        (const float4*)bodies.get(), (float3*)accelerations.get(), n);
  });
  const std::vector<float> host = bodies.read();
  auto reference = [&](int i) {
    const float* self = &host[i / 3 * 4];
    double sum = 0;
    for (const float* other = host.data(); other != host.data() + 4 * n; other += 4) {
      const double d[] = {other[0] - self[0], other[1] - self[1], other[2] - self[2]};
      const double square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening;
      sum += d[i % 3] * other[3] / (square * std::sqrt(square));
    }
    return sum;
  };
  bench::verify(accelerations, reference, 2e-4);
  return bench::report();
}
