// Casts to 32-bit and 64-bit integers truncate and saturate; a float NaN gives a 32-bit 0.
#include <climits>

#include "../probe.h"

struct Row {
  double value;  // Exact as a float too.
  int as_int;
  unsigned as_unsigned;
  long long as_long;
  unsigned long long as_unsigned_long;
};

template <class T>
__device__ void cast(check::Probe probe, T value, const Row& row) {
  EXPECT(int(value), row.as_int);
  EXPECT(unsigned(value), row.as_unsigned);
  EXPECT((long long)value, row.as_long);
  EXPECT((unsigned long long)value, row.as_unsigned_long);
}

__global__ void casts(check::Probe probe, const Row* rows, float not_a_number) {
  const Row row = rows[threadIdx.x];
  cast(probe, row.value, row);
  cast(probe, float(row.value), row);
  EXPECT(int(not_a_number), 0);
  EXPECT(unsigned(not_a_number), 0u);
}

int main() {
  check::DeviceArray<Row> rows({
      {2.75, 2, 2, 2, 2},
      {-0.75, 0, 0, 0, 0},
      {-2.75, -2, 0, -2, 0},
      {0x1p31 - 128, INT_MAX - 127, INT_MAX - 127, INT_MAX - 127, INT_MAX - 127},
      {0x1p31, INT_MAX, 1u << 31, 1ll << 31, 1ull << 31},
      {-0x1p31, INT_MIN, 0, INT_MIN, 0},
      {0x1p32, INT_MAX, UINT_MAX, 1ll << 32, 1ull << 32},
      {-0x1p40, INT_MIN, 0, -(1ll << 40), 0},
      {0x1p63, INT_MAX, UINT_MAX, LLONG_MAX, 1ull << 63},
      {0x1p64, INT_MAX, UINT_MAX, LLONG_MAX, ULLONG_MAX},
      {-0x1p100, INT_MIN, 0, LLONG_MIN, 0},
      {HUGE_VAL, INT_MAX, UINT_MAX, LLONG_MAX, ULLONG_MAX},
      {-HUGE_VAL, INT_MIN, 0, LLONG_MIN, 0},
  });
  check::all_threads(casts, {1, unsigned(rows.size())}, rows, NAN);
  return check::result();
}
