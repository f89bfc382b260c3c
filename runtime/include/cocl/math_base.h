// What the headers of the math library share.
#pragma once

#include "../host_defines.h"

#define __COCL_MATH static __device__ __inline__

// A function that the program may also define for itself. It is a template only because a template
// does not clash with an ordinary function of the same signature, and yields to it. The parameter
// is no type, so that a call such as min<float>(1, 2) does not select it.
#define __COCL_OVERRIDABLE template <int = 0> inline

#if __has_attribute(noconvergent)
#define __COCL_PURE __attribute__((const, noconvergent))
#else
#define __COCL_PURE __attribute__((const))
#endif

// Declares __cocl_NAME as the function cocl_TARGET of the OpenCL prelude.
#define __COCL_PRELUDE(Result, name, parameters, target) \
    __device__ __COCL_PURE Result __cocl_##name parameters __asm("cocl." #target);

// The same for a pair of overloads, cocl_NAME_f32 and cocl_NAME_f64, of one argument.
#define __COCL_PRELUDE_PAIR(name)                    \
    __COCL_PRELUDE(float, name, (float), name##_f32) \
    __COCL_PRELUDE(double, name, (double), name##_f64)

// The prelude's math_rounding.cl has the same values.
enum __cocl_rounding { __cocl_rn = 0, __cocl_rz = 1, __cocl_ru = 2, __cocl_rd = 3 };

// Defines NAME_rn, NAME_rz, NAME_ru and NAME_rd as calls of one prelude function, whose last
// argument is the rounding mode.
#define __COCL_IN_EACH_MODE(Result, name, parameters, function, ...)                     \
    __COCL_MATH Result name##_rn parameters { return function(__VA_ARGS__, __cocl_rn); } \
    __COCL_MATH Result name##_rz parameters { return function(__VA_ARGS__, __cocl_rz); } \
    __COCL_MATH Result name##_ru parameters { return function(__VA_ARGS__, __cocl_ru); } \
    __COCL_MATH Result name##_rd parameters { return function(__VA_ARGS__, __cocl_rd); }

#ifdef __COCL_FAST_MATH__
#define __COCL_FAST_OR(fast, precise) fast
#else
#define __COCL_FAST_OR(fast, precise) precise
#endif

// Whether an approximate instruction may flush denormals to zero, which saves it a scaling step.
#define __COCL_FLUSH __COCL_FAST_OR(1, 0)
