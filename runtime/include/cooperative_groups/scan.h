// Prefix sums over tiles and coalesced groups.
#pragma once

#include "../cooperative_groups.h"
#include "functional.h"

namespace cooperative_groups {
namespace details {

template <class Group, class T, class Op>
__device__ T scan_lanes(const Group &group, unsigned most, T value, Op &op) {
#pragma unroll
    for (unsigned distance = 1; distance < most; distance *= 2) {
        T before = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance) value = op(before, value);
    }
    return value;
}

// The scan up to and including the thread, and the scan before it, which is T{} for the first.
template <class T> struct scans { T inclusive, exclusive; };

template <class Group, class T, class Op>
__device__ scans<T> scan_both(const Group &group, unsigned most, T value, Op &op) {
    T inclusive = scan_lanes(group, most, value, op), before = group.shfl_up(inclusive, 1);
    return {inclusive, group.thread_rank() ? before : T{}};
}

template <class T, class Op>
__device__ scans<T> scan(const coalesced_group &group, T value, Op &op, bool) {
    return scan_both(group, warpSize, value, op);
}

template <unsigned Size, class T, class Op>
__device__ scans<T> scan(const thread_block_tile<Size> &tile, T value, Op &op, bool exclusive) {
    constexpr unsigned width = Size < warpSize ? Size : warpSize;
    auto part = tiled_partition<width>(tile);
    scans<T> own = exclusive ? scan_both(part, width, value, op)
                             : scans<T>{scan_lanes(part, width, value, op), value};
    if (Size <= warpSize) return own;
    unsigned warp = part.meta_group_rank();
    T earlier = across_warps(tile, lane() == warpSize - 1, own.inclusive, [&](const T *totals) {
        T total = totals[0];
        for (unsigned other = 1; other < warp; other++) total = op(total, totals[other]);
        return total;
    });
    if (warp == 0) return own;
    return {op(earlier, own.inclusive), lane() ? op(earlier, own.exclusive) : earlier};
}

}  // namespace details

template <class Group, class T, class Op = plus<T>>
__device__ T inclusive_scan(const Group &group, T value, Op op = {}) {
    return details::scan(group, value, op, false).inclusive;
}

template <class Group, class T, class Op = plus<T>>
__device__ T exclusive_scan(const Group &group, T value, Op op = {}) {
    return details::scan(group, value, op, true).exclusive;
}

}  // namespace cooperative_groups
