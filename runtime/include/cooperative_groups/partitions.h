// The ways to divide a group.
#pragma once

#include "tiles.h"

namespace cooperative_groups {

__device__ inline coalesced_group coalesced_threads() {
    return access::make<coalesced_group>(__activemask(), 0, 1);
}

__device__ inline thread_block_tile<1> this_thread() { return access::make<thread_block_tile<1>>(0, 1); }

template <unsigned Size, class Parent>
__device__ thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    if (Size > warpSize && std::is_same<Parent, thread_block>::value) details::tile_barriers::reset();
    unsigned rank = parent.thread_rank(), size = parent.size();
    return access::make<thread_block_tile<Size, Parent>>(rank / Size, (size + Size - 1) / Size);
}

// Tiles of up to 32 threads, by rank in `parent`.
__device__ inline coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
    unsigned rank = parent.thread_rank(), lanes = access::lanes(parent), tile = 0;
    unsigned first = rank % warpSize / size * size;
    unsigned last = first + min(size, unsigned(parent.size()) - rank / size * size);
    for (unsigned index = 0; index < last; index++, lanes &= lanes - 1)
        if (index >= first) tile |= lanes & -lanes;
    return access::make<coalesced_group>(tile, rank / size, (unsigned(parent.size()) + size - 1) / size);
}

// The threads with one label each form a group. The groups are in the order of their first lanes.
template <class Group, class Label>
__device__ coalesced_group labeled_partition(const Group &parent, Label label) {
    unsigned all = access::lanes(parent);
    unsigned lanes = __match_any_sync(all, (unsigned long long)label), first = lanes & -lanes;
    unsigned firsts = __ballot_sync(all, first == 1u << details::lane());
    return access::make<coalesced_group>(lanes, __popc(firsts & (first - 1)), __popc(firsts));
}

template <class Group> __device__ coalesced_group binary_partition(const Group &parent, bool side) {
    unsigned all = access::lanes(parent), chosen = __ballot_sync(all, side);
    return access::make<coalesced_group>(side ? chosen : all & ~chosen, side, 2);
}

}  // namespace cooperative_groups
