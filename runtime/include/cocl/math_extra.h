// The device functions that CUDA has beyond those of standard C++.
#pragma once

#include <math.h>

#include "intrinsics_cast.h"
#include "intrinsics_float.h"
#include "math_base.h"

// Defines NAME(double), NAMEf(float) and NAME(float) as calls of __cocl_NAME.
#define COCL_THREE_FORMS(name)                                          \
    __COCL_MATH double name(double __x) { return __cocl_##name(__x); }  \
    __COCL_MATH float name##f(float __x) { return __cocl_##name(__x); } \
    __COCL_MATH float name(float __x) { return __cocl_##name(__x); }
#define COCL_FROM_PRELUDE(name) __COCL_PRELUDE_PAIR(name) COCL_THREE_FORMS(name)

COCL_FROM_PRELUDE(rcbrt) COCL_FROM_PRELUDE(sinpi) COCL_FROM_PRELUDE(cospi)
COCL_FROM_PRELUDE(erfinv) COCL_FROM_PRELUDE(erfcinv) COCL_FROM_PRELUDE(erfcx)
COCL_FROM_PRELUDE(normcdf) COCL_FROM_PRELUDE(normcdfinv)
COCL_FROM_PRELUDE(j0) COCL_FROM_PRELUDE(j1) COCL_FROM_PRELUDE(y0) COCL_FROM_PRELUDE(y1)
COCL_FROM_PRELUDE(cyl_bessel_i0) COCL_FROM_PRELUDE(cyl_bessel_i1)

__COCL_PRELUDE(float, fast_rsqrt, (float, int), fast_rsqrt)
__device__ __COCL_PURE double __cocl_rsqrt(double) __asm("opencl.rsqrt.f64");
__COCL_MATH float __cocl_rsqrt(float __x) { return __cocl_fast_rsqrt(__x, __COCL_FLUSH); }
COCL_THREE_FORMS(rsqrt)

__COCL_MATH double __cocl_exp10(double __x) { return __builtin_exp10(__x); }
__COCL_MATH float __cocl_exp10(float __x) {
    return __COCL_FAST_OR(__exp10f, __builtin_exp10f)(__x);
}
COCL_THREE_FORMS(exp10)

#undef COCL_FROM_PRELUDE
#undef COCL_THREE_FORMS

#define COCL_OF_ANY_ORDER(name)                                                       \
    __COCL_PRELUDE(double, name, (int, double), name##_f64)                           \
    __COCL_PRELUDE(float, name, (int, float), name##_f32)                             \
    __COCL_MATH double name(int __n, double __x) { return __cocl_##name(__n, __x); }  \
    __COCL_MATH float name##f(int __n, float __x) { return __cocl_##name(__n, __x); } \
    __COCL_MATH float name(int __n, float __x) { return __cocl_##name(__n, __x); }

COCL_OF_ANY_ORDER(jn)
COCL_OF_ANY_ORDER(yn)

#undef COCL_OF_ANY_ORDER

__COCL_MATH float fdividef(float __x, float __y) {
    return __COCL_FAST_OR(__fdividef(__x, __y), __x / __y);
}
__COCL_MATH double fdivide(double __x, double __y) { return __x / __y; }

// Sine and cosine together

// The sine is in the low word and the cosine in the high word: one range reduction serves both.
__COCL_PRELUDE(unsigned long long, packed_sincos, (float), packed_sincos)

__COCL_MATH void sincosf(float __x, float *__sine, float *__cosine) {
#ifdef __COCL_FAST_MATH__
    __sincosf(__x, __sine, __cosine);
#else
    unsigned long long __both = __cocl_packed_sincos(__x);
    *__sine = __uint_as_float(unsigned(__both));
    *__cosine = __uint_as_float(unsigned(__both >> 32));
#endif
}
__COCL_MATH void sincos(float __x, float *__sine, float *__cosine) {
    sincosf(__x, __sine, __cosine);
}

#define COCL_SINE_AND_COSINE(T, name, sine, cosine)        \
    __COCL_MATH void name(T __x, T *__sine, T *__cosine) { \
        *__sine = sine(__x);                               \
        *__cosine = cosine(__x);                           \
    }

COCL_SINE_AND_COSINE(double, sincos, sin, cos)
COCL_SINE_AND_COSINE(double, sincospi, sinpi, cospi)
COCL_SINE_AND_COSINE(float, sincospi, sinpif, cospif)
COCL_SINE_AND_COSINE(float, sincospif, sinpif, cospif)

#undef COCL_SINE_AND_COSINE

// Euclidean norms

// The norm of a vector, or its reciprocal. A vector of extreme length is scaled by a power of two,
// so that its squares neither overflow nor vanish.
template <bool __reciprocal, class _Tp>
__COCL_MATH _Tp __cocl_norm(int __count, const _Tp *__vector) {
    const _Tp __grow = sizeof(_Tp) == 4 ? __uint_as_float((127 + 90) << 23)
                                        : __longlong_as_double((1023ll + 600) << 52);
    const _Tp __shrink = 1 / __grow, __large = sizeof(_Tp) == 4 ? 1e14 : 1e140;
    _Tp __largest = 0, __sum = 0;
    for (int __i = 0; __i < __count; ++__i) __largest = fmax(__largest, fabs(__vector[__i]));
    if (__builtin_isinf(__largest)) return __reciprocal ? 0 : __largest;  // even beside a NaN
    _Tp __scale = __largest > __large ? __shrink : __largest < 1 / __large ? __grow : 1;
    _Tp __unscale = __largest > __large ? __grow : __largest < 1 / __large ? __shrink : 1;
    for (int __i = 0; __i < __count; ++__i)
        __sum = fma(__vector[__i] * __scale, __vector[__i] * __scale, __sum);
    if (!__reciprocal) return sqrt(__sum) * __unscale;
    _Tp __inverse = rsqrt(__sum), __residual = 1, __lost = 0;
    if (sizeof(_Tp) == 4 || __sum == 0) return __inverse * __scale;

    // CUDA's bound for doubles is one ulp, which takes a Newton step with an accurate residual.
    for (int __i = 0; __i < __count; ++__i) {
        _Tp __part = __vector[__i] * __scale, __unit = __part * __inverse;
        __residual = fma(-__unit, __unit, __residual);
        __lost = fma(__unit, fma(__part, __inverse, -__unit), __lost);
    }
    return fma(__residual / 2 - __lost, __inverse, __inverse) * __scale;
}

#define COCL_FIXED_NORM(T, name, reciprocal, parameters, ...)                  \
    __COCL_MATH T name parameters {                                            \
        const T __vector[] = {__VA_ARGS__};                                    \
        return __cocl_norm<reciprocal>(sizeof __vector / sizeof(T), __vector); \
    }
#define COCL_NORMS(T, f)                                                                   \
    COCL_FIXED_NORM(T, rhypot##f, true, (T __x, T __y), __x, __y)                          \
    COCL_FIXED_NORM(T, norm3d##f, false, (T __x, T __y, T __z), __x, __y, __z)             \
    COCL_FIXED_NORM(T, rnorm3d##f, true, (T __x, T __y, T __z), __x, __y, __z)             \
    COCL_FIXED_NORM(T, norm4d##f, false, (T __x, T __y, T __z, T __w), __x, __y, __z, __w) \
    COCL_FIXED_NORM(T, rnorm4d##f, true, (T __x, T __y, T __z, T __w), __x, __y, __z, __w) \
    __COCL_MATH T norm##f(int __n, const T *__p) { return __cocl_norm<false>(__n, __p); }  \
    __COCL_MATH T rnorm##f(int __n, const T *__p) { return __cocl_norm<true>(__n, __p); }

COCL_NORMS(double, )
COCL_NORMS(float, f)

#undef COCL_NORMS
#undef COCL_FIXED_NORM

// Classification under the C library's internal names

#define COCL_CLASSIFICATION(T, f)                                          \
    __COCL_MATH int __finite##f(T __x) { return __builtin_isfinite(__x); } \
    __COCL_MATH int __isinf##f(T __x) { return __builtin_isinf(__x); }     \
    __COCL_MATH int __isnan##f(T __x) { return __builtin_isnan(__x); }     \
    __COCL_MATH int __signbit##f(T __x) { return __builtin_signbit(__x); }

COCL_CLASSIFICATION(double, )
COCL_CLASSIFICATION(float, f)

#undef COCL_CLASSIFICATION
