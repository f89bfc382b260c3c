/* The make_TYPE constructors of the vector types, for C and C++. */
#ifndef __VECTOR_FUNCTIONS_H__
#define __VECTOR_FUNCTIONS_H__

#include "vector_types.h"

#define COCL_MAKER(name, parameters, ...)                               \
    static __inline__ __host__ __device__ name make_##name parameters { \
        name vector = {__VA_ARGS__};                                    \
        return vector;                                                  \
    }

#define COCL_MAKERS(name, T)                      \
    COCL_MAKER(name##1, (T x), x)                 \
    COCL_MAKER(name##2, (T x, T y), x, y)         \
    COCL_MAKER(name##3, (T x, T y, T z), x, y, z) \
    COCL_MAKER(name##4, (T x, T y, T z, T w), x, y, z, w)

#define COCL_WIDE_MAKERS(name, T)                             \
    COCL_MAKERS(name, T)                                      \
    COCL_MAKER(name##4_16a, (T x, T y, T z, T w), x, y, z, w) \
    COCL_MAKER(name##4_32a, (T x, T y, T z, T w), x, y, z, w)

COCL_MAKERS(char, signed char)
COCL_MAKERS(uchar, unsigned char)
COCL_MAKERS(short, short)
COCL_MAKERS(ushort, unsigned short)
COCL_MAKERS(int, int)
COCL_MAKERS(uint, unsigned int)
COCL_MAKERS(float, float)
COCL_WIDE_MAKERS(long, long)
COCL_WIDE_MAKERS(ulong, unsigned long)
COCL_WIDE_MAKERS(longlong, long long)
COCL_WIDE_MAKERS(ulonglong, unsigned long long)
COCL_WIDE_MAKERS(double, double)

#undef COCL_WIDE_MAKERS
#undef COCL_MAKERS
#undef COCL_MAKER

#endif
