// Inputs and comparisons that the math programs share.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

#include "../check.h"

// A fixed pseudo-random sequence (a 64-bit congruential generator, with its high half folded down).
inline uint64_t random_bits() {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state ^ state >> 32;
}

inline double uniform(double low, double high) {
  return low + (high - low) * std::ldexp(double(random_bits() >> 11), -53);
}

// A finite number with random bits, so that every exponent is as likely as any other.
template <class T>
T any_finite() {
  uint64_t bits = random_bits();
  T value;
  std::memcpy(&value, &bits, sizeof value);
  return std::isfinite(value) ? value : any_finite<T>();
}

template <class T>
std::vector<T> special_values() {
  using limits = std::numeric_limits<T>;
  std::vector<T> values;
  for (T value : {T(0), T(0.5), T(1), T(1.5), T(2), T(2.5), T(3), 1 - limits::epsilon() / 2,
                  1 / limits::epsilon() + 1, limits::denorm_min(), limits::min() / 3, limits::min(),
                  limits::max(), limits::infinity(), limits::quiet_NaN()})
    values.insert(values.end(), {value, -value});
  return values;
}

// Equal with the same sign, or both NaN.
inline bool identical(long double a, long double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

// Checks one result, and reports its operands if it is wrong.
inline bool check_result(bool right, const char* name, long double actual, long double expected,
                         std::initializer_list<long double> operands) {
  if (right) return CHECK(right);
  std::fprintf(stderr, "%s: got %.20Lg, expected %.20Lg, from", name, actual, expected);
  for (long double operand : operands) std::fprintf(stderr, " %.20Lg", operand);
  std::fprintf(stderr, "\n");
  return CHECK(right);
}
