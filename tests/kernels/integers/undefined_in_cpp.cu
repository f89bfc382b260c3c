// What C++ leaves undefined and GPUs define: long shifts clamp, and division never traps.
#include "../probe.h"

template <class Signed, class Unsigned>
__device__ void shift(check::Probe probe, Signed negative, unsigned amount) {
  constexpr unsigned width = 8 * sizeof(Signed);
  // The expected values take one step at a time, which is defined.
  Unsigned left = negative, right = negative;
  Signed arithmetic = negative;
  for (unsigned i = 0; i < min(amount, width); ++i) left <<= 1, right >>= 1, arithmetic >>= 1;
  EXPECT(Unsigned(negative) << amount, left);
  EXPECT(Unsigned(negative) >> amount, right);
  EXPECT(negative >> amount, arithmetic);
}

__global__ void shifts(check::Probe probe, unsigned* amounts, long long negative) {
  const unsigned amount = amounts[threadIdx.x];
  shift<int, unsigned>(probe, int(negative), amount);
  shift<long long, unsigned long long>(probe, negative, amount);
  amounts[threadIdx.x] = (1u << amount) - 1;
}

template <class T>
__global__ void divide(const T* dividends, const T* divisors, T* quotients, T* remainders) {
  quotients[threadIdx.x] = dividends[threadIdx.x] / divisors[threadIdx.x];
  remainders[threadIdx.x] = dividends[threadIdx.x] % divisors[threadIdx.x];
}

// The first two results are unspecified. The kernel must survive them, and get the third right.
template <class T>
void check_division() {
  const T lowest = T(1ull << (8 * sizeof(T) - 1));
  check::DeviceArray<T> dividends({7, lowest, 47}), divisors({0, T(-1), 5});
  check::DeviceArray<T> quotients(3), remainders(3);
  divide<T><<<1, 3>>>(dividends, divisors, quotients, remainders);
  CHECK_EQ(quotients.read()[2], T(9));
  CHECK_EQ(remainders.read()[2], T(2));
}

int main() {
  check::DeviceArray<unsigned> amounts({0, 1, 31, 32, 33, 63, 64, 65, 127, 256, 1000, 0x80000001});
  check::all_threads(shifts, {1, 12}, amounts, -0x123456789All);
  CHECK_EQ(amounts.read()[3], all_lanes);  // The usual way to a mask of 32 lanes.
  check_division<int>();
  check_division<long long>();
  check_division<unsigned>();
  return check::result();
}
