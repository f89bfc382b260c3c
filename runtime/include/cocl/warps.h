// Warp operations. A warp is 32 threads on every device.
#pragma once

#include "math_base.h"
#include "threads.h"

__COCL_DEVICE unsigned __activemask() { return __nvvm_activemask(); }
__COCL_DEVICE void __syncwarp(unsigned mask = ~0u) { __nvvm_bar_warp_sync(mask); }

__COCL_DEVICE unsigned __ballot_sync(unsigned mask, int predicate) {
    return __nvvm_vote_ballot_sync(mask, predicate);
}
__COCL_DEVICE int __any_sync(unsigned mask, int predicate) {
    return __ballot_sync(mask, predicate) != 0;
}
__COCL_DEVICE int __all_sync(unsigned mask, int predicate) {
    return __ballot_sync(mask, !predicate) == 0;
}
__COCL_DEVICE int __uni_sync(unsigned mask, int predicate) {
    return __any_sync(mask, predicate) == __all_sync(mask, predicate);
}

// The forms without a mask act on the lanes that are together.
__COCL_OVERRIDABLE __device__ unsigned __ballot(int p) { return __ballot_sync(__activemask(), p); }
__COCL_OVERRIDABLE __device__ int __any(int p) { return __any_sync(__activemask(), p); }
__COCL_OVERRIDABLE __device__ int __all(int p) { return __all_sync(__activemask(), p); }

// A value of any size travels in 32-bit words. `Edge` is the lane of a segment beyond which a
// shuffle reads the caller's own value.
#define __COCL_SHUFFLE_WORDS(mode, edge)                                                        \
    template <class T>                                                                          \
    __device__ inline T __cocl_shuffle_##mode(unsigned mask, T value, int lane, int width) {    \
        int words[(sizeof(T) + 3) / 4] = {};                                                    \
        __builtin_memcpy(words, &value, sizeof(T));                                             \
        _Pragma("unroll") for (int &word : words) word =                                        \
            __nvvm_shfl_sync_##mode##_i32(mask, word, lane, (warpSize - width) << 8 | (edge)); \
        __builtin_memcpy(&value, words, sizeof(T));                                             \
        return value;                                                                           \
    }
__COCL_SHUFFLE_WORDS(idx, 31)
__COCL_SHUFFLE_WORDS(up, 0)
__COCL_SHUFFLE_WORDS(down, 31)
__COCL_SHUFFLE_WORDS(bfly, 31)
#undef __COCL_SHUFFLE_WORDS

#define __COCL_SHUFFLE(T, name, mode, Lane)                                                      \
    __COCL_DEVICE T name##_sync(unsigned mask, T value, Lane lane, int width = warpSize) {       \
        return __cocl_shuffle_##mode(mask, value, lane, width);                                  \
    }                                                                                            \
    __COCL_OVERRIDABLE __device__ T name(T value, Lane lane, int width = warpSize) {             \
        return name##_sync(__activemask(), value, lane, width);                                  \
    }

#define __COCL_WARP_TYPE(T, Bits, match)                                              \
    __COCL_SHUFFLE(T, __shfl, idx, int)                                               \
    __COCL_SHUFFLE(T, __shfl_up, up, unsigned)                                        \
    __COCL_SHUFFLE(T, __shfl_down, down, unsigned)                                    \
    __COCL_SHUFFLE(T, __shfl_xor, bfly, int)                                          \
    __COCL_DEVICE unsigned __match_any_sync(unsigned mask, T value) {                 \
        return match(mask, __builtin_bit_cast(Bits, value));                          \
    }                                                                                 \
    __COCL_DEVICE unsigned __match_all_sync(unsigned mask, T value, int *predicate) { \
        *predicate = __match_any_sync(mask, value) == __ballot_sync(mask, true);      \
        return *predicate ? mask : 0;                                                 \
    }
__COCL_WARP_TYPE(int, unsigned, __nvvm_match_any_sync_i32)
__COCL_WARP_TYPE(unsigned, unsigned, __nvvm_match_any_sync_i32)
__COCL_WARP_TYPE(float, unsigned, __nvvm_match_any_sync_i32)
__COCL_WARP_TYPE(long, long long, __nvvm_match_any_sync_i64)
__COCL_WARP_TYPE(unsigned long, long long, __nvvm_match_any_sync_i64)
__COCL_WARP_TYPE(long long, long long, __nvvm_match_any_sync_i64)
__COCL_WARP_TYPE(unsigned long long, long long, __nvvm_match_any_sync_i64)
__COCL_WARP_TYPE(double, long long, __nvvm_match_any_sync_i64)
#undef __COCL_WARP_TYPE
#undef __COCL_SHUFFLE

#define __COCL_REDUCE(T, name, mode)                                \
    __COCL_DEVICE T __reduce_##name##_sync(unsigned mask, T value) { \
        return __nvvm_redux_sync_##mode(value, mask);               \
    }
__COCL_REDUCE(int, add, add)
__COCL_REDUCE(int, min, min)
__COCL_REDUCE(int, max, max)
__COCL_REDUCE(unsigned, add, add)
__COCL_REDUCE(unsigned, min, umin)
__COCL_REDUCE(unsigned, max, umax)
__COCL_REDUCE(unsigned, and, and)
__COCL_REDUCE(unsigned, or, or)
__COCL_REDUCE(unsigned, xor, xor)
#undef __COCL_REDUCE
