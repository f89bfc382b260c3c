// Checks the integer intrinsics, min, max and abs against bit-by-bit and 128-bit arithmetic.
#include "samples.h"

using u32 = unsigned;
using s64 = long long;
using u64 = unsigned long long;

int bit(u64 x, int position) { return x >> position & 1; }

int count_ones(u64 x) { return x ? bit(x, 0) + count_ones(x >> 1) : 0; }
int bit_length(u64 x) { return x ? 1 + bit_length(x >> 1) : 0; }
s64 low24(u32 x) { return (x & 0x7fffff) - s64(x & 0x800000); }
u64 joined(u32 low, u32 high) { return u64(high) << 32 | low; }

u64 reversed(u64 x, int width) {
  return width ? (x & 1) << (width - 1) | reversed(x >> 1, width - 1) : 0;
}

u32 permuted(u64 bytes, u32 selectors) {
  u32 result = 0;
  for (int i = 0; i < 32; ++i)
    result |= u32(bit(bytes, (selectors >> i / 8 * 4) % 8 * 8 + i % 8)) << i;
  return result;
}

u32 nth_set(u32 mask, int base, int offset) {
  if (offset == 0) return bit(mask, base) ? base : ~0u;
  std::vector<int> found;
  for (int i = base; i >= 0 && i < 32; i += offset > 0 ? 1 : -1)
    if (bit(mask, i)) found.push_back(i);
  return size_t(std::abs(offset)) <= found.size() ? found[std::abs(offset) - 1] : ~0u;
}

// The dot product of the Left elements of x with as many of the Right elements of y.
template <class Left, class Right>
u32 dot(u32 x, u32 y, u32 sum) {
  for (size_t i = 0; i < 4 / sizeof(Left); ++i)
    sum += Left(x >> 8 * sizeof(Left) * i) * Right(y >> 8 * i);
  return sum;
}

// Each row has the result type, the device's expression and the host's. The operands p and q have
// 64 bits; x, y and z are unsigned words, and i and j are x and y as signed.
#define INTRINSICS(ROW)                                                                    \
  ROW(int, __popc(x), count_ones(x))                                                       \
  ROW(int, __popcll(p), count_ones(p))                                                     \
  ROW(int, __clz(i), 32 - bit_length(x))                                                   \
  ROW(int, __clzll(p), 64 - bit_length(p))                                                 \
  ROW(int, __ffs(i), bit_length(x & -x))                                                   \
  ROW(int, __ffsll(p), bit_length(p & -p))                                                 \
  ROW(u32, __brev(x), reversed(x, 32))                                                     \
  ROW(u64, __brevll(p), reversed(p, 64))                                                   \
  ROW(u32, __fns(x, y % 32, int(z % 41) - 20), nth_set(x, y % 32, int(z % 41) - 20))       \
  ROW(u32, __byte_perm(x, y, z), permuted(joined(x, y), z))                                \
  ROW(u32, __funnelshift_l(x, y, z), joined(x, y) << z % 32 >> 32)                         \
  ROW(u32, __funnelshift_r(x, y, z), joined(x, y) >> z % 32)                               \
  ROW(u32, __funnelshift_lc(x, y, z % 70), z % 70 > 32 ? x : joined(x, y) << z % 70 >> 32) \
  ROW(u32, __funnelshift_rc(x, y, z % 70), z % 70 > 32 ? y : joined(x, y) >> z % 70)       \
  ROW(int, __mul24(i, j), low24(x) * low24(y))                                             \
  ROW(u32, __umul24(x, y), x % 0x1000000 * (y % 0x1000000))                                \
  ROW(int, __mulhi(i, j), s64(i) * j >> 32)                                                \
  ROW(u32, __umulhi(x, y), u64(x) * y >> 32)                                               \
  ROW(s64, __mul64hi(p, q), __int128(s64(p)) * s64(q) >> 64)                               \
  ROW(u64, __umul64hi(p, q), (unsigned __int128)p * q >> 64)                               \
  ROW(u32, __sad(i, j, z), std::llabs(s64(i) - j) + z)                                     \
  ROW(u32, __usad(x, y, z), std::llabs(s64(x) - y) + z)                                    \
  ROW(int, __hadd(i, j), (s64(i) + j) >> 1)                                                \
  ROW(int, __rhadd(i, j), (s64(i) + j + 1) >> 1)                                           \
  ROW(u32, __uhadd(x, y), (s64(x) + y) >> 1)                                               \
  ROW(u32, __urhadd(x, y), (s64(x) + y + 1) >> 1)                                          \
  ROW(int, __dp4a(i, j, int(z)), (dot<int8_t, int8_t>(x, y, z)))                           \
  ROW(u32, __dp4a(x, y, z), (dot<uint8_t, uint8_t>(x, y, z)))                              \
  ROW(int, __dp2a_lo(i, j, int(z)), (dot<int16_t, int8_t>(x, y, z)))                       \
  ROW(u32, __dp2a_lo(x, y, z), (dot<uint16_t, uint8_t>(x, y, z)))                          \
  ROW(int, __dp2a_hi(i, j, int(z)), (dot<int16_t, int8_t>(x, y >> 16, z)))                 \
  ROW(u32, __dp2a_hi(x, y, z), (dot<uint16_t, uint8_t>(x, y >> 16, z)))                    \
  ROW(int, __dp4a(make_char4(1, -2, 3, i), make_char4(j, 5, 6, -7), 9),                    \
      int8_t(j) - 7 * int8_t(i) + 17)                                                      \
  ROW(int, abs(i | 1), std::llabs(i | 1))                                                  \
  ROW(s64, llabs(s64(p | 1)), s64(p) < 0 ? -(p | 1) : p | 1)                               \
  ROW(long, abs(long(p | 1)), s64(p) < 0 ? -(p | 1) : p | 1)                               \
  ROW(int, min(i, j), i < j ? i : j)                                                       \
  ROW(int, max(short(i), short(j)), short(i) > short(j) ? short(i) : short(j))             \
  ROW(u32, min(i, y), x < y ? x : y)                                                       \
  ROW(u32, max(x, j), x > y ? x : y)                                                       \
  ROW(u32, umin(i, j), x < y ? x : y)                                                      \
  ROW(long, max(long(p), long(q)), s64(p) > s64(q) ? p : q)                                \
  ROW(size_t, min(size_t(p), long(q)), p < q ? p : q)                                      \
  ROW(u64, max(s64(p), q), p > q ? p : q)                                                  \
  ROW(s64, llmin(p, q), s64(p) < s64(q) ? p : q)                                           \
  ROW(u64, ullmax(p, q), p > q ? p : q)

#define COUNT(...) +1
constexpr int ROWS = 0 INTRINSICS(COUNT);

struct Case {
  u64 p, q;
  u32 z;
  u64 results[ROWS];
};

#define OPERANDS(c)          \
  u64 p = c.p, q = c.q;      \
  u32 x = p, y = q, z = c.z; \
  int i = x, j = y, row = 0

__global__ void compute(Case* cases) {
  Case& c = cases[blockIdx.x * blockDim.x + threadIdx.x];
  OPERANDS(c);
#define STORE(T, device, host)                                 \
  static_assert(std::is_same_v<decltype(device), T>, #device); \
  c.results[row++] = device;
  INTRINSICS(STORE)
}

bool check_case(const Case& c) {
  OPERANDS(c);
  bool right = true;
#define COMPARE(T, device, host)                                                           \
  right &= check_result(T(c.results[row]) == T(host), #device, T(c.results[row]), T(host), \
                        {(long double)p, (long double)q, (long double)z});                 \
  ++row;
  INTRINSICS(COMPARE)
  return right;
}

int main() {
  const u64 edges[] = {0, 1, 32, 1u << 23, ~0u >> 1, 1u << 31, ~0u, ~0ull >> 1, 1ull << 63, ~0ull};
  std::vector<Case> cases;
  for (u64 p : edges)
    for (u64 q : edges)
      for (u64 z : edges) cases.push_back({p, q, u32(z)});
  while (cases.size() < 4096)
    cases.push_back({random_bits() >> cases.size() % 64, random_bits(), u32(random_bits())});

  check::DeviceArray<Case> array(cases);
  compute<<<cases.size() / 64, 64>>>(array);
  for (const Case& c : array.read())
    if (!check_case(c)) break;
  return check::result();
}
