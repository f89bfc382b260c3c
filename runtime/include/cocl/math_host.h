// Host versions of the functions that CUDA adds to the C library. They compute in long double,
// whose spare bits and range make the plain formulas accurate.
#pragma once

#include <math.h>

#include "math_base.h"

namespace __cocl_host {

typedef long double wide;

constexpr wide pi = 3.14159265358979323846264L;
constexpr wide root_pi = 1.77245385090551602729817L;
constexpr wide root_two = 1.41421356237309504880169L;

inline wide rsqrt(wide x) { return 1 / sqrtl(x); }
inline wide rcbrt(wide x) { return 1 / cbrtl(x); }
inline wide normcdf(wide x) { return erfcl(-x / root_two) / 2; }

inline wide sinpi(wide x) {
    wide turn = remainderl(x, 2);
    if (fabsl(turn) > 0.5L) turn = copysignl(1, turn) - turn;
    return turn == 0 ? copysignl(0, x) : sinl(pi * turn);
}

inline wide cospi(wide x) { return sinl(pi * (0.5L - fabsl(remainderl(x, 2)))); }

inline wide erfcx(wide x) {
    if (!(x > 20)) return x < -30 ? HUGE_VALL : expl(x * x) * erfcl(x);
    wide denominator = x;  // of Laplace's continued fraction
    for (int k = 12; k > 0; --k) denominator = x + k / (2 * denominator);
    return 1 / (root_pi * denominator);
}

// Newton's method on log(erfc), which is concave, from a start beyond the root. 0 <= y <= 0.5.
inline wide erfcinv_tail(wide y) {
    wide x = sqrtl(-logl(y));
    for (int step = 0; step < 8 && y > 0; ++step) x += logl(erfcl(x) / y) * erfcx(x) * root_pi / 2;
    return x;
}

inline wide erfinv(wide y) {
    if (!(fabsl(y) <= 0.5L)) return copysignl(erfcinv_tail(1 - fabsl(y)), y);
    wide x = y;
    for (int step = 0; step < 6; ++step) x -= (erfl(x) - y) * expl(x * x) * root_pi / 2;
    return x;
}

inline wide erfcinv(wide y) { return y < 0.5L ? erfcinv_tail(y) : erfinv(1 - y); }
inline wide normcdfinv(wide p) { return 0 - root_two * erfcinv(2 * p); }

}  // namespace __cocl_host

#define COCL_THREE_FORMS(name)                                                            \
    __COCL_OVERRIDABLE double name(double __x) { return double(__cocl_host::name(__x)); } \
    __COCL_OVERRIDABLE float name##f(float __x) { return float(__cocl_host::name(__x)); } \
    __COCL_OVERRIDABLE float name(float __x) { return float(__cocl_host::name(__x)); }

COCL_THREE_FORMS(rsqrt) COCL_THREE_FORMS(rcbrt) COCL_THREE_FORMS(sinpi) COCL_THREE_FORMS(cospi)
COCL_THREE_FORMS(erfinv) COCL_THREE_FORMS(erfcinv) COCL_THREE_FORMS(erfcx)
COCL_THREE_FORMS(normcdf) COCL_THREE_FORMS(normcdfinv)

#define COCL_SINE_AND_COSINE(T, name)                             \
    __COCL_OVERRIDABLE void name(T __x, T *__sine, T *__cosine) { \
        *__sine = T(__cocl_host::sinpi(__x));                     \
        *__cosine = T(__cocl_host::cospi(__x));                   \
    }

COCL_SINE_AND_COSINE(double, sincospi)
COCL_SINE_AND_COSINE(float, sincospi)
COCL_SINE_AND_COSINE(float, sincospif)

#undef COCL_SINE_AND_COSINE
#undef COCL_THREE_FORMS

// Float overloads of the C library's extensions

__COCL_OVERRIDABLE float exp10(float __x) { return exp10f(__x); }
__COCL_OVERRIDABLE float j0(float __x) { return j0f(__x); }
__COCL_OVERRIDABLE float j1(float __x) { return j1f(__x); }
__COCL_OVERRIDABLE float y0(float __x) { return y0f(__x); }
__COCL_OVERRIDABLE float y1(float __x) { return y1f(__x); }
__COCL_OVERRIDABLE float jn(int __n, float __x) { return jnf(__n, __x); }
__COCL_OVERRIDABLE float yn(int __n, float __x) { return ynf(__n, __x); }
__COCL_OVERRIDABLE void sincos(float __x, float *__sine, float *__cosine) {
    sincosf(__x, __sine, __cosine);
}
