// A thread's indices, block barriers, fences, clocks, and access to memory.
#pragma once

#include <stddef.h>

#include "../host_defines.h"
#include "../vector_types.h"

#define __COCL_DEVICE static __device__ __inline__

// Each member is a register that the optimiser knows the range of.
#define __COCL_INDEX(variable, reg)                                                             \
    struct __cocl_##variable {                                                                  \
        __declspec(property(get = __x)) unsigned x;                                             \
        __declspec(property(get = __y)) unsigned y;                                             \
        __declspec(property(get = __z)) unsigned z;                                             \
        static __device__ unsigned __x() { return __nvvm_read_ptx_sreg_##reg##_x(); }           \
        static __device__ unsigned __y() { return __nvvm_read_ptx_sreg_##reg##_y(); }           \
        static __device__ unsigned __z() { return __nvvm_read_ptx_sreg_##reg##_z(); }           \
        __device__ operator uint3() const { return {x, y, z}; }                                 \
        __device__ operator dim3() const { return dim3(x, y, z); }                              \
    };                                                                                          \
    extern const __device__ __attribute__((weak)) __cocl_##variable variable;

__COCL_INDEX(threadIdx, tid)
__COCL_INDEX(blockIdx, ctaid)
__COCL_INDEX(blockDim, ntid)
__COCL_INDEX(gridDim, nctaid)
#undef __COCL_INDEX

constexpr int warpSize = 32;

// __syncthreads itself is built into clang.
__COCL_DEVICE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
__COCL_DEVICE int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
__COCL_DEVICE int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }

__COCL_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
__COCL_DEVICE void __threadfence() { __nvvm_membar_gl(); }
__COCL_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }

__COCL_DEVICE void __nanosleep(unsigned time) { asm volatile("nanosleep.u32 %0;" ::"r"(time)); }

__device__ long long clock64() __asm("cocl.clock");
__COCL_DEVICE long clock() { return clock64(); }

__COCL_DEVICE unsigned __isGlobal(const void *p) { return __nvvm_isspacep_global(p); }
__COCL_DEVICE unsigned __isShared(const void *p) { return __nvvm_isspacep_shared(p); }
__COCL_DEVICE unsigned __isConstant(const void *p) { return __nvvm_isspacep_const(p); }
__COCL_DEVICE unsigned __isLocal(const void *p) { return __nvvm_isspacep_local(p); }

__COCL_DEVICE void *memcpy(void *to, const void *from, size_t size) {
    return __builtin_memcpy(to, from, size);
}
__COCL_DEVICE void *memset(void *to, int byte, size_t size) {
    return __builtin_memset(to, byte, size);
}

// Hints about caches, which change no result.
template <class T> __COCL_DEVICE T __ldg(const T *p) { return *p; }
template <class T> __COCL_DEVICE T __ldca(const T *p) { return *p; }
template <class T> __COCL_DEVICE T __ldcs(const T *p) { return *p; }
template <class T> __COCL_DEVICE T __ldlu(const T *p) { return *p; }

template <class T> struct __cocl_same { typedef T type; };
template <class T> __COCL_DEVICE void __stwb(T *p, typename __cocl_same<T>::type v) { *p = v; }
template <class T> __COCL_DEVICE void __stcs(T *p, typename __cocl_same<T>::type v) { *p = v; }
template <class T> __COCL_DEVICE void __stcg(T *p, typename __cocl_same<T>::type v) { *p = v; }
template <class T> __COCL_DEVICE void __stwt(T *p, typename __cocl_same<T>::type v) { *p = v; }

// These two pass by a multiprocessor's own cache, and so see what other blocks have written.
template <size_t Alignment> struct __cocl_word { typedef unsigned long long type; };
template <> struct __cocl_word<1> { typedef unsigned char type; };
template <> struct __cocl_word<2> { typedef unsigned short type; };
template <> struct __cocl_word<4> { typedef unsigned type; };

template <class T> __COCL_DEVICE T __ldcv(const T *p) {
    typedef typename __cocl_word<alignof(T)>::type Word;
    struct { Word words[sizeof(T) / sizeof(Word)]; } copy;
#pragma unroll
    for (size_t i = 0; i < sizeof(T) / sizeof(Word); i++)
        copy.words[i] = reinterpret_cast<const volatile Word *>(p)[i];
    return __builtin_bit_cast(T, copy);
}
template <class T> __COCL_DEVICE T __ldcg(const T *p) { return __ldcv(p); }
