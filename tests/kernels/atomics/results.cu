// What each atomic returns and leaves, for each type and scope, in global and shared memory.
#include "../probe.h"

using u64 = unsigned long long;

// Sets *cell to `before`. The call must return that, and leave `after`.
#define EXPECT_ATOMIC(before, call, after) \
  (*cell = (before), EXPECT(call, T(before)), EXPECT(*cell, T(after)))

template <class T>
__device__ void ordered(check::Probe probe, T* cell) {
  const T top = T(T(1) << (8 * sizeof(T) - 2)), minus = T(-5);
  EXPECT_ATOMIC(top, atomicMin(cell, minus), std::is_signed_v<T> ? minus : top);
  EXPECT_ATOMIC(top, atomicMax(cell, minus), std::is_signed_v<T> ? top : minus);
}

template <class T>
__device__ void integer(check::Probe probe, T* cell) {
  const T top = T(T(1) << (8 * sizeof(T) - 2));
  ordered(probe, cell);
  EXPECT_ATOMIC(top - 1, atomicAdd(cell, T(3)), top + 2);
  EXPECT_ATOMIC(3, atomicExch(cell, top), top);
  EXPECT_ATOMIC(top | 12, atomicAnd(cell, T(top | 10)), top | 8);
  EXPECT_ATOMIC(12, atomicOr(cell, T(top | 10)), top | 14);
  EXPECT_ATOMIC(top | 12, atomicXor(cell, T(top | 10)), 6);
  EXPECT_ATOMIC(top, atomicCAS(cell, top, T(7)), 7);
  EXPECT_ATOMIC(top, atomicCAS(cell, T(0), T(7)), top);
}

template <class T>
__device__ void counting(check::Probe probe, T* cell) {
  EXPECT_ATOMIC(2, atomicSub(cell, 5u), -3);
  EXPECT_ATOMIC(8, atomicInc(cell, 9u), 9);
  EXPECT_ATOMIC(9, atomicInc(cell, 9u), 0);
  EXPECT_ATOMIC(~0u, atomicInc(cell, 9u), 0);
  EXPECT_ATOMIC(9, atomicDec(cell, 9u), 8);
  EXPECT_ATOMIC(0, atomicDec(cell, 9u), 9);
  EXPECT_ATOMIC(~0u, atomicDec(cell, 9u), 9);
}

template <class T>
__device__ void real(check::Probe probe, T* cell) {
  EXPECT_ATOMIC(1.5, atomicAdd(cell, T(-4)), -2.5);
  if constexpr (sizeof(T) == 4) EXPECT_ATOMIC(1.5, atomicExch(cell, 0.1f), 0.1f);
  // A NaN equals nothing, which must not keep a compare-and-swap loop going.
  *cell = NAN;
  atomicAdd(cell, T(1));
  EXPECT(*cell != *cell, true);
}

template <class T>
__device__ void half_word(check::Probe probe, T* pair) {
  T* cell = pair + threadIdx.x % 2;
  pair[0] = pair[1] = 0xABCD;
  EXPECT_ATOMIC(0x8001, atomicCAS(cell, T(0x8001), T(0xFFFE)), 0xFFFE);
  EXPECT_ATOMIC(0x8001, atomicCAS(cell, T(1), T(2)), 0x8001);
  EXPECT(pair[1 - threadIdx.x % 2], 0xABCD);
}

struct Cells {
  int i;
  unsigned u;
  long long l;
  u64 ul;
  float f;
  double d;
  unsigned short pair[2];
};

template <bool in_shared>
__global__ void each_type(check::Probe probe, Cells* global) {
  __shared__ Cells shared[2];
  Cells& cells = (in_shared ? shared : global)[threadIdx.x];
  integer(probe, &cells.i);
  integer(probe, &cells.u);
  integer(probe, &cells.ul);
  ordered(probe, &cells.l);
  counting(probe, &cells.u);
  real(probe, &cells.f);
  real(probe, &cells.d);
  half_word(probe, cells.pair);
}

#define EXPECT_SCOPE(scope)                              \
  EXPECT_ATOMIC(6, atomicAdd_##scope(cell, 3u), 9);      \
  EXPECT_ATOMIC(6, atomicSub_##scope(cell, 2u), 4);      \
  EXPECT_ATOMIC(6, atomicExch_##scope(cell, 3u), 3);     \
  EXPECT_ATOMIC(6, atomicMin_##scope(cell, 3u), 3);      \
  EXPECT_ATOMIC(6, atomicMax_##scope(cell, 8u), 8);      \
  EXPECT_ATOMIC(6, atomicInc_##scope(cell, 6u), 0);      \
  EXPECT_ATOMIC(6, atomicDec_##scope(cell, 6u), 5);      \
  EXPECT_ATOMIC(6, atomicAnd_##scope(cell, 3u), 2);      \
  EXPECT_ATOMIC(6, atomicOr_##scope(cell, 3u), 7);       \
  EXPECT_ATOMIC(6, atomicXor_##scope(cell, 3u), 5);      \
  EXPECT_ATOMIC(6, atomicCAS_##scope(cell, 6u, 1u), 1);  \
  cells.f = 1, cells.d = 2, cells.ul = 3;                \
  atomicAdd_##scope(&cells.f, 0.5f);                     \
  atomicAdd_##scope(&cells.d, 0.25);                     \
  atomicAdd_##scope(&cells.ul, 1ull << 40);              \
  EXPECT(cells.f + cells.d + cells.ul, 0x1p40 + 6.75)

__global__ void each_scope(check::Probe probe, Cells* global) {
  using T = unsigned;
  Cells& cells = global[threadIdx.x];
  T* cell = &cells.u;
  EXPECT_SCOPE(block);
  EXPECT_SCOPE(system);
}

int main() {
  check::DeviceArray<Cells> cells(2);
  check::all_threads(each_type<false>, {1, 2}, cells);
  check::all_threads(each_type<true>, {1, 2}, cells);
  check::all_threads(each_scope, {1, 2}, cells);
  return check::result();
}
