// The groups within a block: any lanes of one warp, and tiles whose size is a power of two.
#pragma once

#include <type_traits>

#include "groups.h"

namespace cooperative_groups {
namespace details {

// What tiles and coalesced groups share.
class subgroup : public thread_group {
public:
    __device__ unsigned thread_rank() const { return rank_; }
    __device__ unsigned meta_group_rank() const { return meta_rank_; }
    __device__ unsigned meta_group_size() const { return meta_size_; }

protected:
    __device__ subgroup(unsigned size, unsigned rank, unsigned lanes, unsigned meta_rank,
                        unsigned meta_size)
        : thread_group(size > warpSize ? span::warps : span::lanes, size, rank, lanes),
          meta_rank_(meta_rank), meta_size_(meta_size) {}

private:
    unsigned meta_rank_, meta_size_;
};

// Gives each warp's `value` to `use`, in all threads of a tile of several warps.
template <class Tile, class T, class Use>
__device__ T across_warps(const Tile &tile, bool gives, T value, Use use) {
    static_assert(sizeof(T) <= 32, "a tile exchanges values of up to 32 bytes");
    __shared__ __align__(16) char memory[1024 / warpSize * 32];
    T *slots = reinterpret_cast<T *>(memory + (block_rank() - tile.thread_rank()));
    if (gives) __builtin_memcpy(slots + tile.thread_rank() / warpSize, &value, sizeof(T));
    tile.sync();
    T result = use(static_cast<const T *>(slots));
    tile.sync();
    return result;
}

}  // namespace details

class coalesced_group : public details::subgroup {
public:
    __device__ void sync() const { __syncwarp(lanes_); }
    __device__ unsigned size() const { return size_; }
    __device__ unsigned num_threads() const { return size_; }

    template <class T> __device__ T shfl(T value, unsigned rank) const {
        return __cocl_shuffle_idx(lanes_, value, __fns(lanes_, 0, rank % size() + 1), warpSize);
    }
    template <class T> __device__ T shfl_up(T value, int distance) const {
        return shfl(value, thread_rank() - (unsigned(distance) <= thread_rank() ? distance : 0));
    }
    template <class T> __device__ T shfl_down(T value, int distance) const {
        return shfl(value, thread_rank() + (thread_rank() + distance < size() ? distance : 0));
    }
    __device__ int any(int predicate) const { return __any_sync(lanes_, predicate); }
    __device__ int all(int predicate) const { return __all_sync(lanes_, predicate); }
    __device__ unsigned ballot(int predicate) const { return ranks(__ballot_sync(lanes_, predicate)); }
    template <class T> __device__ unsigned match_any(T value) const {
        return ranks(__match_any_sync(lanes_, value));
    }
    template <class T> __device__ unsigned match_all(T value, int &predicate) const {
        return ranks(__match_all_sync(lanes_, value, &predicate));
    }

private:
    __device__ coalesced_group(unsigned lanes, unsigned meta_rank, unsigned meta_size)
        : subgroup(__popc(lanes), __popc(lanes & ((1u << details::lane()) - 1)), lanes, meta_rank,
                   meta_size) {}

    // A mask of lanes as a mask of ranks.
    __device__ unsigned ranks(unsigned lanes) const {
        unsigned result = 0;
        for (unsigned rest = lanes_, rank = 0; rest; rest &= rest - 1, rank++)
            result |= unsigned((lanes & rest & -rest) != 0) << rank;
        return result;
    }

    friend struct access;
};

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public details::subgroup {
    static_assert(Size && !(Size & (Size - 1)) && Size <= 1024, "a tile's size is a power of two");
    static constexpr unsigned width = Size < warpSize ? Size : warpSize;

public:
    static __device__ constexpr unsigned size() { return Size; }
    static __device__ constexpr unsigned num_threads() { return Size; }
    __device__ void sync() const {
        if (Size > warpSize) details::tile_barriers::sync(Size);
        else __syncwarp(lanes_);
    }

    template <class T> __device__ T shfl(T value, int rank) const {
        if (Size <= warpSize) return __cocl_shuffle_idx(lanes_, value, rank, width);
        unsigned source = rank % Size;
        return details::across_warps(*this, thread_rank() == source, value,
                                     [=](const T *slots) { return slots[source / warpSize]; });
    }
    __device__ int any(int predicate) const {
        int found = __any_sync(lanes_, predicate);
        if (Size <= warpSize) return found;
        return details::across_warps(*this, details::lane() == 0, found, [](const int *slots) {
            int any = 0;
            for (unsigned warp = 0; warp < Size / warpSize; warp++) any |= slots[warp];
            return any;
        });
    }
    __device__ int all(int predicate) const { return !any(!predicate); }

    // The rest are only for tiles within one warp.
    template <class T> __device__ T shfl_up(T value, unsigned distance) const {
        return __cocl_shuffle_up(own_lanes(), value, distance, Size);
    }
    template <class T> __device__ T shfl_down(T value, unsigned distance) const {
        return __cocl_shuffle_down(own_lanes(), value, distance, Size);
    }
    template <class T> __device__ T shfl_xor(T value, unsigned flipped) const {
        return __cocl_shuffle_bfly(own_lanes(), value, flipped, Size);
    }
    __device__ unsigned ballot(int predicate) const {
        return __ballot_sync(own_lanes(), predicate) >> first_lane();
    }
    template <class T> __device__ unsigned match_any(T value) const {
        return __match_any_sync(own_lanes(), value) >> first_lane();
    }
    template <class T> __device__ unsigned match_all(T value, int &predicate) const {
        return __match_all_sync(own_lanes(), value, &predicate) >> first_lane();
    }

protected:
    __device__ thread_block_tile(unsigned meta_rank, unsigned meta_size)
        : subgroup(Size, details::block_rank() % Size, ~0u >> (warpSize - width) << first_lane(),
                   meta_rank, meta_size) {}

private:
    static __device__ unsigned first_lane() { return details::lane() / width * width; }
    __device__ unsigned own_lanes() const {
        static_assert(Size <= warpSize, "this operation needs a tile of at most 32 threads");
        return lanes_;
    }

    friend struct access;
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size> {
    __device__ thread_block_tile(unsigned meta_rank, unsigned meta_size)
        : thread_block_tile<Size>(meta_rank, meta_size) {}

    friend struct access;
};

// How the library's functions reach into groups.
struct access {
    template <class Group, class... Arguments> static __device__ Group make(Arguments... arguments) {
        return Group(arguments...);
    }
    static __device__ unsigned lanes(const thread_group &group) { return group.lanes_; }
};

// Calls `function` in one thread of the group, and gives all of them the result.
template <class Group, class Function, class... Arguments>
__device__ auto invoke_one_broadcast(const Group &group, Function &&function, Arguments &&...arguments)
    -> typename std::decay<decltype(function(static_cast<Arguments &&>(arguments)...))>::type {
    typename std::decay<decltype(function(static_cast<Arguments &&>(arguments)...))>::type result{};
    if (group.thread_rank() == 0) result = function(static_cast<Arguments &&>(arguments)...);
    return group.shfl(result, 0);
}

}  // namespace cooperative_groups
