// Reductions over tiles and coalesced groups. Every thread gets the result.
#pragma once

#include "scan.h"

namespace cooperative_groups {
namespace details {

template <class T, class Op> __device__ T reduce_lanes(const coalesced_group &group, T value, Op op) {
    return group.shfl(inclusive_scan(group, value, op), group.size() - 1);
}

template <unsigned Size, class T, class Op>
__device__ T reduce_lanes(const thread_block_tile<Size> &tile, T value, Op op) {
#pragma unroll
    for (unsigned flipped = Size / 2; flipped; flipped /= 2)
        value = op(value, tile.shfl_xor(value, flipped));
    return value;
}

// These take one instruction.
#define __COCL_REDUCTION(T, Op, name)                                                  \
    __device__ inline T reduce_warp(const subgroup &group, T value, Op<T>) {          \
        return __reduce_##name##_sync(access::lanes(group), value);                   \
    }
__COCL_REDUCTION(int, plus, add)
__COCL_REDUCTION(int, less, min)
__COCL_REDUCTION(int, greater, max)
__COCL_REDUCTION(unsigned, plus, add)
__COCL_REDUCTION(unsigned, less, min)
__COCL_REDUCTION(unsigned, greater, max)
__COCL_REDUCTION(unsigned, bit_and, and)
__COCL_REDUCTION(unsigned, bit_or, or)
__COCL_REDUCTION(unsigned, bit_xor, xor)
#undef __COCL_REDUCTION

// The last parameter prefers this overload, where one of the above fits.
template <class Group, class T, class Op>
__device__ auto reduce_within_warp(const Group &group, T value, Op op, int)
    -> typename std::enable_if<std::is_same<decltype(reduce_warp(group, value, op)), T>::value, T>::type {
    return reduce_warp(group, value, op);
}

template <class Group, class T, class Op>
__device__ T reduce_within_warp(const Group &group, T value, Op op, long) {
    return reduce_lanes(group, value, op);
}

}  // namespace details

template <class T, class Op> __device__ T reduce(const coalesced_group &group, T value, Op op) {
    return details::reduce_within_warp(group, value, op, 0);
}

template <unsigned Size, class T, class Op>
__device__ T reduce(const thread_block_tile<Size> &tile, T value, Op op) {
    constexpr unsigned width = Size < warpSize ? Size : warpSize;
    value = details::reduce_within_warp(tiled_partition<width>(tile), value, op, 0);
    if (Size <= warpSize) return value;
    return details::across_warps(tile, details::lane() == 0, value, [&](const T *totals) {
        T total = totals[0];
        for (unsigned warp = 1; warp < Size / warpSize; warp++) total = op(total, totals[warp]);
        return total;
    });
}

}  // namespace cooperative_groups
