// __int128: arithmetic, division, shifts, comparisons, conversions, arguments and memory.
#include "../differential.h"

using i128 = __int128;
using u128 = unsigned __int128;

struct Arithmetic {
  __host__ __device__ static void run(u64 a, u64 b, check::Log& log) {
    const u128 x = u128(a) << 64 | b, y = u128(b >> 20) << 64 | (a * 31);
    const int amount = (a + b) % 128;
    NOTE(x + y);
    NOTE(x - y);
    NOTE(x * y);
    NOTE(-x ^ (~y & x));
    NOTE(u128(a) * b);
    NOTE(i128((long long)a) * (long long)b);
    NOTE(x << amount);
    NOTE(x >> amount);
    NOTE(i128(x) >> amount);
    NOTE((x < y) | (i128(x) < i128(y)) << 1 | (x == y) << 2 | (i128(x) >= 0) << 3);
    NOTE(i128(x) > i128(y) ? x : y);
    NOTE(i128((short)a));
  }
};

struct DivisionAndFloats {
  __host__ __device__ static void run(u64 a, u64 b, check::Log& log) {
    const u128 x = u128(a) << 64 | (b ^ 5), y = u128(i128((long long)b) * (a % 1000 + 1));
    if (y != 0) {
      NOTE(x / y);
      NOTE(i128(x) / i128(y));
      NOTE(i128(x) % i128(y));
      NOTE(u64(u128(a) * a % b));
    }
    // These have few enough bits to convert exactly.
    const i128 exact = i128(int(a) >> 8) * (i128(1) << b % 100);
    NOTE(double(exact));
    NOTE(float(exact));
    NOTE(i128(double(int(a)) * 0x1p70));
  }
};

__global__ void accumulate(char step, i128 factor, i128* values) {
  values[threadIdx.x] = values[threadIdx.x] * factor + step;
}

int main() {
  check::same_as_host<Arithmetic>();
  check::same_as_host<DivisionAndFloats>();

  const i128 factor = (i128(3) << 64) + 1;
  check::DeviceArray<i128> values(std::vector<i128>{0, -1, 1ll << 40});
  accumulate<<<1, 3>>>(9, factor, values);
  CHECK_EQ(values.read(), std::vector<i128>{9, 9 - factor, (factor << 40) + 9});
  return check::result();
}
