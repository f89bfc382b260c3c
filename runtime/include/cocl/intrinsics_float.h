// The floating-point intrinsics: arithmetic in each rounding mode, and the fast approximations.
#pragma once

#include "math_base.h"

#define COCL_ROUNDED_ARITHMETIC(T, prefix, fma, suffix)                        \
    __COCL_PRELUDE(T, add, (T, T, int), rounded_add_##suffix)                  \
    __COCL_PRELUDE(T, mul, (T, T, int), rounded_mul_##suffix)                  \
    __COCL_PRELUDE(T, div, (T, T, int), rounded_div_##suffix)                  \
    __COCL_PRELUDE(T, rcp, (T, int), rounded_rcp_##suffix)                     \
    __COCL_PRELUDE(T, sqrt, (T, int), rounded_sqrt_##suffix)                   \
    __COCL_PRELUDE(T, fused, (T, T, T, int), rounded_fma_##suffix)             \
    __COCL_IN_EACH_MODE(T, prefix##add, (T __x, T __y), __cocl_add, __x, __y)  \
    __COCL_IN_EACH_MODE(T, prefix##sub, (T __x, T __y), __cocl_add, __x, -__y) \
    __COCL_IN_EACH_MODE(T, prefix##mul, (T __x, T __y), __cocl_mul, __x, __y)  \
    __COCL_IN_EACH_MODE(T, prefix##div, (T __x, T __y), __cocl_div, __x, __y)  \
    __COCL_IN_EACH_MODE(T, prefix##rcp, (T __x), __cocl_rcp, __x)              \
    __COCL_IN_EACH_MODE(T, prefix##sqrt, (T __x), __cocl_sqrt, __x)            \
    __COCL_IN_EACH_MODE(T, fma, (T __x, T __y, T __z), __cocl_fused, __x, __y, __z)

COCL_ROUNDED_ARITHMETIC(float, __f, __fmaf, f32)
COCL_ROUNDED_ARITHMETIC(double, __d, __fma, f64)
__COCL_IN_EACH_MODE(float, __fmaf_ieee, (float __x, float __y, float __z), __cocl_fused,
                    __x, __y, __z)

#undef COCL_ROUNDED_ARITHMETIC

__COCL_PRELUDE(float, rounded_rsqrt, (float), rounded_rsqrt_f32)
__COCL_PRELUDE(float, saturate, (float), saturate)
__COCL_PRELUDE(float, fast_divide, (float, float, int), fast_quotient)
__COCL_PRELUDE(float, fast_exp2, (float, int), fast_exp2)
__COCL_PRELUDE(float, fast_log2, (float, int), fast_log2)
__COCL_PRELUDE(float, fast_sin, (float), fast_sin)
__COCL_PRELUDE(float, fast_cos, (float), fast_cos)
__COCL_PRELUDE(float, fast_tanh, (float), fast_tanh)

__COCL_MATH float __frsqrt_rn(float __x) { return __cocl_rounded_rsqrt(__x); }
__COCL_MATH float __saturatef(float __x) { return __cocl_saturate(__x); }
__COCL_MATH float __fdividef(float __x, float __y) {
    return __cocl_fast_divide(__x, __y, __COCL_FLUSH);
}

__COCL_MATH float __expf(float __x) { return __cocl_fast_exp2(__x * 1.44269504f, __COCL_FLUSH); }
__COCL_MATH float __exp10f(float __x) { return __cocl_fast_exp2(__x * 3.32192809f, __COCL_FLUSH); }
__COCL_MATH float __log2f(float __x) { return __cocl_fast_log2(__x, __COCL_FLUSH); }
__COCL_MATH float __logf(float __x) { return __log2f(__x) * 0.693147181f; }
__COCL_MATH float __log10f(float __x) { return __log2f(__x) * 0.301029996f; }
__COCL_MATH float __powf(float __x, float __y) {
    if (__builtin_constant_p(__y) && __y == 2) return __x * __x;
    return __cocl_fast_exp2(__y * __log2f(__x), __COCL_FLUSH);
}

__COCL_MATH float __sinf(float __x) { return __cocl_fast_sin(__x); }
__COCL_MATH float __cosf(float __x) { return __cocl_fast_cos(__x); }
__COCL_MATH float __tanf(float __x) { return __fdividef(__sinf(__x), __cosf(__x)); }
__COCL_MATH float __tanhf(float __x) { return __cocl_fast_tanh(__x); }
__COCL_MATH void __sincosf(float __x, float *__sine, float *__cosine) {
    *__sine = __sinf(__x);
    *__cosine = __cosf(__x);
}
