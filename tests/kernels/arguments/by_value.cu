// Arguments: scalars of each size, and empty, packed, over-aligned, nested and large structs.
#include "../probe.h"

enum class Colour : short { red = -2, green = 300 };

__global__ void scalars(check::Probe probe, bool yes, signed char c, double d, unsigned char u,
                        short s, long long l, unsigned short w, float f, Colour colour, bool no,
                        const int* null, char3 bytes, float4 vector) {
  EXPECT(yes + 2 * no, 1);
  EXPECT(c + u, -100 + 200);
  EXPECT(s + w, -30000 + 60000);
  EXPECT(l, -(1ll << 40));
  EXPECT(d, 0.1);
  EXPECT(f, 0.1f);
  EXPECT(colour, Colour::red);
  EXPECT(null == nullptr, true);
  EXPECT(bytes.x * 100 + bytes.y * 10 + bytes.z, 123);
  EXPECT(vector.x + vector.w, 4.5f);
}

struct Empty {};

struct __attribute__((packed)) Packed {
  char tag;
  long long wide;
  short narrow;
  int* pointer;
};

struct alignas(64) Aligned {
  int values[3];
};

union Either {
  float real;
  unsigned bits;
};

struct Padded : Empty {
  char first;
  double second;
  struct {
    short numbers[3];
    bool flag;
  } inner[2];
  int field : 5;
  Either either;
};

__global__ void layouts(check::Probe probe, Empty, char before, Packed packed, Aligned aligned,
                        Empty, Padded padded, char after) {
  const int t = threadIdx.x;
  EXPECT(before * 10 + after, 12);
  EXPECT(packed.tag + packed.wide + packed.narrow, 'p' + (1ll << 50) - 7);
  EXPECT(packed.pointer[t], 40 + t);
  EXPECT(aligned.values[t], 7 + t);
  EXPECT(padded.first + padded.second, 3.5);
  EXPECT(padded.inner[t & 1].numbers[t], t & 1 ? 4 + t : 1 + t);
  EXPECT(padded.inner[t & 1].flag, t == 1);
  EXPECT(padded.field, -9);
  EXPECT(padded.either.bits, 0x3F800000u);
}

struct Large {
  int values[900];
  int* targets[3];
};

__device__ __noinline__ void add_to(int* value, int amount) { *value += amount; }

// Each thread has a copy of its own to change.
__global__ void large(check::Probe probe, Large large, int index) {
  const int t = threadIdx.x;
  EXPECT(large.values[899 - t], 3 * (899 - t));
  add_to(&large.values[index], t);
  add_to(&large.values[index + 1 + t], 1);
  EXPECT(large.values[index] + large.values[index + 1], 6 * index + 3 + t + (t == 0));
  *large.targets[t] += 100 * (t + 1);
}

// Late in the list, where a CPU passes arguments on the stack, at an odd multiple of 8 bytes.
__global__ void aligned_last(check::Probe probe, int* first, float3 a, char4 b, longlong2 wide) {
  EXPECT(*first + int(a.z) + b.w, 47);
  EXPECT(wide.x, 5ll << 32);
  EXPECT(wide.y, -10);
}

int main() {
  check::all_threads(scalars, {1, 2}, true, -100, 0.1, 200, -30000, -(1ll << 40), 60000, 0.1f,
                     Colour::red, false, nullptr, make_char3(1, 2, 3), make_float4(0.5f, 2, 3, 4));

  check::DeviceArray<int> numbers({40, 41, 42}), other(1, 0);
  Padded padded{{}, 1, 2.5, {{{1, 2, 3}, false}, {{4, 5, 6}, true}}, -9, {1.f}};
  check::all_threads(layouts, {1, 3}, Empty{}, 1, Packed{'p', 1ll << 50, -7, numbers},
                     Aligned{{7, 8, 9}}, Empty{}, padded, 2);

  check::all_threads(aligned_last, {1, 2}, numbers, make_float3(1, 2, 3), make_char4(1, 2, 3, 4),
                     make_longlong2(5ll << 32, -10));

  Large big = {{}, {numbers + 2, other, numbers}};
  for (int i = 0; i < 900; ++i) big.values[i] = 3 * i;
  check::all_threads(large, {1, 3}, big, 500);
  CHECK_EQ(numbers.read(), std::vector<int>{340, 41, 142});
  CHECK_EQ(other.read()[0], 200);
  return check::result();
}
