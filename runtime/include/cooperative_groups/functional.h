// The operators of reductions and scans.
#pragma once

namespace cooperative_groups {

#define __COCL_OPERATOR(name, result)                               \
    template <class T> struct name {                                \
        __device__ T operator()(T a, T b) const { return result; } \
    };
__COCL_OPERATOR(plus, a + b)
__COCL_OPERATOR(less, b < a ? b : a)
__COCL_OPERATOR(greater, a < b ? b : a)
__COCL_OPERATOR(bit_and, a &b)
__COCL_OPERATOR(bit_or, a | b)
__COCL_OPERATOR(bit_xor, a ^ b)
#undef __COCL_OPERATOR

}  // namespace cooperative_groups
