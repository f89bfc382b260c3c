// Checks the size, alignment and constructor of each vector type, on the host and on the device.
#include <cstddef>

#include "../check.h"

// Each row has a family, its element type, and the alignments of its vectors of 2 and 4.
#define FAMILIES(ROW)                                                                   \
  ROW(char, signed char, 2, 4) ROW(uchar, unsigned char, 2, 4)                          \
  ROW(short, short, 4, 8) ROW(ushort, unsigned short, 4, 8)                             \
  ROW(int, int, 8, 16) ROW(uint, unsigned, 8, 16) ROW(float, float, 8, 16)              \
  ROW(long, long, 16, 16) ROW(ulong, unsigned long, 16, 16) ROW(double, double, 16, 16) \
  ROW(longlong, long long, 16, 16) ROW(ulonglong, unsigned long long, 16, 16)

template <class Vector, class T>
constexpr bool has_layout(size_t count, size_t alignment) {
  return std::is_same_v<decltype(Vector::x), T> && std::is_trivial_v<Vector> &&
         sizeof(Vector) == count * sizeof(T) && alignof(Vector) == alignment;
}

#define ASSERT_LAYOUT(name, T, pair_alignment, quad_alignment) \
  static_assert(has_layout<name##1, T>(1, sizeof(T)));         \
  static_assert(has_layout<name##2, T>(2, pair_alignment));    \
  static_assert(has_layout<name##3, T>(3, sizeof(T)));         \
  static_assert(has_layout<name##4, T>(4, quad_alignment));
FAMILIES(ASSERT_LAYOUT)

// One vector of every type, after a byte that misaligns what follows.
struct Everything {
#define MEMBERS(name, ...) \
  char name##_gap;         \
  name##1 name##_1;        \
  name##2 name##_2;        \
  name##3 name##_3;        \
  name##4 name##_4;
  FAMILIES(MEMBERS)
  dim3 extent;
};

__global__ void fill(Everything* out, int n) {
#define MAKE(name, ...)                                \
  out->name##_1 = make_##name##1(n);                   \
  out->name##_2 = make_##name##2(n + 1, n + 2);        \
  out->name##_3 = make_##name##3(n + 3, n + 4, n + 5); \
  out->name##_4 = make_##name##4(n + 6, n + 7, n + 8, n + 9);
  FAMILIES(MAKE)
  uint3 extent = dim3(n, 2);
  out->extent = extent;
}

int main() {
  check::DeviceArray<Everything> out(1);
  fill<<<1, 1>>>(out, 20);
  Everything all = out.read()[0];
#define COMPARE(name, T, ...)                                                             \
  CHECK_EQ(std::vector<T>{all.name##_1.x, all.name##_2.x, all.name##_2.y, all.name##_3.x, \
                          all.name##_3.y, all.name##_3.z, all.name##_4.x, all.name##_4.y, \
                          all.name##_4.z, all.name##_4.w},                                \
           check::tabulate(10, [](int i) -> T { return 20 + i; }));
  FAMILIES(COMPARE)
  CHECK(all.extent.x == 20 && all.extent.y == 2 && all.extent.z == 1);
  return check::result();
}
