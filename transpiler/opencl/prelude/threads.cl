// A thread's place in its block, barriers, and the clock.

#define COCL_REGISTER(name, axis)                           \
    ((uint)((axis) == 0   ? __nvvm_read_ptx_sreg_##name##_x() \
            : (axis) == 1 ? __nvvm_read_ptx_sreg_##name##_y() \
                          : __nvvm_read_ptx_sreg_##name##_z()))

// NVIDIA's compiler merges accesses to shared memory only if it knows the range of an index.
#ifdef COCL_PTX
uint cocl_below(uint limit, uint value) {
    __builtin_assume(value < limit);
    return value;
}
#endif

#ifdef COCL_BLOCK_X
#define cocl_blockDim(axis) ((uint)((axis) == 0 ? COCL_BLOCK_X : (axis) == 1 ? COCL_BLOCK_Y : COCL_BLOCK_Z))
#elif defined(COCL_PTX)
#define cocl_blockDim(axis) cocl_below(1025, COCL_REGISTER(ntid, axis))
#else
#define cocl_blockDim(axis) ((uint)get_local_size(axis))
#endif

#ifndef COCL_PTX
#define cocl_threadIdx(axis) ((uint)get_local_id(axis))
#elif defined(COCL_BLOCK_X)
#define cocl_threadIdx(axis) cocl_below(cocl_blockDim(axis), COCL_REGISTER(tid, axis))
#else
#define cocl_threadIdx(axis) cocl_below(1024, COCL_REGISTER(tid, axis))
#endif

#define cocl_blockIdx(axis) ((uint)get_group_id(axis))

#define cocl_gridDim(axis) ((uint)get_num_groups(axis))

// A work-item carries one thread, in slot 0, or with COCL_SERIAL a whole block.
#ifdef COCL_SERIAL
#define COCL_COLUMNS COCL_BLOCK_X
#define COCL_ROWS (COCL_BLOCK_Y * COCL_BLOCK_Z)
#define COCL_SLOTS (COCL_COLUMNS * COCL_ROWS)
#define COCL_PADDED_SLOTS (COCL_SLOTS + 16)  // or a thread's variables would share a few cache sets
#define cocl_thread_index(column, row, axis) \
    ((axis) == 0 ? (column) : (axis) == 2 ? (row) / COCL_BLOCK_Y : COCL_BLOCK_Z > 1 ? (row) % COCL_BLOCK_Y : (row))
#define cocl_rank(slot) (slot)
#else
#define COCL_COLUMNS 1
#define COCL_ROWS 1
#define COCL_SLOTS 1
#define COCL_PADDED_SLOTS 1
#define cocl_thread_index(column, row, axis) cocl_threadIdx(axis)
#define cocl_rank(slot) \
    (cocl_threadIdx(0) + cocl_blockDim(0) * (cocl_threadIdx(1) + cocl_blockDim(1) * cocl_threadIdx(2)))
#endif

uint cocl_block_size(void) { return cocl_blockDim(0) * cocl_blockDim(1) * cocl_blockDim(2); }

#ifdef COCL_SERIAL
#define cocl_barrier()
#else
#define cocl_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

// The control block of a cooperative launch.
typedef struct {
    uint size[3], tickets, arrivals;
} cocl_grid_control;

uint cocl_grid_ticket(__global void *control) {
    return atomic_inc(&((__global cocl_grid_control *)control)->tickets);
}

// One thread of each block waits here for the others.
void cocl_grid_wait(__global void *control) {
    __global cocl_grid_control *grid = (__global cocl_grid_control *)control;
    uint blocks = grid->size[0] * grid->size[1] * grid->size[2];
    cocl_fence();
    // The last to arrive leaves the count at 0 and flips the top bit.
    uint before = atomic_inc(&grid->arrivals);
    if ((before & 0x7fffffffu) == blocks - 1) atomic_add(&grid->arrivals, 0x80000000u - blocks);
    while (!((atomic_or(&grid->arrivals, 0u) ^ before) & 0x80000000u)) {
    }
    cocl_fence();
}

long cocl_clock(void) {
#ifdef COCL_PTX
    long cycles;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles));
    return cycles;
#elif defined(__clang__)
    return __builtin_readcyclecounter();
#else
#error "this device has no counter for clock() and clock64()"
#endif
}
