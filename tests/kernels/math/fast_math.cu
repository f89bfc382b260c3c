// Checks the fast intrinsics, and what --use_fast_math replaces and what it leaves exact.
// flags: --use_fast_math
#include "samples.h"

// Each row has a device expression, the exact value, and CUDA's bound on the absolute error.
// The angle a lies in (-pi, pi), and p and q are positive.
#define BOUNDED(ROW)                                     \
  ROW(__sinf(a), sinl(a), exp2l(-21.41))                 \
  ROW(__cosf(a), cosl(a), exp2l(-21.19))                 \
  ROW(__tanf(a / 4), tanl(a / 4), 2e-6)                  \
  ROW(__expf(a), expl(a), ULPS(2 + 1.173 * fabsl(a)))    \
  ROW(__exp10f(a), exp10l(a), ULPS(2 + 2.97 * fabsl(a))) \
  ROW(__logf(p), logl(p), exp2l(-21.41) + ULPS(3))       \
  ROW(__log2f(p), log2l(p), exp2l(-22) + ULPS(2))        \
  ROW(__log10f(p), log10l(p), exp2l(-24) + ULPS(3))      \
  ROW(__powf(p, a), powl(p, a), ULPS(100))               \
  ROW(__fdividef(p, q), (long double)p / q, ULPS(2))     \
  ROW(__fdividef(p, 3e38f + q), 0, 0)                    \
  ROW(tanhf(a), tanhl(a), exp2l(-11))                    \
  ROW(rsqrtf(p), 1 / sqrtl(p), ULPS(2))                  \
  ROW(__saturatef(a), a < 0 ? 0 : a > 1 ? 1 : a, 0)      \
  ROW(__saturatef(__log2f(-p)), 0, 0)                    \
  ROW(__fdiv_rn(p, q), float((long double)p / q), 0)     \
  ROW(__frcp_rn(p), float(1.0L / p), 0)                  \
  ROW(__fsqrt_rn(p), float(sqrtl(p)), 0)                 \
  ROW(__frsqrt_rn(p), float(1 / sqrtl(p)), 0)            \
  ROW(__fadd_rn(__fmul_rn(p, q), a), float(double(p) * q) + a, 0)

// Half a unit more, since CUDA counts from the correctly rounded result.
#define ULPS(count) ((count + 0.5L) * ldexpl(1, std::ilogb(exact) - 23))

// Each row has a function and the intrinsic that replaces it.
#define REPLACED(ROW)                                                               \
  ROW(sinf(a), __sinf(a)) ROW(std::sin(a), __sinf(a))                               \
  ROW(cosf(a), __cosf(a)) ROW(tanf(a), __tanf(a))                                   \
  ROW((sincosf(a, &s, &c), s), __sinf(a)) ROW((__sincosf(a, &s, &c), c), __cosf(a)) \
  ROW(expf(a), __expf(a)) ROW(exp(a), __expf(a)) ROW(exp10f(a), __exp10f(a))        \
  ROW(logf(p), __logf(p)) ROW(log2f(p), __log2f(p)) ROW(log10f(p), __log10f(p))     \
  ROW(powf(p, a), __powf(p, a)) ROW(std::pow(p, a), __powf(p, a))                   \
  ROW(fdividef(p, q), __fdividef(p, q))

#define COUNT(...) +1

struct Case {
  float a, p, q;
  float results[0 BOUNDED(COUNT)];
  float pairs[0 REPLACED(COUNT)][2];
};

__global__ void compute(Case* cases) {
  Case& out = cases[blockIdx.x * blockDim.x + threadIdx.x];
  float a = out.a, p = out.p, q = out.q, s, c;
  int row = 0, pair = 0;
#define STORE(device, ...) out.results[row++] = device;
  BOUNDED(STORE)
#define STORE_PAIR(function, intrinsic) \
  out.pairs[pair][0] = function, out.pairs[pair++][1] = intrinsic;
  REPLACED(STORE_PAIR)
}

bool check_case(const Case& c) {
  float a = c.a, p = c.p, q = c.q;
  int row = 0, pair = 0;
  bool right = true;
#define COMPARE(device, value, bound)                                                         \
  {                                                                                           \
    long double exact = value, actual = c.results[row++];                                     \
    right &= check_result(fabsl(actual - exact) <= bound, #device, actual, exact, {a, p, q}); \
  }
  BOUNDED(COMPARE)
#define COMPARE_PAIR(function, intrinsic)                                              \
  {                                                                                    \
    const float* both = c.pairs[pair++];                                               \
    right &= check_result(both[0] == both[1], #function, both[0], both[1], {a, p, q}); \
  }
  REPLACED(COMPARE_PAIR)
  return right;
}

int main() {
  auto positive = [] { return float(std::exp2(uniform(-6, 6))); };
  check::DeviceArray<Case> cases(check::tabulate(4096, [&](int) {
    return Case{float(uniform(-3.14, 3.14)), positive(), positive()};
  }));
  compute<<<cases.size() / 64, 64>>>(cases);
  for (const Case& c : cases.read())
    if (!check_case(c)) break;
  return check::result();
}
