// IEEE arithmetic: correct rounding, subnormals, signed zeros, NaN comparisons and conversions.
#include "../differential.h"

// No product here feeds a sum, so that contraction to a fused multiply-add cannot matter.
template <class T, class Other>
struct Operations {
  __host__ __device__ static void run(u64 a, u64 b, check::Log& log) {
    const T x = T(from_bits<double>(a)), y = T(from_bits<double>(b));
    NOTE(x + y);
    NOTE(x - y);
    NOTE(x * y);
    NOTE(x / y);
    NOTE(1 / x);
    NOTE(x / 3);
    NOTE(-x);
    NOTE(0 - x);
    NOTE((x + y) - y);
    NOTE(std::sqrt(x));
    NOTE(Other(x));
    NOTE((x < y) | (x <= y) << 1 | (x > y) << 2 | (x >= y) << 3 | (x == y) << 4 | (x != y) << 5);
    NOTE(!(x < y) ? 3 : 4);
    NOTE(!(x >= y) ? 5 : 6);
    NOTE(x < y || x > y);
    NOTE(x != x || y != y);
    NOTE(bool(x));
    if (x > -2e9 && x < 2e9) NOTE(int(x));
    if (x > -1 && x < 1.8e19) NOTE(u64(x));
    if (x > -129 && x < 128) NOTE((signed char)x);
  }
};

struct FromIntegers {
  template <class T>
  __host__ __device__ static void convert(u64 bits, check::Log& log) {
    NOTE(T((signed char)bits));
    NOTE(T((unsigned short)bits));
    NOTE(T(int(bits)));
    NOTE(T(unsigned(bits)));
    NOTE(T((long long)bits));
    NOTE(T(bits));
    NOTE(T(bool(bits & 1)));
  }

  __host__ __device__ static void run(u64 a, u64 b, check::Log& log) {
    convert<float>(a + b, log);
    convert<double>(a + b, log);
    // Just above a tie: rounding twice, by way of double, would give the float below.
    NOTE(float((1ull << 60) + (1ull << 36) + (a & 1)));
    // Constants survive being printed.
    const float floats[] = {0.1f, 16777216.f, 1e-45f, 3.40282347e38f, -0.f, INFINITY, -INFINITY};
    const double doubles[] = {0.1, 1 / 3., 5e-324, 1.7976931348623157e308, -0., 1e22, NAN};
    NOTE(floats[a % 7]);
    NOTE(doubles[b % 7]);
    NOTE(a & 1 ? 1.00000012f : -1e-40f);
    NOTE(b & 1 ? 1.0000000000000002 : -HUGE_VAL);
  }
};

int main() {
  std::vector<u64> reals;
  for (double value : {0., -0., 1., -1., 3., 0.1, -7.75, 127.9, 16777217., 1 / 3., 1e-39, -3e-45,
                       1.5e-38, 3e38, -1e19, 1e19, 1e300, 4e-320, HUGE_VAL, -HUGE_VAL, double(NAN)})
    reals.push_back(from_bits<u64>(value));
  check::same_as_host<Operations<float, double>>(reals);
  check::same_as_host<Operations<double, float>>(reals);
  check::same_as_host<FromIntegers>();
  return check::result();
}
