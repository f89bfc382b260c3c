// Checks arithmetic and conversions in all four rounding modes, bit for bit, against the host's.
// flags: -O1
#include <cfenv>

#include "samples.h"

const int HOST_MODES[4] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
const char* const MODE_NAMES[4] = {"_rn", "_rz", "_ru", "_rd"};

#define STORE_MODES(out, name, ...)                                     \
  (out)[0] = name##_rn(__VA_ARGS__), (out)[1] = name##_rz(__VA_ARGS__), \
  (out)[2] = name##_ru(__VA_ARGS__), (out)[3] = name##_rd(__VA_ARGS__)

// `compute` must read volatile operands, so that the compiler keeps it between the two calls.
template <class T, class Compute>
T in_mode(int mode, Compute compute) {
  std::fesetround(HOST_MODES[mode]);
  volatile T result = compute();
  std::fesetround(FE_TONEAREST);
  return result;
}

// Checks four results. After a failure, the same operation is not reported again.
template <class T, class Compute>
void check_modes(const char* name, const T* actual, std::initializer_list<long double> operands,
                 Compute compute) {
  static bool failed = false;
  for (int mode = 0; mode < 4 && !failed; ++mode) {
    T expected = in_mode<T>(mode, compute);
    bool right = identical(actual[mode], expected);
    failed = !check_result(right, name, actual[mode], expected, operands);
    if (failed) std::fprintf(stderr, "in mode %s\n", MODE_NAMES[mode]);
  }
}

template <class Case>
__global__ void compute_all(Case* cases, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) compute(cases[i]);
}

template <class Case>
std::vector<Case> on_device(const std::vector<Case>& cases) {
  check::DeviceArray<Case> array(cases);
  compute_all<Case><<<cases.size() / 64 + 1, 64>>>(array, cases.size());
  return array.read();
}

template <class T>
struct Arithmetic {
  T x, y, z;
  T add[4], sub[4], mul[4], div[4], rcp[4], sqrt[4], fma[4];
  T product_then_sum, rounded_product_plus, plus_plain_product;
};

#define DEFINE_COMPUTE(T, prefix, fused)                          \
  __device__ void compute(Arithmetic<T>& c) {                     \
    T x = c.x, y = c.y, z = c.z;                                  \
    STORE_MODES(c.add, prefix##add, x, y);                        \
    STORE_MODES(c.sub, prefix##sub, x, y);                        \
    STORE_MODES(c.mul, prefix##mul, x, y);                        \
    STORE_MODES(c.div, prefix##div, x, y);                        \
    STORE_MODES(c.rcp, prefix##rcp, x);                           \
    STORE_MODES(c.sqrt, prefix##sqrt, x);                         \
    STORE_MODES(c.fma, fused, x, y, z);                           \
    c.product_then_sum = prefix##add_rn(prefix##mul_rn(x, y), z); \
    c.rounded_product_plus = prefix##mul_rn(x, y) + z;            \
    c.plus_plain_product = prefix##add_rn(x * y, z);              \
  }
DEFINE_COMPUTE(float, __f, __fmaf)
DEFINE_COMPUTE(double, __d, __fma)

template <class T>
std::vector<Arithmetic<T>> arithmetic_cases() {
  std::vector<Arithmetic<T>> cases;
  std::vector<T> special = special_values<T>();
  for (T x : special)
    for (T y : special)
      for (T z : special) cases.push_back({x, y, z});
  for (int i = 0; i < 4000; ++i) {
    T x = any_finite<T>(), y = any_finite<T>(), near = x * T(uniform(-2, 2));
    T small = T(uniform(-4, 4)) * std::sqrt(std::numeric_limits<T>::min());
    cases.push_back({x, y, any_finite<T>()});
    cases.push_back({x, near, -x * near});  // cancels
    cases.push_back({x, y, x * y * T(std::exp2(uniform(-120, 120)))});
    cases.push_back({small, small * T(std::exp2(uniform(-60, 0))), -small * small});  // underflows
  }
  return cases;
}

template <class T>
void check_arithmetic() {
  for (const Arithmetic<T>& c : on_device(arithmetic_cases<T>())) {
    volatile T x = c.x, y = c.y, z = c.z, product = x * y;
    check_modes("add", c.add, {x, y}, [&] { return x + y; });
    check_modes("sub", c.sub, {x, y}, [&] { return x - y; });
    check_modes("mul", c.mul, {x, y}, [&] { return x * y; });
    check_modes("div", c.div, {x, y}, [&] { return x / y; });
    check_modes("rcp", c.rcp, {x}, [&] { return 1 / x; });
    check_modes("sqrt", c.sqrt, {x}, [&] { return std::sqrt(T(x)); });
    check_modes("fma", c.fma, {x, y, z}, [&] { return std::fma(T(x), T(y), T(z)); });
    T unfused = product + z;
    CHECK(identical(c.product_then_sum, unfused));
    CHECK(identical(c.rounded_product_plus, unfused));
    CHECK(identical(c.plus_plain_product, unfused));
  }
}

template <class T>
struct ToIntegers {
  T x;
  int s32[4];
  unsigned u32[4];
  long long s64[4];
  unsigned long long u64[4];
  float narrowed[4];
};

#define STORE_INTEGERS(c, prefix)                                                \
  STORE_MODES(c.s32, prefix##2int, c.x), STORE_MODES(c.u32, prefix##2uint, c.x), \
  STORE_MODES(c.s64, prefix##2ll, c.x), STORE_MODES(c.u64, prefix##2ull, c.x)

__device__ void compute(ToIntegers<float>& c) { STORE_INTEGERS(c, __float); }
__device__ void compute(ToIntegers<double>& c) {
  STORE_INTEGERS(c, __double);
  STORE_MODES(c.narrowed, __double2float, c.x);
}

template <class Integer, class T>
void check_saturating(const char* name, const Integer* actual, T value) {
  using limits = std::numeric_limits<Integer>;
  const Integer highest_bit = Integer(1ull << (8 * sizeof(Integer) - 1));
  volatile T x = value;
  check_modes(name, actual, {x}, [&]() -> Integer {
    if (x != x) return sizeof(T) + sizeof(Integer) == 8 ? 0 : highest_bit;
    long double whole = nearbyintl(x), least = limits::min(), most = (long double)limits::max();
    return Integer(fminl(fmaxl(whole, least), most));
  });
}

template <class T>
void check_conversions_from() {
  std::vector<ToIntegers<T>> cases;
  for (T x : special_values<T>()) cases.push_back({x});
  for (int power : {31, 32, 63, 64, 127})
    for (T edge : {std::ldexp(T(1), power), std::ldexp(T(-1), power)})
      for (T x : {edge, std::nextafter(edge, T(0)), edge - T(0.5), edge * 2}) cases.push_back({x});
  for (int i = 0; i < 4000; ++i)
    for (double exponent : {uniform(-2, 66), uniform(-155, 130)})
      cases.push_back({T(uniform(-1, 1) * std::exp2(exponent))});

  for (const ToIntegers<T>& c : on_device(cases)) {
    check_saturating("to int", c.s32, c.x);
    check_saturating("to unsigned", c.u32, c.x);
    check_saturating("to long long", c.s64, c.x);
    check_saturating("to unsigned long long", c.u64, c.x);
    volatile T x = c.x;
    if (sizeof(T) == 8) check_modes("double2float", c.narrowed, {x}, [&] { return float(x); });
  }
}

struct FromInteger {
  unsigned long long bits;
  float from_s32[4], from_u32[4], from_s64[4], from_u64[4], root;
  double wide_from_s64[4], wide_from_u64[4], wide_from_s32, wide_from_u32, rebuilt;
};

__device__ void compute(FromInteger& c) {
  STORE_MODES(c.from_s32, __int2float, int(c.bits));
  STORE_MODES(c.from_u32, __uint2float, unsigned(c.bits));
  STORE_MODES(c.from_s64, __ll2float, c.bits);
  STORE_MODES(c.from_u64, __ull2float, c.bits);
  STORE_MODES(c.wide_from_s64, __ll2double, c.bits);
  STORE_MODES(c.wide_from_u64, __ull2double, c.bits);
  c.wide_from_s32 = __int2double_rn(int(c.bits));
  c.wide_from_u32 = __uint2double_rn(unsigned(c.bits));
  c.root = __frsqrt_rn(__uint_as_float(unsigned(c.bits)));
  double same = __longlong_as_double(c.bits);
  c.rebuilt = __hiloint2double(__double2loint(same), __double2hiint(same));
}

void check_conversions_from_integers() {
  std::vector<FromInteger> cases;
  for (int power = 0; power < 64; ++power)
    for (unsigned long long x : {1ull << power, (1ull << power) + 1, 0x1000001ull << power})
      cases.insert(cases.end(), {{x}, {x - 1}, {0 - x}});
  for (int i = 0; i < 20000; ++i) cases.push_back({random_bits() >> i % 2 * (i % 61)});

  for (const FromInteger& c : on_device(cases)) {
    volatile long double s32 = int(c.bits), u32 = unsigned(c.bits);
    volatile long double s64 = (long long)c.bits, u64 = c.bits;
    check_modes("int2float", c.from_s32, {s32}, [&] { return float(s32); });
    check_modes("uint2float", c.from_u32, {u32}, [&] { return float(u32); });
    check_modes("ll2float", c.from_s64, {s64}, [&] { return float(s64); });
    check_modes("ull2float", c.from_u64, {u64}, [&] { return float(u64); });
    check_modes("ll2double", c.wide_from_s64, {s64}, [&] { return double(s64); });
    check_modes("ull2double", c.wide_from_u64, {u64}, [&] { return double(u64); });
    CHECK(c.wide_from_s32 == s32 && c.wide_from_u32 == u32);

    float x;
    std::memcpy(&x, &c.bits, sizeof x);
    CHECK(identical(c.root, float(1 / sqrtl(x))));
    unsigned long long swapped = c.bits << 32 | c.bits >> 32;
    CHECK(std::memcmp(&c.rebuilt, &swapped, sizeof swapped) == 0);
  }
}

int main() {
  check_arithmetic<float>();
  check_arithmetic<double>();
  check_conversions_from<float>();
  check_conversions_from<double>();
  check_conversions_from_integers();
  return check::result();
}
