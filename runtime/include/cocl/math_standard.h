// Device overloads of the functions of <math.h>, <cmath> and <stdlib.h>.
//
// This must be read before <cmath>, which then brings them into namespace std. Most of the C++
// overloads need nothing from us: libstdc++ defines them as constexpr calls of clang's builtins,
// and device code may call those.
#pragma once
#pragma clang system_header  // only there may a device function overload a constexpr one

#include "intrinsics_cast.h"
#include "intrinsics_float.h"
#include "math_base.h"

// Functions that become an LLVM intrinsic, or a call that the transpiler resolves by its C name

#define COCL_BUILTIN(T, name, parameters, ...) \
    __COCL_MATH T name parameters { return __builtin_##name(__VA_ARGS__); }
#define COCL_UNARY(name)                          \
    COCL_BUILTIN(double, name, (double __x), __x) \
    COCL_BUILTIN(float, name##f, (float __x), __x)
#define COCL_BINARY(name)                                          \
    COCL_BUILTIN(double, name, (double __x, double __y), __x, __y) \
    COCL_BUILTIN(float, name##f, (float __x, float __y), __x, __y)

COCL_UNARY(acos) COCL_UNARY(asin) COCL_UNARY(atan)
COCL_UNARY(acosh) COCL_UNARY(asinh) COCL_UNARY(atanh) COCL_UNARY(cosh) COCL_UNARY(sinh)
COCL_UNARY(exp2) COCL_UNARY(expm1) COCL_UNARY(log1p) COCL_UNARY(logb)
COCL_UNARY(sqrt) COCL_UNARY(cbrt) COCL_UNARY(fabs)
COCL_UNARY(erf) COCL_UNARY(erfc) COCL_UNARY(lgamma) COCL_UNARY(tgamma)
COCL_UNARY(ceil) COCL_UNARY(floor) COCL_UNARY(trunc)
COCL_UNARY(round) COCL_UNARY(rint) COCL_UNARY(nearbyint)
COCL_BINARY(atan2) COCL_BINARY(hypot) COCL_BINARY(fmod) COCL_BINARY(remainder)
COCL_BINARY(fmax) COCL_BINARY(fmin) COCL_BINARY(fdim) COCL_BINARY(copysign) COCL_BINARY(nextafter)

COCL_BUILTIN(double, fma, (double __x, double __y, double __z), __x, __y, __z)
COCL_BUILTIN(float, fmaf, (float __x, float __y, float __z), __x, __y, __z)
COCL_BUILTIN(double, ldexp, (double __x, int __n), __x, __n)
COCL_BUILTIN(float, ldexpf, (float __x, int __n), __x, __n)
COCL_BUILTIN(double, nan, (const char *), "")
COCL_BUILTIN(float, nanf, (const char *), "")

// Functions whose float form --use_fast_math replaces by an intrinsic

#define COCL_REPLACEABLE(name)                                        \
    COCL_BUILTIN(double, name, (double __x), __x)                     \
    __COCL_MATH float name##f(float __x) {                            \
        return __COCL_FAST_OR(__##name##f, __builtin_##name##f)(__x); \
    }                                                                 \
    __COCL_FAST_OR(namespace std { __COCL_MATH float name(float __x) { return name##f(__x); } }, )

COCL_REPLACEABLE(sin) COCL_REPLACEABLE(cos) COCL_REPLACEABLE(tan) COCL_REPLACEABLE(tanh)
COCL_REPLACEABLE(exp) COCL_REPLACEABLE(log) COCL_REPLACEABLE(log2) COCL_REPLACEABLE(log10)

COCL_BUILTIN(double, pow, (double __x, double __y), __x, __y)
__COCL_MATH float powf(float __x, float __y) {
    return __COCL_FAST_OR(__powf, __builtin_powf)(__x, __y);
}
#ifdef __COCL_FAST_MATH__
namespace std {
__COCL_MATH float pow(float __x, float __y) { return powf(__x, __y); }
}
#endif

#undef COCL_REPLACEABLE
#undef COCL_BINARY
#undef COCL_UNARY
#undef COCL_BUILTIN

// Functions with a pointer argument, or an integer argument or result, which OpenCL lacks or
// defines otherwise

#define COCL_MIXED_TYPES(T, f, suffix)                                               \
    __COCL_PRELUDE(int, ilogb, (T), ilogb_##suffix)                                  \
    __COCL_PRELUDE(int, quotient_bits, (T, T), quotient_bits_##suffix)               \
    __COCL_MATH int ilogb##f(T __x) { return __cocl_ilogb(__x); }                    \
    __COCL_MATH long long llrint##f(T __x) { return __##T##2ll_rn(__x); }            \
    __COCL_MATH long long llround##f(T __x) { return __##T##2ll_rz(round##f(__x)); } \
    __COCL_MATH long lrint##f(T __x) { return llrint##f(__x); }                      \
    __COCL_MATH long lround##f(T __x) { return llround##f(__x); }                    \
    __COCL_MATH T scalbn##f(T __x, int __n) { return ldexp##f(__x, __n); }           \
    __COCL_MATH T scalbln##f(T __x, long __n) {                                      \
        return ldexp##f(__x, __n < -9999 ? -9999 : __n > 9999 ? 9999 : int(__n));    \
    }                                                                                \
    __COCL_MATH T frexp##f(T __x, int *__exponent) {                                 \
        *__exponent = __x != 0 && __builtin_isfinite(__x) ? ilogb##f(__x) + 1 : 0;   \
        return ldexp##f(__x, -*__exponent);                                          \
    }                                                                                \
    __COCL_MATH T modf##f(T __x, T *__whole) {                                       \
        *__whole = trunc##f(__x);                                                    \
        return copysign##f(__builtin_isinf(__x) ? 0 : __x - *__whole, __x);          \
    }                                                                                \
    __COCL_MATH T remquo##f(T __x, T __y, int *__quotient) {                         \
        *__quotient = __cocl_quotient_bits(__x, __y);                                \
        return remainder##f(__x, __y);                                               \
    }

COCL_MIXED_TYPES(double, , f64)
COCL_MIXED_TYPES(float, f, f32)

#undef COCL_MIXED_TYPES

// Negating as unsigned leaves the most negative value as it is.
__COCL_MATH int abs(int __x) { return __x < 0 ? -unsigned(__x) : __x; }
__COCL_MATH long labs(long __x) { return __x < 0 ? -(unsigned long)__x : __x; }
__COCL_MATH long long llabs(long long __x) { return labs(__x); }

template <bool, class _Tp> struct __cocl_enable_if {};
template <class _Tp> struct __cocl_enable_if<true, _Tp> { typedef _Tp type; };

// The C++ overloads of the last two groups. An integer argument counts as a double.

#define COCL_OVERLOADS(Result, Promoted, name, more_parameters, ...)                      \
    __COCL_MATH Result name(float __x more_parameters) { return ::name##f(__VA_ARGS__); } \
    template <class _Tp>                                                                  \
    __COCL_MATH typename __cocl_enable_if<__is_integral(_Tp), Promoted>::type             \
    name(_Tp __i more_parameters) {                                                       \
        double __x = __i;                                                                 \
        return ::name(__VA_ARGS__);                                                       \
    }
#define COCL_AND(parameter) , parameter

namespace std {

using ::abs;
using ::labs;
using ::llabs;
__COCL_MATH long abs(long __x) { return labs(__x); }
__COCL_MATH long long abs(long long __x) { return llabs(__x); }

COCL_OVERLOADS(int, int, ilogb, , __x)
COCL_OVERLOADS(long, long, lrint, , __x)
COCL_OVERLOADS(long, long, lround, , __x)
COCL_OVERLOADS(long long, long long, llrint, , __x)
COCL_OVERLOADS(long long, long long, llround, , __x)
COCL_OVERLOADS(float, double, scalbn, COCL_AND(int __n), __x, __n)
COCL_OVERLOADS(float, double, scalbln, COCL_AND(long __n), __x, __n)
COCL_OVERLOADS(float, double, frexp, COCL_AND(int *__exponent), __x, __exponent)

__COCL_MATH float modf(float __x, float *__whole) { return modff(__x, __whole); }
__COCL_MATH float remquo(float __x, float __y, int *__quotient) {
    return remquof(__x, __y, __quotient);
}
template <class _Tp, class _Up>
__COCL_MATH typename __cocl_enable_if<sizeof(_Tp() * _Up() * 1.0) == sizeof(double), double>::type
remquo(_Tp __x, _Up __y, int *__quotient) {
    return ::remquo(double(__x), double(__y), __quotient);
}

}  // namespace std

#undef COCL_AND
#undef COCL_OVERLOADS
