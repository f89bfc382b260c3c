// The groups that a launch defines: its grid and its blocks.
#pragma once

__device__ void __cocl_grid_wait() __asm("cocl.grid_wait");
__device__ bool __cocl_grid_is_cooperative() __asm("cocl.grid_is_cooperative");

namespace cooperative_groups {
namespace details {

__device__ inline unsigned long long volume(dim3 size) { return 1ull * size.x * size.y * size.z; }
__device__ inline unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ inline unsigned block_rank() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__device__ inline unsigned lane() { return block_rank() % warpSize; }

__device__ inline void sync_grid() {
    __syncthreads();
    if (block_rank() == 0) __cocl_grid_wait();
    __syncthreads();
}

// The barrier of a tile of several warps, which counts their arrivals in shared memory. The
// counters form a binary tree: the tile of 1024 threads has number 1, those of 512 have 2 and 3.
struct tile_barriers {
    static __device__ unsigned *counters() {
        __shared__ unsigned arrivals[32];
        return arrivals;
    }
    static __device__ void reset() {
        __syncthreads();
        if (block_rank() < 32) counters()[block_rank()] = 0;
        __syncthreads();
    }
    static __device__ void sync(unsigned size) {
        unsigned *arrivals = counters() + (1024 + block_rank()) / size, warps = size / warpSize;
        __syncwarp();
        if (lane() == 0) {
            __threadfence_block();
            unsigned round = atomicAdd(arrivals, 1u) / warps;
            while (atomicOr(arrivals, 0u) / warps == round) {}
            __threadfence_block();
        }
        __syncwarp();
    }
};

}  // namespace details

// Any group. The classes derived from it know their kind at compile time.
class thread_group {
public:
    __device__ unsigned long long size() const { return size_; }
    __device__ unsigned long long num_threads() const { return size_; }
    __device__ unsigned long long thread_rank() const { return rank_; }
    __device__ void sync() const {
        switch (span_) {
        case span::lanes: return __syncwarp(lanes_);
        case span::warps: return details::tile_barriers::sync(size_);
        case span::block: return __syncthreads();
        case span::grid: return details::sync_grid();
        }
    }

protected:
    enum class span { lanes, warps, block, grid };

    __device__ thread_group(span kind, unsigned long long size, unsigned long long rank,
                            unsigned lanes = ~0u)
        : span_(kind), lanes_(lanes), size_(size), rank_(rank) {}

    span span_;
    unsigned lanes_;  // those of the thread's own warp that are in the group
    unsigned long long size_, rank_;

    friend struct access;
};

class thread_block : public thread_group {
public:
    static __device__ void sync() { __syncthreads(); }
    static __device__ unsigned size() { return details::block_size(); }
    static __device__ unsigned num_threads() { return size(); }
    static __device__ unsigned thread_rank() { return details::block_rank(); }
    static __device__ dim3 group_index() { return blockIdx; }
    static __device__ dim3 thread_index() { return threadIdx; }
    static __device__ dim3 dim_threads() { return blockDim; }
    static __device__ dim3 group_dim() { return blockDim; }

private:
    __device__ thread_block() : thread_group(span::block, size(), thread_rank()) {}
    friend __device__ thread_block this_thread_block();
};

__device__ inline thread_block this_thread_block() { return {}; }

// Older GPUs need this memory for tiles of several warps. We keep our own.
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};
template <unsigned MaxBlockSize>
__device__ thread_block this_thread_block(block_tile_memory<MaxBlockSize> &) {
    return this_thread_block();
}

class grid_group : public thread_group {
public:
    __device__ bool is_valid() const { return __cocl_grid_is_cooperative(); }
    __device__ void sync() const { details::sync_grid(); }
    static __device__ unsigned long long num_blocks() { return details::volume(gridDim); }
    static __device__ unsigned long long block_rank() {
        return blockIdx.x + gridDim.x * (blockIdx.y + 1ull * gridDim.y * blockIdx.z);
    }
    static __device__ unsigned long long size() { return num_blocks() * details::block_size(); }
    static __device__ unsigned long long num_threads() { return size(); }
    static __device__ unsigned long long thread_rank() {
        return block_rank() * details::block_size() + details::block_rank();
    }
    static __device__ dim3 dim_blocks() { return gridDim; }
    static __device__ dim3 group_dim() { return gridDim; }
    static __device__ dim3 block_index() { return blockIdx; }
    static __device__ dim3 dim_threads() {
        return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
    }
    static __device__ dim3 thread_index() {
        return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                    blockIdx.z * blockDim.z + threadIdx.z);
    }

private:
    __device__ grid_group() : thread_group(span::grid, size(), thread_rank()) {}
    friend __device__ grid_group this_grid();
};

__device__ inline grid_group this_grid() { return {}; }

template <class Group> __device__ void sync(const Group &group) { group.sync(); }
template <class Group> __device__ auto thread_rank(const Group &g) -> decltype(g.thread_rank()) {
    return g.thread_rank();
}
template <class Group> __device__ auto group_size(const Group &g) -> decltype(g.size()) {
    return g.size();
}

// Calls `function` in one thread of the group.
template <class Group, class Function, class... Arguments>
__device__ void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
    if (group.thread_rank() == 0) function(static_cast<Arguments &&>(arguments)...);
}

}  // namespace cooperative_groups
