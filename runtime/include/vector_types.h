/* CUDA's built-in vector types and dim3, for C and C++. */
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

#include "host_defines.h"

#define COCL_VECTOR(name, alignment, ...)             \
    struct __attribute__((aligned(alignment))) name { \
        __VA_ARGS__;                                  \
    };                                                \
    typedef struct name name;

/* Vectors of 2 and 4 elements are aligned to their size, up to 16 bytes; the others like T. */
#define COCL_VECTOR_FAMILY(name, T)             \
    COCL_VECTOR(name##1, sizeof(T), T x)        \
    COCL_VECTOR(name##2, 2 * sizeof(T), T x, y) \
    COCL_VECTOR(name##3, sizeof(T), T x, y, z)  \
    COCL_VECTOR(name##4, sizeof(T) < 4 ? 4 * sizeof(T) : 16, T x, y, z, w)

/* CUDA 13 spells out the alignment of the 32-byte vectors. */
#define COCL_WIDE_VECTOR_FAMILY(name, T)       \
    COCL_VECTOR_FAMILY(name, T)                \
    COCL_VECTOR(name##4_16a, 16, T x, y, z, w) \
    COCL_VECTOR(name##4_32a, 32, T x, y, z, w)

COCL_VECTOR_FAMILY(char, signed char)
COCL_VECTOR_FAMILY(uchar, unsigned char)
COCL_VECTOR_FAMILY(short, short)
COCL_VECTOR_FAMILY(ushort, unsigned short)
COCL_VECTOR_FAMILY(int, int)
COCL_VECTOR_FAMILY(uint, unsigned int)
COCL_VECTOR_FAMILY(float, float)
COCL_WIDE_VECTOR_FAMILY(long, long)
COCL_WIDE_VECTOR_FAMILY(ulong, unsigned long)
COCL_WIDE_VECTOR_FAMILY(longlong, long long)
COCL_WIDE_VECTOR_FAMILY(ulonglong, unsigned long long)
COCL_WIDE_VECTOR_FAMILY(double, double)

#undef COCL_WIDE_VECTOR_FAMILY
#undef COCL_VECTOR_FAMILY
#undef COCL_VECTOR

#if defined(__cplusplus) && __cplusplus >= 201103L
#define COCL_DIM3_MEMBER __host__ __device__ constexpr
#else
#define COCL_DIM3_MEMBER __host__ __device__
#endif

/* The extent of a grid or a block. In C++, a dimension left out is 1. */
struct dim3 {
    unsigned int x, y, z;
#ifdef __cplusplus
    COCL_DIM3_MEMBER dim3(unsigned int vx = 1, unsigned int vy = 1, unsigned int vz = 1)
        : x(vx), y(vy), z(vz) {}
    COCL_DIM3_MEMBER dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
#if __cplusplus >= 201103L
    COCL_DIM3_MEMBER operator uint3() const { return uint3{x, y, z}; }
#endif
#endif
};
typedef struct dim3 dim3;

#undef COCL_DIM3_MEMBER

#endif
