/* CUDA's qualifiers. They mean nothing to a plain C or C++ compiler. */
#ifndef __HOST_DEFINES_H__
#define __HOST_DEFINES_H__

#if defined(__clang__) && defined(__CUDA__)
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
/* clang does not know the qualifier. The error makes the compiler rewrite the declaration. */
#define __managed__ \
  _Pragma("GCC error \"__managed__ must be written out in a plain declaration of variables\"")
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __launch_bounds__(...)
#define __managed__
#endif

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

/* Hints that change no result. */
#define __grid_constant__
#define __inline_hint__
#define __maxnreg__(registers)

/* Calling conventions, which only Windows has. */
#define CUDARTAPI
#define CUDART_CB

#endif
