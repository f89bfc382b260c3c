// CUDA's min and max, for host and device. Mixed arguments convert as they do in arithmetic.
#pragma once

#include "math_base.h"

#define COCL_INTEGER_PAIR(T, smaller, larger, X, Y)                  \
    __COCL_OVERRIDABLE __host__ __device__ T smaller(X __x, Y __y) { \
        return (T)__x < (T)__y ? (T)__x : (T)__y;                    \
    }                                                                \
    __COCL_OVERRIDABLE __host__ __device__ T larger(X __x, Y __y) {  \
        return (T)__x > (T)__y ? (T)__x : (T)__y;                    \
    }
#define COCL_INTEGER_WIDTH(T)                                       \
    COCL_INTEGER_PAIR(T, min, max, T, T)                            \
    COCL_INTEGER_PAIR(unsigned T, min, max, unsigned T, unsigned T) \
    COCL_INTEGER_PAIR(unsigned T, min, max, T, unsigned T)          \
    COCL_INTEGER_PAIR(unsigned T, min, max, unsigned T, T)

COCL_INTEGER_WIDTH(int)
COCL_INTEGER_WIDTH(long)
COCL_INTEGER_WIDTH(long long)
COCL_INTEGER_PAIR(unsigned, umin, umax, unsigned, unsigned)
COCL_INTEGER_PAIR(long long, llmin, llmax, long long, long long)
COCL_INTEGER_PAIR(unsigned long long, ullmin, ullmax, unsigned long long, unsigned long long)

#define COCL_FLOATING_PAIR(T, f, X, Y)                           \
    __COCL_OVERRIDABLE __host__ __device__ T min(X __x, Y __y) { \
        return __builtin_fmin##f(__x, __y);                      \
    }                                                            \
    __COCL_OVERRIDABLE __host__ __device__ T max(X __x, Y __y) { \
        return __builtin_fmax##f(__x, __y);                      \
    }

COCL_FLOATING_PAIR(float, f, float, float)
COCL_FLOATING_PAIR(double, , double, double)
COCL_FLOATING_PAIR(double, , float, double)
COCL_FLOATING_PAIR(double, , double, float)

#undef COCL_FLOATING_PAIR
#undef COCL_INTEGER_WIDTH
#undef COCL_INTEGER_PAIR
