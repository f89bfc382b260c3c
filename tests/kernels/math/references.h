// Long double references for the functions that the C library lacks. They share no method with the
// functions under test.
#pragma once

#include <cmath>

namespace reference {

using wide = long double;

const wide pi = acosl(-1);

inline wide sin_pi(wide x) {
  wide whole = rintl(x);
  return (fmodl(whole, 2) == 0 ? 1 : -1) * (x == 0 ? x : sinl(pi * (x - whole)));
}

inline wide cos_pi(wide x) { return sin_pi(0.5L - fabsl(remainderl(x, 2))); }

inline wide scaled_erfc(wide x) {
  if (x < -100) return INFINITY;
  if (!(x > 10)) return expl(x * x) * erfcl(x);
  wide sum = 0, term = 1;
  for (int k = 1; k < 30; term *= (0.5L - k++) / (x * x)) sum += term;
  return sum / (x * sqrtl(pi));
}

// The point in [low, high] where `below` stops being true. Both ends are positive.
template <class Below>
wide bisect(wide low, wide high, Below below) {
  for (int step = 0; step < 75; ++step) {
    wide middle = high > 2 * low ? sqrtl(low * high) : (low + high) / 2;
    (below(middle) ? low : high) = middle;
  }
  return low;
}

inline wide inverse_erfc(wide y);

inline wide inverse_erf(wide y) {
  wide size = fabsl(y);
  if (!(size <= 0.5L)) return size <= 1 ? copysignl(inverse_erfc(1 - size), y) : NAN;
  return y == 0 ? y : copysignl(bisect(size / 2, size, [=](wide x) { return erfl(x) < size; }), y);
}

inline wide inverse_erfc(wide y) {
  if (!(y < 0.5L)) return inverse_erf(1 - y);
  if (y <= 0) return y == 0 ? INFINITY : NAN;
  return bisect(0.25L, 30, [=](wide x) { return erfcl(x) > y; });
}

inline wide bessel_i(int order, wide x) {
  wide term = order ? x / 2 : 1, sum = term;
  for (int k = 1; k < 600 && fabsl(term) > 1e-22L * fabsl(sum); ++k)
    sum += term *= x * x / (4 * k * (k + order));
  return sum;
}

inline wide length(wide a, wide b, wide c = 0, wide d = 0) {
  return hypotl(hypotl(a, b), hypotl(c, d));
}

}  // namespace reference
