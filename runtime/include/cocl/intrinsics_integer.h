// The integer intrinsics.
#pragma once

#include "../vector_types.h"
#include "math_base.h"

// Counting and moving bits

__COCL_MATH int __popc(unsigned __x) { return __builtin_popcount(__x); }
__COCL_MATH int __popcll(unsigned long long __x) { return __builtin_popcountll(__x); }
__COCL_MATH int __clz(int __x) { return __builtin_clzg(unsigned(__x), 32); }
__COCL_MATH int __clzll(long long __x) { return __builtin_clzg((unsigned long long)__x, 64); }
__COCL_MATH int __ffs(int __x) { return __builtin_ffs(__x); }
__COCL_MATH int __ffsll(long long __x) { return __builtin_ffsll(__x); }
__COCL_MATH unsigned __brev(unsigned __x) { return __builtin_bitreverse32(__x); }
__COCL_MATH unsigned long long __brevll(unsigned long long __x) {
    return __builtin_bitreverse64(__x);
}

__COCL_PRELUDE(unsigned, find_nth_set, (unsigned, unsigned, int), find_nth_set)
__COCL_MATH unsigned __fns(unsigned __mask, unsigned __base, int __offset) {
    return __cocl_find_nth_set(__mask, __base, __offset);
}

#define COCL_THREE_WORDS(name, target)                                       \
    __COCL_PRELUDE(unsigned, target, (unsigned, unsigned, unsigned), target) \
    __COCL_MATH unsigned name(unsigned __x, unsigned __y, unsigned __z) {    \
        return __cocl_##target(__x, __y, __z);                               \
    }

COCL_THREE_WORDS(__byte_perm, permute_bytes)
COCL_THREE_WORDS(__funnelshift_l, funnel_left_wrapped)
COCL_THREE_WORDS(__funnelshift_lc, funnel_left_clamped)
COCL_THREE_WORDS(__funnelshift_r, funnel_right_wrapped)
COCL_THREE_WORDS(__funnelshift_rc, funnel_right_clamped)

// Sums of absolute differences, and averages that do not overflow

COCL_THREE_WORDS(__usad, add_distance_u32)
__COCL_PRELUDE(unsigned, add_distance_s32, (int, int, unsigned), add_distance_s32)
__COCL_MATH unsigned __sad(int __x, int __y, unsigned __z) {
    return __cocl_add_distance_s32(__x, __y, __z);
}

#undef COCL_THREE_WORDS

#define COCL_AVERAGES(T, down, up)                                                \
    __COCL_MATH T down(T __x, T __y) { return (__x & __y) + ((__x ^ __y) >> 1); } \
    __COCL_MATH T up(T __x, T __y) { return (__x | __y) - ((__x ^ __y) >> 1); }

COCL_AVERAGES(int, __hadd, __rhadd)
COCL_AVERAGES(unsigned, __uhadd, __urhadd)

#undef COCL_AVERAGES

// Parts of products

__COCL_MATH int __mul24(int __x, int __y) {
    return unsigned(int(unsigned(__x) << 8) >> 8) * unsigned(int(unsigned(__y) << 8) >> 8);
}
__COCL_MATH unsigned __umul24(unsigned __x, unsigned __y) {
    return (__x & 0xffffff) * (__y & 0xffffff);
}

#define COCL_HIGH_PRODUCT(T, name, target)    \
    __COCL_PRELUDE(T, target, (T, T), target) \
    __COCL_MATH T name(T __x, T __y) { return __cocl_##target(__x, __y); }

COCL_HIGH_PRODUCT(int, __mulhi, high_product_s32)
COCL_HIGH_PRODUCT(unsigned, __umulhi, high_product_u32)
COCL_HIGH_PRODUCT(long long, __mul64hi, high_product_s64)
COCL_HIGH_PRODUCT(unsigned long long, __umul64hi, high_product_u64)

#undef COCL_HIGH_PRODUCT

// Dot products of packed bytes and halves

#define COCL_DOT_PRODUCT(T, name, Left, Right, target)                                 \
    __COCL_PRELUDE(T, target, (T, T, T), target)                                       \
    __COCL_MATH T name(T __x, T __y, T __z) { return __cocl_##target(__x, __y, __z); } \
    __COCL_MATH T name(Left __x, Right __y, T __z) {                                   \
        return name(__builtin_bit_cast(T, __x), __builtin_bit_cast(T, __y), __z);      \
    }

COCL_DOT_PRODUCT(int, __dp4a, char4, char4, dot4_s32)
COCL_DOT_PRODUCT(unsigned, __dp4a, uchar4, uchar4, dot4_u32)
COCL_DOT_PRODUCT(int, __dp2a_lo, short2, char4, dot2_low_s32)
COCL_DOT_PRODUCT(unsigned, __dp2a_lo, ushort2, uchar4, dot2_low_u32)
COCL_DOT_PRODUCT(int, __dp2a_hi, short2, char4, dot2_high_s32)
COCL_DOT_PRODUCT(unsigned, __dp2a_hi, ushort2, uchar4, dot2_high_u32)

#undef COCL_DOT_PRODUCT
