// The type-casting intrinsics: reinterpretation, and conversion in each rounding mode.
#pragma once

#include "math_base.h"

#define COCL_REINTERPRET(To, name, From) \
    __COCL_MATH To name(From __x) { return __builtin_bit_cast(To, __x); }

COCL_REINTERPRET(int, __float_as_int, float)
COCL_REINTERPRET(unsigned, __float_as_uint, float)
COCL_REINTERPRET(float, __int_as_float, int)
COCL_REINTERPRET(float, __uint_as_float, unsigned)
COCL_REINTERPRET(long long, __double_as_longlong, double)
COCL_REINTERPRET(double, __longlong_as_double, long long)

__COCL_MATH int __double2hiint(double __x) { return int(__double_as_longlong(__x) >> 32); }
__COCL_MATH int __double2loint(double __x) { return int(__double_as_longlong(__x)); }
__COCL_MATH double __hiloint2double(int __high, int __low) {
    return __longlong_as_double((unsigned long long)__high << 32 | unsigned(__low));
}

#define COCL_CONVERSION(To, name, From, target)               \
    __COCL_PRELUDE(To, target, (From, int), rounded_##target) \
    __COCL_IN_EACH_MODE(To, name, (From __x), __cocl_##target, __x)

COCL_CONVERSION(int, __float2int, float, f32_to_s32)
COCL_CONVERSION(unsigned, __float2uint, float, f32_to_u32)
COCL_CONVERSION(long long, __float2ll, float, f32_to_s64)
COCL_CONVERSION(unsigned long long, __float2ull, float, f32_to_u64)
COCL_CONVERSION(int, __double2int, double, f64_to_s32)
COCL_CONVERSION(unsigned, __double2uint, double, f64_to_u32)
COCL_CONVERSION(long long, __double2ll, double, f64_to_s64)
COCL_CONVERSION(unsigned long long, __double2ull, double, f64_to_u64)
COCL_CONVERSION(float, __int2float, int, s32_to_f32)
COCL_CONVERSION(float, __uint2float, unsigned, u32_to_f32)
COCL_CONVERSION(float, __ll2float, long long, s64_to_f32)
COCL_CONVERSION(float, __ull2float, unsigned long long, u64_to_f32)
COCL_CONVERSION(double, __ll2double, long long, s64_to_f64)
COCL_CONVERSION(double, __ull2double, unsigned long long, u64_to_f64)
COCL_CONVERSION(float, __double2float, double, f64_to_f32)

__COCL_MATH double __int2double_rn(int __x) { return __x; }
__COCL_MATH double __uint2double_rn(unsigned __x) { return __x; }

#undef COCL_CONVERSION
#undef COCL_REINTERPRET
