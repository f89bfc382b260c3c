// Checks C++ overloads and the standard library in device code, and CUDA's functions on the host.
// flags: --expt-relaxed-constexpr
#include <math_constants.h>

#include <algorithm>
#include <array>
#include <complex>
#include <new>

#include "references.h"
#include "samples.h"

using namespace std;  // must not make min, max or abs ambiguous

// Each row has a result type, an expression that both sides can evaluate, and its value.
// f is 2.5f, d is -6.25, i is 3 and u is 7u.
#define OVERLOADS(ROW)                                          \
  ROW(float, sqrt(f * f), 2.5)                                  \
  ROW(float, std::floor(f), 2)                                  \
  ROW(double, std::sqrt(i * i), 3)                              \
  ROW(double, std::pow(f, i), 15.625)                           \
  ROW(double, pow(i, 2), 9)                                     \
  ROW(double, std::fmax(f, d), 2.5)                             \
  ROW(double, std::fma(f, i, d), 1.25)                          \
  ROW(double, std::fmod(u, f), 2)                               \
  ROW(double, std::copysign(f, d), -2.5)                        \
  ROW(double, std::tgamma(i + 2), 24)                           \
  ROW(float, std::hypot(f * 3, f * 4), 12.5)                    \
  ROW(float, std::nextafter(f, f), 2.5)                         \
  ROW(float, std::abs(-f), 2.5)                                 \
  ROW(double, abs(d), 6.25)                                     \
  ROW(int, std::abs(-i), 3)                                     \
  ROW(long long, std::abs(-5000000000ll * i), 15e9)             \
  ROW(long, std::lround(f), 3)                                  \
  ROW(long, std::lrint(f), 2)                                   \
  ROW(long long, std::llround(i), 3)                            \
  ROW(int, std::ilogb(f), 1)                                    \
  ROW(int, std::ilogb(u), 2)                                    \
  ROW(float, std::ldexp(f, i), 20)                              \
  ROW(float, std::scalbn(f, -i), 0.3125)                        \
  ROW(double, std::scalbn(i, i), 24)                            \
  ROW(float, std::frexp(f, &exponent), 0.625)                   \
  ROW(float, std::modf(f, &whole), 0.5)                         \
  ROW(float, std::remquo(f, 2.0f, &exponent), 0.5)              \
  ROW(bool, std::isnan(f), false)                               \
  ROW(bool, std::isinf(f * numeric_limits<float>::max()), true) \
  ROW(bool, std::signbit(d), true)                              \
  ROW(int, min(i, 5), 3)                                        \
  ROW(unsigned, max(-i, u), 4294967293)                         \
  ROW(double, min(f, d), -6.25)                                 \
  ROW(float, max(f, numeric_limits<float>::quiet_NaN()), 2.5)   \
  ROW(float, min<float>(f, i), 2.5)                             \
  ROW(int, std::max(i, 5), 5)                                   \
  ROW(int, std::clamp(i, 4, 9), 4)                              \
  ROW(int, (array<int, 4>{2, 3, 5, 7}[i]), 7)                   \
  ROW(float, rsqrt(f * 10), 0.2)                                \
  ROW(float, exp10(f - 0.5f), 100)                              \
  ROW(float, sinpi(f), 1)                                       \
  ROW(double, cospi(d), M_SQRT1_2)                              \
  ROW(double, rcbrt(d * 20), -0.2)                              \
  ROW(float, erfinv(erf(f / 4)), 0.625)                         \
  ROW(double, erfcinv(erfc(-d)), 6.25)                          \
  ROW(double, normcdfinv(normcdf(d)), -6.25)                    \
  ROW(double, erfcx(-d) / erfc(-d) / exp(d * d), 1)

#define COUNT(...) +1
constexpr int ROWS = 0 OVERLOADS(COUNT);

__host__ __device__ void evaluate(float f, double d, int i, unsigned u, double* out) {
  int exponent;
  float whole;
#define STORE(T, expression, value)                                        \
  static_assert(is_same_v<decay_t<decltype(expression)>, T>, #expression); \
  *out++ = expression;
  OVERLOADS(STORE)
}

__global__ void overloads(float f, double d, int i, unsigned u, double* out) {
  evaluate(f, d, i, u, out);
}

void check_overloads(const double* result) {
#define COMPARE(T, expression, value)                                                          \
  check_result(fabs(*result - value) <= (sizeof(T) == 4 ? 1e-6 : 1e-14) * fabs(double(value)), \
               #expression, *result, value, {});                                               \
  ++result;
  OVERLOADS(COMPARE)
}

struct Counter {
  __device__ explicit Counter(int start) : value(start) {}
  int value;
};

__global__ void construct(Counter* counters, double* constants) {
  new (counters + threadIdx.x) Counter(10 + threadIdx.x);
  const double values[] = {CUDART_PI_F, CUDART_PI_LO, CUDART_L2T, CUDART_INF_F, CUDART_NAN};
  constants[threadIdx.x] = values[threadIdx.x];
}

// Under nvcc, std::complex has no device code.
#ifdef __COCL__
constexpr int COMPLEX_RESULTS = 14;

template <class T>
__host__ __device__ void complex_results(complex<T> a, complex<T> b, complex<T>* out) {
  const T infinity = numeric_limits<T>::infinity(), large = numeric_limits<T>::max() / 64;
  const complex<T> endless(infinity * a.real(), numeric_limits<T>::quiet_NaN());
  const complex<T> values[COMPLEX_RESULTS] = {
      a * b, a / b, a / (b * large) * large, sqrt(a), exp(a), log(b), pow(a, b), tanh(a), asin(b),
      polar(abs(a), arg(b)), norm(conj(a) - b), T(isinf(abs(endless * b))),
      T(isinf(abs(a / (b - b)))), a / endless};
  for (int i = 0; i < COMPLEX_RESULTS; ++i) out[i] = values[i];
}

template <class T>
__global__ void complex_kernel(complex<T> a, complex<T> b, complex<T>* out) {
  complex_results(a, b, out);
}

template <class T>
void check_complex() {
  complex<T> a(1.5, -0.75), b(-0.5, 2), expected[COMPLEX_RESULTS];
  complex_results(a, b, expected);
  check::DeviceArray<complex<T>> out(COMPLEX_RESULTS);
  complex_kernel<T><<<1, 1>>>(a, b, out);
  vector<complex<T>> actual = out.read();
  for (int i = 0; i < COMPLEX_RESULTS; ++i) {
    CHECK_NEAR(actual[i].real(), expected[i].real(), 50 * numeric_limits<T>::epsilon());
    CHECK_NEAR(actual[i].imag(), expected[i].imag(), 50 * numeric_limits<T>::epsilon());
  }
}

// A program's own host functions take the place of CUDA's.
inline float rsqrtf(float) { return -1; }
inline long min(long, long) { return -2; }
#endif

void check_host_functions() {
  for (int i = 0; i < 200; ++i) {
    double x = uniform(-1, 1), tiny = exp2(uniform(-900, 0));
    CHECK_NEAR(double(sinpi(x * 50) / reference::sin_pi(x * 50)), 1, 1e-14);
    CHECK_NEAR(double(cospi(x * 50) / reference::cos_pi(x * 50)), 1, 1e-14);
    CHECK_NEAR(double(erfinv(x) / reference::inverse_erf(x)), 1, 1e-14);
    CHECK_NEAR(double(erfcinv(tiny) / reference::inverse_erfc(tiny)), 1, 1e-14);
    CHECK_NEAR(double(erfcx(x * 30 + 25) / reference::scaled_erfc(x * 30 + 25)), 1, 1e-13);
  }
}

int main() {
  double on_host[ROWS];
  evaluate(2.5f, -6.25, 3, 7, on_host);
  check_overloads(on_host);
  check::DeviceArray<double> on_device(ROWS);
  overloads<<<1, 1>>>(2.5f, -6.25, 3, 7, on_device);
  check_overloads(on_device.read().data());

  check::DeviceArray<int> counters(5);
  check::DeviceArray<double> device_constants(5);
  construct<<<1, 5>>>((Counter*)counters.get(), device_constants);
  CHECK_EQ(counters.read(), vector<int>{10, 11, 12, 13, 14});
  vector<double> constants = device_constants.read();
  CHECK(constants[0] == float(M_PI) && fabsl(M_PI + (long double)constants[1] - M_PIl) < 1e-18);
  CHECK(constants[2] == double(log2l(10)) && isinf(constants[3]) && isnan(constants[4]));

  check_host_functions();
#ifdef __COCL__
  check_complex<float>();
  check_complex<double>();
  CHECK(rsqrtf(4) == -1 && min(1l, 2l) == -2);
#endif
  return check::result();
}
