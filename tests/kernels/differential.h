// Compares the device with the host's compiler. A body is a class with
//
//   __host__ __device__ static void run(u64 a, u64 b, check::Log& log)
//
// that NOTEs what it computes from a and b, and has no undefined behaviour for any of them.
// check::same_as_host<Body>() runs it on both sides, and the two logs must agree bit for bit.
#pragma once

#include <cstring>

#include "check.h"

#define NOTE(...) log.note((__VA_ARGS__), __LINE__)

using u64 = unsigned long long;

template <class To, class From>
__host__ __device__ To from_bits(From bits) {
  To value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

namespace check {

struct Log {
  static constexpr int capacity = 512;
  u64* values;
  int* lines;  // Kept on the host only.
  int count;

  template <class T>
  __host__ __device__ void note(T value, int line) {
    if constexpr (sizeof(T) == 16) {
      note(u64(value), line);
      note(u64(value >> 64), line);
    } else if constexpr (std::is_same_v<T, float>) {  // The bits of a NaN are unspecified.
      note(value == value ? from_bits<unsigned>(value) : ~0u, line);
    } else if constexpr (std::is_same_v<T, double>) {
      note(value == value ? from_bits<u64>(value) : ~0ull, line);
    } else {
#ifndef __CUDA_ARCH__
      lines[count] = line;
#endif
      values[count++] = u64(value);
    }
  }
};

// The values at which some width overflows or changes sign, and a few ordinary ones.
inline std::vector<u64> integer_edges() {
  return {0,          1,          2,           7,          0x7F,          0x80,
          0xFF,       0x7FFF,     0x8000,      0xFFFFFF,   0x7FFFFFFF,    0x80000000,
          0xFFFFFFFF, 1ull << 32, ~0ull >> 1,  1ull << 63, ~0ull,         ~0ull - 100,
          1000003,    0xDEADBEEF, 0x0123456789ABCDEF,      0x9E3779B97F4A7C15};
}

template <class Body>
__global__ void log_pairs(const u64* inputs, u64* values, int* counts) {
  int pair = blockIdx.x * blockDim.x + threadIdx.x;
  Log log{values + pair * Log::capacity, nullptr, 0};
  Body::run(inputs[blockIdx.x], inputs[threadIdx.x], log);
  counts[pair] = log.count;
}

template <class Body>
void same_as_host(const std::vector<u64>& inputs = integer_edges()) {
  const int n = int(inputs.size());
  DeviceArray<u64> device_inputs(inputs), device_values(n * n * Log::capacity);
  DeviceArray<int> device_counts(n * n);
  log_pairs<Body><<<n, n>>>(device_inputs, device_values, device_counts);
  const std::vector<u64> values = device_values.read();
  const std::vector<int> counts = device_counts.read();

  for (int pair = 0; pair < n * n; ++pair) {
    const u64 a = inputs[pair / n], b = inputs[pair % n];
    u64 expected[Log::capacity];
    int lines[Log::capacity];
    Log log{expected, lines, 0};
    Body::run(a, b, log);
    CHECK_EQ(counts[pair], log.count);
    for (int i = 0; i < log.count; ++i) {
      const u64 actual = values[pair * Log::capacity + i];
      if (actual == expected[i]) continue;
      record(false, __BASE_FILE__, lines[i], "differs from the host",
             ": note " + std::to_string(i) + " for a = " + show(a) + ", b = " + show(b) + ": got " +
                 show(actual) + ", expected " + show(expected[i]));
      break;
    }
  }
}

}  // namespace check
